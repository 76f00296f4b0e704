//! The methods that change a slice.

use super::chunks::{ChunksExactMut, ChunksMut, RChunksExactMut, RChunksMut};
use super::items::IterMut;
use super::sort;
use super::splits::{ChunkByMut, SplitInclusiveMut, SplitMut};
use crate::iter::ParallelIterator;
use std::cmp::Ordering;

/// Parallel methods for mutable slices.
pub trait ParallelSliceMut<T: Send> {
    /// The slice on which the other methods work.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!(vec![1, 2].as_parallel_slice_mut(), [1, 2]);
    /// ```
    fn as_parallel_slice_mut(&mut self) -> &mut [T];

    /// Calls `body` on every element. Short for `par_iter_mut().for_each(body)`; not in Rayon.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut prices = [10, 20, 30];
    /// prices.par_for_mut(|price| *price += 1);
    /// assert_eq!(prices, [11, 21, 31]);
    /// ```
    fn par_for_mut<F>(&mut self, body: F)
    where
        F: Fn(&mut T) + Sync + Send,
    {
        IterMut::new(self.as_parallel_slice_mut()).for_each(body);
    }

    /// The mutable subslices between the elements that match `separator`, empty ones included.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut text = *b"pots and pans";
    /// text.par_split_mut(|&byte| byte == b' ').for_each(|word| word.reverse());
    /// assert_eq!(&text, b"stop dna snap");
    /// ```
    fn par_split_mut<P>(&mut self, separator: P) -> SplitMut<'_, T, P>
    where
        P: Fn(&T) -> bool + Sync + Send,
    {
        SplitMut { slice: self.as_parallel_slice_mut(), predicate: separator }
    }

    /// The mutable subslices that end with an element matching `separator`, and then any rest.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut text = *b"ab;cd;e";
    /// text.par_split_inclusive_mut(|&byte| byte == b';').for_each(|part| part.rotate_right(1));
    /// assert_eq!(&text, b";ab;cde");
    /// ```
    fn par_split_inclusive_mut<P>(&mut self, separator: P) -> SplitInclusiveMut<'_, T, P>
    where
        P: Fn(&T) -> bool + Sync + Send,
    {
        SplitInclusiveMut { slice: self.as_parallel_slice_mut(), predicate: separator }
    }

