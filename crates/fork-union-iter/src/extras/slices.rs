//! The extra methods of slices.

use std::cmp::Ordering;

use super::scan::scan;
use crate::slice::{ParallelSliceMut, select_nth};

/// Extra methods for slices, and so for vectors, arrays and boxed slices.
pub trait SliceExtras<T: Send>: ParallelSliceMut<T> {
    /// Replaces each element with `op` over all the elements up to and including it.
    ///
    /// `op` must be associative. It need not commute: its first argument covers earlier elements.
    /// It runs up to twice an element, in a grouping that depends only on the length and the thread
    /// count, so floats give the same bits on every run. If it panics, each element is left valid
    /// but may or may not have been replaced.
    ///
    /// ```
    /// # use fork_union_iter::extras::*;
    /// let mut balance = [100, -30, 5, -60];
    /// balance.par_scan(|before, change| before + change);
    /// assert_eq!(balance, [100, 70, 75, 15]);
    /// ```
    fn par_scan<F>(&mut self, op: F)
    where
        F: Fn(&T, &T) -> T + Sync,
    {
        scan(self.as_parallel_slice_mut(), &op);
    }

    /// Puts at `index` the element that a sort would put there, with none greater before it and
    /// none less after it. Returns the elements before, that element, and those after.
    ///
    /// Like [`slice::select_nth_unstable`], it works in place, in *O*(*n*) comparisons at worst.
    ///
    /// ```
    /// # use fork_union_iter::extras::*;
    /// let mut delays = [40, 7, 900, 12, 15];
    /// let (_, median, _) = delays.par_select_nth_unstable(2);
    /// assert_eq!(*median, 15);
    /// ```
    ///
    /// # Panics
    /// If `index` is not below the length, and perhaps if the order is not total. After any panic
    /// the slice still holds each of its elements once.
    #[track_caller]
    fn par_select_nth_unstable(&mut self, index: usize) -> (&mut [T], &mut T, &mut [T])
    where
        T: Ord,
    {
        select_nth(self.as_parallel_slice_mut(), index, T::cmp)
    }

    /// Like [`par_select_nth_unstable`](Self::par_select_nth_unstable), in the order of `compare`.
    ///
    /// ```
    /// # use fork_union_iter::extras::*;
    /// let mut scores = [0.5, 2.25, -1.0, 9.0];
    /// let (best, second, _) = scores.par_select_nth_unstable_by(1, |a, b| f64::total_cmp(b, a));
    /// assert_eq!((best[0], *second), (9.0, 2.25));
    /// ```
    #[track_caller]
    fn par_select_nth_unstable_by<F>(
        &mut self,
        index: usize,
        compare: F,
    ) -> (&mut [T], &mut T, &mut [T])
    where
        F: Fn(&T, &T) -> Ordering + Sync,
    {
        select_nth(self.as_parallel_slice_mut(), index, compare)
    }

    /// Like [`par_select_nth_unstable`](Self::par_select_nth_unstable), in the order of the keys
    /// that `f` gives.
    ///
    /// ```
    /// # use fork_union_iter::extras::*;
    /// let mut trees = ["willow", "oak", "birch"];
    /// assert_eq!(*trees.par_select_nth_unstable_by_key(1, |name| name.len()).1, "birch");
    /// ```
    #[track_caller]
    fn par_select_nth_unstable_by_key<K, F>(
        &mut self,
        index: usize,
        f: F,
    ) -> (&mut [T], &mut T, &mut [T])
    where
        K: Ord,
        F: Fn(&T) -> K + Sync,
    {
        select_nth(self.as_parallel_slice_mut(), index, |a, b| f(a).cmp(&f(b)))
    }
}

impl<T: Send> SliceExtras<T> for [T] {}
