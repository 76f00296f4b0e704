//! A sequential iterator shared among the threads.
//!
//! Threads take one item at a time under a lock. They never take a batch: any call to `next` may
//! block until an earlier item has been processed.
//!
//! Passing the lock between cores can cost more than a cheap item does. So each thread but the
//! first times the flow of items, and now and then *stands aside* to time it again. For as long as
//! the others are faster without it, it stays away, and the lock stays in their cache. As soon as
//! the flow slows, because items got slower or one blocks, it goes back.

use crate::iter::plumbing::{Folder, UnindexedProducer, bridge_unindexed};
use crate::producers::unindexed;
use crate::runtime::current_num_threads;
use crate::runtime::source_lock::{SourceLock, is_under_source_lock};
use fork_union_core::clock::Moment;
use std::hint;
use std::iter::Fuse;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Condvar, Mutex, PoisonError, TryLockError};
use std::time::Duration;

/// Makes a parallel iterator of any sequential one that can be sent to another thread.
pub trait ParallelBridge: Sized {
    /// Hands the items to whichever threads are free, so their order is lost.
    ///
    /// One thread at a time calls `next`, and only when it is ready to process the item. Nothing
    /// is buffered, so the source may be endless, may block, and may itself run parallel loops.
    /// A source that can be cut, such as a slice or a range, is faster through `par_iter`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// use std::io::BufRead;
    /// let lines = b"12\n30\n".lines().par_bridge();
    /// let total: u32 = lines.map(|line| line.unwrap().parse::<u32>().unwrap()).sum();
    /// assert_eq!(total, 42);
    /// ```
    fn par_bridge(self) -> IterBridge<Self>;
}

impl<T: Iterator<Item: Send> + Send> ParallelBridge for T {
    fn par_bridge(self) -> IterBridge<Self> {
        IterBridge { iter: self }
    }
}

/// Made by [`par_bridge`](ParallelBridge::par_bridge).
#[derive(Debug, Clone)]
pub struct IterBridge<Iter> {
    iter: Iter,
}

unindexed! {
    impl[Iter: Iterator<Item: Send> + Send] IterBridge<Iter> => Iter::Item {
        drive: |bridge, consumer| {
            let source = Source::new(bridge.iter);
            let sideline = Sideline::default();
            // A lone taker could not be split, and so would run on the caller.
            let count = current_num_threads().max(2);
            let takers = Takers { source: &source, sideline: &sideline, count, has_first: true };
            bridge_unindexed(takers, consumer)
        },
    }
}

/// No thread stands aside from items that come further apart than this, which dwarf the lock.
const SLOWEST_PACE_NANOS: u64 = 250;

/// How many items it takes to judge a pace. A thread's stints start at this length and double, so
/// that fruitless watches cost little. Its watches start at the time for as many, and double too.
const SAMPLE: usize = 8;

/// Watches up to this long spin, so that waking from one adds little to the loop's time.
const LONGEST_SPIN_NANOS: u64 = 128_000;

/// It bounds how late a thread that stands aside notices that the items have become slow.
const LONGEST_WATCH_NANOS: u64 = 1_000_000;

/// Everything that is written for each item, on cache lines of its own.
#[repr(align(128))]
struct Source<I> {
    /// Poisoned if `next` panicked, which ends the iteration for everyone.
    items: Mutex<Fuse<I>>,
    /// Calls to `next` so far. Written under the lock; `Relaxed` since it only steers timing.
    taken: AtomicUsize,
}

impl<I: Iterator> Source<I> {
    fn new(items: I) -> Self {
        Self { items: Mutex::new(items.fuse()), taken: 0.into() }
    }

    /// The next item, or `None` if this thread should stop taking them.
    #[inline]
    fn next(&self) -> Option<I::Item> {
        // A source's `next` can yield to the pool and so start a taker of any bridge, even its
        // own, here or on a deputy. That one must not wait for a lock while this thread holds one.
        // It can leave, because whoever has the lock carries on.
        let attempt = SourceLock::enter();
        let mut items = match self.items.try_lock() {
            Err(TryLockError::WouldBlock) if attempt.may_block() => self.items.lock().ok(),
            tried => tried.ok(),
        }?;
        self.taken.store(self.taken.load(Relaxed).wrapping_add(1), Relaxed);
        items.next()
    }
}

