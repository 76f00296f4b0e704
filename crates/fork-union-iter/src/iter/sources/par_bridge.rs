//! A sequential iterator shared among the threads.
//!
//! Threads take one item at a time under a lock. They never take a batch: any call to `next` may
//! block until an earlier item has been processed.
//!
//! Passing the lock between cores costs more than a cheap item does. So a thread that finds the
//! lock taken now and then *stands aside* and watches the count of items. For as long as the
//! others drain the source faster than a shared lock could, it stays away, and the lock stays in
//! their cache. As soon as the count slows, because items got slower or one blocks, it goes back.

use crate::iter::plumbing::{Folder, UnindexedProducer, bridge_unindexed};
use crate::producers::unindexed;
use crate::runtime::current_num_threads;
use std::iter::Fuse;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};
use std::{hint, ptr};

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
            let count = current_num_threads();
            bridge_unindexed(Takers { source: &source, sideline: &sideline, count }, consumer)
        },
    }
}

/// What passing the lock and the iterator to another core costs, roughly. Items that come faster
/// than this gain nothing from one more thread.
const HAND_OVER: Duration = Duration::from_nanos(120);

/// The first and the longest time for which a thread stands aside before it looks again. The
/// longest bounds how late it notices that the items have become slow.
const FIRST_WATCH: Duration = Duration::from_micros(2);
const LONGEST_WATCH: Duration = Duration::from_millis(1);

/// Watches up to this long spin, because a sleep and a wake-up would take longer.
const LONGEST_SPIN: Duration = Duration::from_micros(32);

/// Items that a thread takes between two watches, so that fruitless ones cost little.
const ITEMS_BETWEEN_WATCHES: u32 = 512;

/// Everything that is written for each item, on cache lines of its own.
#[repr(align(128))]
struct Source<I> {
    /// Poisoned if `next` panicked, which ends the iteration for everyone.
    items: Mutex<Fuse<I>>,
    /// Calls to `next` so far. Written under the lock; `Relaxed` since it only steers timing.
    taken: AtomicUsize,
    /// The thread inside `next`, or 0. `Relaxed` since a thread looks only for its own writes.
    holder: AtomicUsize,
}

impl<I: Iterator> Source<I> {
    fn new(items: I) -> Self {
        Self { items: Mutex::new(items.fuse()), taken: 0.into(), holder: 0.into() }
    }

    #[inline]
    fn next(&self, mut items: MutexGuard<'_, Fuse<I>>, thread: usize) -> Option<I::Item> {
        self.taken.store(self.taken.load(Relaxed).wrapping_add(1), Relaxed);
        self.holder.store(thread, Relaxed);
        let item = items.next();
        self.holder.store(0, Relaxed);
        item
    }
}

/// A nonzero number that no other live thread has.
fn thread_token() -> usize {
    thread_local!(static ANCHOR: u8 = const { 0 });
    ANCHOR.with(|anchor| ptr::from_ref(anchor).addr())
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
    /// Returns once `taken` grows slowly enough for another thread to help, or the work is ending.
    #[cold]
    fn stand_aside(&self, taken: &AtomicUsize) {
        let mut watch = FIRST_WATCH;
        while !self.closed.load(Relaxed) {
            let (start, before) = (Instant::now(), taken.load(Relaxed));
            if watch > LONGEST_SPIN {
                self.sleep(watch);
            } else {
                while start.elapsed() < watch && !self.closed.load(Relaxed) {
                    hint::spin_loop();
                }
            }
            let items = taken.load(Relaxed).wrapping_sub(before);
            if HAND_OVER.as_nanos() * (items as u128) < start.elapsed().as_nanos() {
                return;
            }
            watch = LONGEST_WATCH.min(watch * 2);
        }
    }

    fn sleep(&self, limit: Duration) {
        let mut sleepers = self.sleepers.lock().unwrap_or_else(PoisonError::into_inner);
        *sleepers += 1;
        let woken = self.wake.wait_timeout_while(sleepers, limit, |_| !self.closed.load(Relaxed));
        *woken.unwrap_or_else(PoisonError::into_inner).0 -= 1;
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
}

impl<I: Iterator + Send> UnindexedProducer for Takers<'_, I> {
    type Item = I::Item;

    fn split(self) -> (Self, Option<Self>) {
        let half = self.count / 2;
        let back = (half > 0).then_some(Self { count: half, ..self });
        (Self { count: self.count - half, ..self }, back)
    }

    fn fold_with<F: Folder<I::Item>>(self, mut folder: F) -> F {
        let Self { source, sideline, .. } = self;
        let thread = thread_token();
        // `next` can yield to the pool and so start another taker on its own thread. That one
        // could never get the lock, and the taker beneath it will carry on.
        if source.holder.load(Relaxed) == thread {
            return folder;
        }
        let mut until_watch = 0_u32;
        while !folder.full() {
            let locked = match source.items.try_lock() {
                Ok(items) => Some(items),
                Err(TryLockError::Poisoned(_)) => None,
                Err(TryLockError::WouldBlock) if until_watch > 0 => source.items.lock().ok(),
                Err(TryLockError::WouldBlock) => {
                    sideline.stand_aside(&source.taken);
                    until_watch = ITEMS_BETWEEN_WATCHES;
                    continue;
                }
            };
            let Some(item) = locked.and_then(|items| source.next(items, thread)) else { break };
            until_watch = until_watch.saturating_sub(1);
            folder = folder.consume(item);
        }
        sideline.close();
        folder
    }
}
