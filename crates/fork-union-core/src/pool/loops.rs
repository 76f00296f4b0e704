//! Blocking loops over indices, and the broadcast.

use std::ops::Range;

use super::ThreadPool;
use crate::divide::{Divisible, Grain};

/// One task of a loop, and where it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prong {
    /// The task's index, or that of the first task of a slice.
    pub task_index: usize,
    /// The seat that runs it: below [`ThreadPool::threads`], and held by no other thread meanwhile.
    pub thread_index: usize,
}

/// A run of a loop's tasks, and the body that takes any such run and a thread index.
struct Indices<'a, F, const DYNAMIC: bool> {
    tasks: Range<usize>,
    body: &'a F,
}

impl<F: Fn(Range<usize>, usize) + Sync, const DYNAMIC: bool> Divisible for Indices<'_, F, DYNAMIC> {
    type Output = ();
    type Seam = ();
    const GRAIN: Grain = if DYNAMIC { Grain::Adaptive } else { Grain::Shares };

    #[inline]
    fn split_at(self, index: usize) -> Result<(Self, Self, ()), Self> {
        let Range { start, end } = self.tasks;
        Ok((
            Self { tasks: start..start + index, ..self },
            Self { tasks: start + index..end, ..self },
            (),
        ))
    }

    #[inline]
    fn run(self, thread_index: usize) {
        (self.body)(self.tasks, thread_index);
    }

    fn merge((): (), (): (), (): ()) {}
}

fn each_task(body: impl Fn(Prong) + Sync) -> impl Fn(Range<usize>, usize) + Sync {
    move |tasks, thread_index| tasks.for_each(|task_index| body(Prong { task_index, thread_index }))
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
        self.run_loop::<false>(n, each_task(body));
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
        self.run_loop::<false>(n, move |tasks, thread_index| {
            body(Prong { task_index: tasks.start, thread_index }, tasks.len());
        });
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
        self.run_loop::<true>(n, each_task(body));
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
        let scheduler = self.scheduler();
        let body = &body;
        scheduler.install(|| scheduler.broadcast_and_wait(body, false));
    }

    #[inline]
    fn run_loop<const DYNAMIC: bool>(&self, n: usize, body: impl Fn(Range<usize>, usize) + Sync) {
        if n > 0 {
            self.scheduler().divide(n, Indices::<_, DYNAMIC> { tasks: 0..n, body: &body });
        }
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