/// Times the flow of items from the moment it is made.
struct Stopwatch<'a> {
    taken: &'a AtomicUsize,
    taken_before: usize,
    start: Moment,
}

impl<'a> Stopwatch<'a> {
    fn start(taken: &'a AtomicUsize) -> Self {
        Self { taken, taken_before: taken.load(Relaxed), start: Moment::now() }
    }

    fn nanos(&self) -> u64 {
        Moment::now().nanos_since(self.start)
    }

    /// The mean time from one item to the next. Without items or without a clock, it is endless.
    fn pace(&self) -> f32 {
        let items = self.taken.load(Relaxed).wrapping_sub(self.taken_before);
        match self.nanos() {
            0 => f32::INFINITY,
            nanos => nanos as f32 / items as f32,
        }
    }
}

/// Where threads stand aside.
#[derive(Default)]
struct Sideline {
    /// Set once any taker has finished. `Relaxed`: `sleepers` orders it for those who sleep, and
    /// every wait has a time limit anyway.
    closed: AtomicBool,
    sleepers: Mutex<usize>,
    wake: Condvar,
}

impl Sideline {
    /// Returns once the others no longer beat the pace of this thread's last `stint`, or the work
    /// is ending.
    #[cold]
    fn stand_aside(&self, stint: Stopwatch<'_>) {
        let pace_together = stint.pace();
        let mut watch = SAMPLE as u64 * SLOWEST_PACE_NANOS;
        while pace_together < SLOWEST_PACE_NANOS as f32 && !self.closed.load(Relaxed) {
            let without = Stopwatch::start(stint.taken);
            if watch > LONGEST_SPIN_NANOS {
                self.sleep(Duration::from_nanos(watch));
            } else {
                while without.nanos() < watch && !self.closed.load(Relaxed) {
                    hint::spin_loop();
                }
            }
            if without.pace() >= pace_together {
                return;
            }
            watch = LONGEST_WATCH_NANOS.min(watch * 2);
        }
    }

    fn sleep(&self, limit: Duration) {
        let mut sleepers = self.sleepers.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.closed.load(Relaxed) {
            *sleepers += 1;
            *self.wake.wait_timeout(sleepers, limit).unwrap_or_else(PoisonError::into_inner).0 -= 1;
        }
    }

    fn close(&self) {
        self.closed.store(true, Relaxed);
        if *self.sleepers.lock().unwrap_or_else(PoisonError::into_inner) > 0 {
            self.wake.notify_all();
        }
    }
}

/// The right of `count` threads to take items.
struct Takers<'a, I> {
    source: &'a Source<I>,
    sideline: &'a Sideline,
    count: usize,
    /// Whether they include the one that never stands aside.
    has_first: bool,
}

impl<I: Iterator + Send> UnindexedProducer for Takers<'_, I> {
    type Item = I::Item;

    fn split(self) -> (Self, Option<Self>) {
        // Takers picked up inside a `next` stay whole: this thread would wait for the other half,
        // and that might wait for a lock held here. The first taker's splits start the bridge,
        // so its lock is not among those.
        let half = if is_under_source_lock() && !self.has_first { 0 } else { self.count / 2 };
        let back = (half > 0).then_some(Self { count: half, has_first: false, ..self });
        (Self { count: self.count - half, ..self }, back)
    }

    fn fold_with<F: Folder<I::Item>>(self, mut folder: F) -> F {
        let Self { source, sideline, .. } = self;
        let mut stint = SAMPLE;
        'items: loop {
            let stopwatch = (!self.has_first).then(|| Stopwatch::start(&source.taken));
            for _ in 0..stint {
                let item = if folder.full() { None } else { source.next() };
                let Some(item) = item else { break 'items };
                folder = folder.consume(item);
            }
            if let Some(stopwatch) = stopwatch {
                sideline.stand_aside(stopwatch);
            }
            stint = stint.saturating_mul(2);
        }
        sideline.close();
        folder
    }
}
