//! Loops over bare indices.

use std::ops::Range;

use super::{Divisible, Grain};
use crate::scheduler::Scheduler;

/// One task of a loop, and where it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prong {
    /// The task's index, or that of the first task of a slice.
    pub task_index: usize,
    /// The seat that runs it: below [`ThreadPool::threads`](crate::ThreadPool::threads), and held by no other thread meanwhile.
    pub thread_index: usize,
}

/// A run of a loop's tasks, and the body that takes the first of any such run and its length.
struct Indices<'a, F, const DYNAMIC: bool> {
    tasks: Range<usize>,
    body: &'a F,
}

impl<F: Fn(Prong, usize) + Sync, const DYNAMIC: bool> Divisible for Indices<'_, F, DYNAMIC> {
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
        (self.body)(Prong { task_index: self.tasks.start, thread_index }, self.tasks.len());
    }

    fn merge((): (), (): (), (): ()) {}
}

impl Scheduler {
    /// [`ThreadPool::for_slices`](crate::ThreadPool::for_slices) on this scheduler.
    #[inline]
    pub fn for_slices(&self, n: usize, body: impl Fn(Prong, usize) + Sync) {
        self.for_indices::<false>(n, body);
    }

    /// [`ThreadPool::for_slices_dynamic`](crate::ThreadPool::for_slices_dynamic) on this scheduler.
    #[inline]
    pub fn for_slices_dynamic(&self, n: usize, body: impl Fn(Prong, usize) + Sync) {
        self.for_indices::<true>(n, body);
    }

    #[inline]
    fn for_indices<const DYNAMIC: bool>(&self, n: usize, body: impl Fn(Prong, usize) + Sync) {
        if n > 0 {
            self.divide(n, Indices::<_, DYNAMIC> { tasks: 0..n, body: &body });
        }
    }
}
