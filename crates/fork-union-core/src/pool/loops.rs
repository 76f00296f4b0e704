//! Blocking loops over indices, and the broadcast.

use super::ThreadPool;
use crate::divide::Prong;

fn each_task(body: impl Fn(Prong) + Sync) -> impl Fn(Prong, usize) + Sync {
    move |first, count| {
        let tasks = first.task_index..first.task_index + count;
        tasks.for_each(|task_index| body(Prong { task_index, ..first }));
    }
}

/// The loops return when every task has run. A panic ends the slice or bite that it happens in, and
/// comes out once the others have run.
impl ThreadPool {
    /// Runs `body` for each index in `0..n`, in one contiguous share for each thread. Best for tasks
    /// of even cost.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    ///
    /// let squares: Vec<_> = (0..100).map(|_| AtomicUsize::new(0)).collect();
    /// let pool = fork_union_core::spawn(4);
    /// pool.for_n(100, |prong| squares[prong.task_index].store(prong.task_index.pow(2), Relaxed));
    /// assert_eq!(squares[9].load(Relaxed), 81);
    /// ```
    #[inline]
    pub fn for_n(&self, n: usize, body: impl Fn(Prong) + Sync) {
        self.for_slices(n, each_task(body));
    }

    /// Cuts `0..n` into at most [`threads`](Self::threads) contiguous, non-empty slices, and runs
    /// `body` with the first index and the length of each.
    ///
    /// A loop never waits for a thread to turn up, so one thread may run several of the slices in
    /// turn. Add to a per-thread result rather than overwriting it.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
    ///
    /// let (values, total) = (vec![2; 1000], AtomicU64::new(0));
    /// fork_union_core::spawn(4).for_slices(values.len(), |prong, count| {
    ///     total.fetch_add(values[prong.task_index..][..count].iter().sum(), Relaxed);
    /// });
    /// assert_eq!(total.into_inner(), 2000);
    /// ```
    #[inline]
    pub fn for_slices(&self, n: usize, body: impl Fn(Prong, usize) + Sync) {
        self.scheduler().for_slices(n, body);
    }

    /// Runs `body` for each index in `0..n`, with threads that finish early taking tasks from the
    /// others. Best for tasks of uneven or unknown cost.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    ///
    /// let primes = AtomicUsize::new(0);
    /// fork_union_core::spawn(4).for_n_dynamic(100, |prong| {
    ///     let n = prong.task_index;
    ///     primes.fetch_add(usize::from(n > 1 && (2..n).all(|d| n % d != 0)), Relaxed);
    /// });
    /// assert_eq!(primes.into_inner(), 25);
    /// ```
    #[inline]
    pub fn for_n_dynamic(&self, n: usize, body: impl Fn(Prong) + Sync) {
        self.for_slices_dynamic(n, each_task(body));
    }

    /// Like [`for_n_dynamic`](Self::for_n_dynamic), with `body` called for each contiguous, non-empty
    /// run of indices that a thread takes, as in [`for_slices`](Self::for_slices).
    ///
    /// ```
    /// use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    ///
    /// let seen = AtomicUsize::new(0);
    /// fork_union_core::spawn(4).for_slices_dynamic(1000, |_, count| _ = seen.fetch_add(count, Relaxed));
    /// assert_eq!(seen.into_inner(), 1000);
    /// ```
    #[inline]
    pub fn for_slices_dynamic(&self, n: usize, body: impl Fn(Prong, usize) + Sync) {
        self.scheduler().for_slices_dynamic(n, body);
    }

    /// Runs `body` once on every seat, with its index, all at the same time: they can meet at a
    /// barrier. The caller takes part, and unlike a loop this waits for threads that are busy.
    ///
    /// # Panics
    /// With one of `body`'s panics, after all have finished. Also in the child of a `fork()`.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    ///
    /// let (barrier, seen) = (std::sync::Barrier::new(3), AtomicUsize::new(0));
    /// fork_union_core::spawn(3).broadcast(|index| {
    ///     seen.fetch_or(1 << index, Relaxed);
    ///     barrier.wait();
    ///     assert_eq!(seen.load(Relaxed), 0b111);
    /// });
    /// ```
    #[inline]
    pub fn broadcast(&self, body: impl Fn(usize) + Sync) {
        self.scheduler().broadcast_on_seats(body);
    }
}

/// [`ThreadPool::for_n`] as a free function.
pub fn for_n(pool: &ThreadPool, n: usize, body: impl Fn(Prong) + Sync) {
    pool.for_n(n, body);
}

/// [`ThreadPool::for_slices`] as a free function.
pub fn for_slices(pool: &ThreadPool, n: usize, body: impl Fn(Prong, usize) + Sync) {
    pool.for_slices(n, body);
}

/// [`ThreadPool::for_n_dynamic`] as a free function.
pub fn for_n_dynamic(pool: &ThreadPool, n: usize, body: impl Fn(Prong) + Sync) {
    pool.for_n_dynamic(n, body);
}