    /// Consecutive mutable chunks of `chunk_size` elements. The last may be shorter.
    ///
    /// # Panics
    ///
    /// If `chunk_size` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut cells = [9; 5];
    /// cells.par_chunks_mut(2).enumerate().for_each(|(y, row)| row.fill(y));
    /// assert_eq!(cells, [0, 0, 1, 1, 2]);
    /// ```
    #[track_caller]
    fn par_chunks_mut(&mut self, chunk_size: usize) -> ChunksMut<'_, T> {
        ChunksMut::new(self.as_parallel_slice_mut(), chunk_size)
    }

    /// Consecutive mutable chunks of exactly `chunk_size` elements. What is left at the end is the
    /// [`remainder`](ChunksExactMut::remainder).
    ///
    /// # Panics
    ///
    /// If `chunk_size` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut cells = [9; 5];
    /// cells.par_chunks_exact_mut(2).enumerate().for_each(|(y, row)| row.fill(y));
    /// assert_eq!(cells, [0, 0, 1, 1, 9]);
    /// ```
    #[track_caller]
    fn par_chunks_exact_mut(&mut self, chunk_size: usize) -> ChunksExactMut<'_, T> {
        ChunksExactMut::new(self.as_parallel_slice_mut(), chunk_size)
    }

    /// Mutable chunks of `chunk_size` elements from the end backwards. The last may be shorter.
    ///
    /// # Panics
    ///
    /// If `chunk_size` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut cells = [9; 5];
    /// cells.par_rchunks_mut(2).enumerate().for_each(|(y, row)| row.fill(y));
    /// assert_eq!(cells, [2, 1, 1, 0, 0]);
    /// ```
    #[track_caller]
    fn par_rchunks_mut(&mut self, chunk_size: usize) -> RChunksMut<'_, T> {
        RChunksMut::new(self.as_parallel_slice_mut(), chunk_size)
    }

    /// Mutable chunks of exactly `chunk_size` elements from the end backwards. What is left at the
    /// start is the [`remainder`](RChunksExactMut::remainder).
    ///
    /// # Panics
    ///
    /// If `chunk_size` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut cells = [9; 5];
    /// cells.par_rchunks_exact_mut(2).enumerate().for_each(|(y, row)| row.fill(y));
    /// assert_eq!(cells, [9, 1, 1, 0, 0]);
    /// ```
    #[track_caller]
    fn par_rchunks_exact_mut(&mut self, chunk_size: usize) -> RChunksExactMut<'_, T> {
        RChunksExactMut::new(self.as_parallel_slice_mut(), chunk_size)
    }

    /// The longest mutable runs in which `pred` holds for each element and the next.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut values = [7, 7, 7, 4, 9, 9];
    /// values.par_chunk_by_mut(|a, b| a == b).for_each(|run| run.fill(run.len()));
    /// assert_eq!(values, [3, 3, 3, 1, 2, 2]);
    /// ```
    fn par_chunk_by_mut<F>(&mut self, pred: F) -> ChunkByMut<'_, T, F>
    where
        F: Fn(&T, &T) -> bool + Send + Sync,
    {
        ChunkByMut { slice: self.as_parallel_slice_mut(), predicate: pred }
    }

    /// Sorts in ascending order, keeping equal elements in the order they had.
    ///
    /// Like all the sorts, it takes *O*(*n* log *n*) comparisons at worst. If a comparison panics
    /// or the order is not total, the slice still holds each of its elements once. The stable sorts
    /// allocate a buffer; [`par_sort_unstable`](Self::par_sort_unstable) does not.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut years = [1999, 1815, 2024, 1969];
    /// years.par_sort();
    /// assert_eq!(years, [1815, 1969, 1999, 2024]);
    /// ```
    fn par_sort(&mut self)
    where
        T: Ord,
    {
        sort::stable(self.as_parallel_slice_mut(), T::lt);
    }

    /// Sorts by `compare`, keeping equal elements in the order they had.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut readings = [0.5, -1.0, 2.25];
    /// readings.par_sort_by(|a, b| f64::total_cmp(b, a));
    /// assert_eq!(readings, [2.25, 0.5, -1.0]);
    /// ```
    fn par_sort_by<F>(&mut self, compare: F)
    where
        F: Fn(&T, &T) -> Ordering + Sync,
    {
        sort::stable(self.as_parallel_slice_mut(), |a, b| compare(a, b).is_lt());
    }

    /// Sorts by the key that `f` gives, keeping elements with equal keys in the order they had.
    ///
    /// Each comparison computes two keys. For costly ones, see
    /// [`par_sort_by_cached_key`](Self::par_sort_by_cached_key).
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut trees = ["willow", "oak", "birch", "elm"];
    /// trees.par_sort_by_key(|name| name.len());
    /// assert_eq!(trees, ["oak", "elm", "birch", "willow"]);
    /// ```
    fn par_sort_by_key<K, F>(&mut self, f: F)
    where
        K: Ord,
        F: Fn(&T) -> K + Sync,
    {
        sort::stable(self.as_parallel_slice_mut(), |a, b| f(a) < f(b));
    }

    /// Like [`par_sort_by_key`](Self::par_sort_by_key), but computes each key at most once, and
    /// keeps all the keys in memory meanwhile.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut trees = ["oak", "Pine", "Elm"];
    /// trees.par_sort_by_cached_key(|name| name.to_lowercase());
    /// assert_eq!(trees, ["Elm", "oak", "Pine"]);
    /// ```
    fn par_sort_by_cached_key<K, F>(&mut self, f: F)
    where
        F: Fn(&T) -> K + Sync,
        K: Ord + Send,
    {
        sort::by_cached_key(self.as_parallel_slice_mut(), f);
    }

    /// Sorts in ascending order, in place. Equal elements may end up in any order.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut letters = *b"fork";
    /// letters.par_sort_unstable();
    /// assert_eq!(&letters, b"fkor");
    /// ```
    fn par_sort_unstable(&mut self)
    where
        T: Ord,
    {
        sort::unstable(self.as_parallel_slice_mut(), T::lt);
    }

    /// Sorts by `compare`, in place. Equal elements may end up in any order.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut scores = [12, 40, 7];
    /// scores.par_sort_unstable_by(|a, b| b.cmp(a));
    /// assert_eq!(scores, [40, 12, 7]);
    /// ```
    fn par_sort_unstable_by<F>(&mut self, compare: F)
    where
        F: Fn(&T, &T) -> Ordering + Sync,
    {
        sort::unstable(self.as_parallel_slice_mut(), |a, b| compare(a, b).is_lt());
    }

    /// Sorts by the key that `f` gives, in place. Elements with equal keys may end up in any order.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut points = [(3, 4), (1, 0), (0, -2)];
    /// points.par_sort_unstable_by_key(|&(x, y)| x * x + y * y);
    /// assert_eq!(points, [(1, 0), (0, -2), (3, 4)]);
    /// ```
    fn par_sort_unstable_by_key<K, F>(&mut self, f: F)
    where
        K: Ord,
        F: Fn(&T) -> K + Sync,
    {
        sort::unstable(self.as_parallel_slice_mut(), |a, b| f(a) < f(b));
    }
}

impl<T: Send> ParallelSliceMut<T> for [T] {
    #[inline]
    fn as_parallel_slice_mut(&mut self) -> &mut [T] {
        self
    }
}
