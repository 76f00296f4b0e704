//! The pool to beat: one generation word, one countdown, and a shared cursor for dynamic loops.
//! Its threads never sleep, and it runs nested loops and `join`s on their caller.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use crossbeam_utils::CachePadded;
use machine::sync::{AtomicBool, AtomicPtr, AtomicUsize, spin_loop};
use machine::thread::{self, JoinHandle};

use crate::hardware::Model;
use crate::pool::{Pool, Schedule};

type Body<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Default)]
struct Shared {
    /// The generation releases the body, which is null outside a fork.
    fork: CachePadded<(AtomicUsize, AtomicPtr<()>)>,
    /// Releases each thread's results to the caller.
    countdown: CachePadded<AtomicUsize>,
    cursor: CachePadded<AtomicUsize>,
    is_forked: CachePadded<AtomicBool>,
}

pub(crate) struct Baseline {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

impl Shared {
    fn serve(&self, index: usize) {
        for seen in 0.. {
            while self.fork.0.load(Acquire) == seen {
                spin_loop();
            }
            // SAFETY: it is null, or points to a body whose caller waits for the countdown.
            let Some(body) = (unsafe { self.fork.1.load(Relaxed).cast::<Body>().as_ref() }) else {
                return;
            };
            body(index);
            self.countdown.fetch_sub(1, AcqRel);
        }
    }

    fn publish(&self, body: *const Body) {
        self.fork.1.store(body.cast_mut().cast(), Relaxed);
        self.fork.0.fetch_add(1, Release);
    }
}

impl Baseline {
    fn fork(&self, body: Body) {
        self.shared.countdown.store(self.threads.len() - 1, Relaxed);
        self.shared.publish(&body);
        body(0);
        while self.shared.countdown.load(Acquire) != 0 {
            spin_loop();
        }
    }
}

impl Pool for Baseline {
    type Hardware = Model;
    const SLEEPS: bool = false;

    fn start(threads: usize) -> Self {
        let shared = Arc::new(Shared::default());
        let start = |index| {
            let shared = Arc::clone(&shared);
            // The first ends at once, and leaves core 0 to the caller.
            thread::spawn(move || _ = (index > 0).then(|| shared.serve(index)))
        };
        Self { threads: (0..threads).map(start).collect(), shared }
    }

    fn broadcast(&self, body: impl Fn() + Sync) {
        self.fork(&|_| body());
    }

    fn for_slices(&self, schedule: Schedule, len: usize, body: impl Fn(Range<usize>) + Sync) {
        let (Shared { cursor, is_forked, .. }, threads) = (&*self.shared, self.threads.len());
        if is_forked.load(Relaxed) {
            return body(0..len);
        }
        is_forked.store(true, Relaxed);
        if schedule == Schedule::Static {
            let start = |index: usize| len / threads * index + index.min(len % threads);
            self.fork(&|index| _ = (index < len).then(|| body(start(index)..start(index + 1))));
        } else {
            cursor.store(threads, Relaxed);
            self.fork(&|mut item| {
                while item < len {
                    body(item..item + 1);
                    item = cursor.fetch_add(1, Relaxed);
                }
            });
        }
        is_forked.store(false, Relaxed);
    }

    fn join(&self, a: impl FnOnce() + Send, b: impl FnOnce() + Send) {
        a();
        b();
    }
}

impl Drop for Baseline {
    fn drop(&mut self) {
        self.shared.publish(std::ptr::null());
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}
