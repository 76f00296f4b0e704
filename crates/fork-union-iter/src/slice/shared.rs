//! The methods that read a slice.

use super::chunks::{Chunks, ChunksExact, RChunks, RChunksExact};
use super::items::{ArrayWindows, Iter, IterMut, Windows};
use super::splits::{ChunkBy, Split, SplitInclusive};
use crate::iter::{IndexedParallelIterator, ParallelIterator};

/// Parallel methods for shared slices.
pub trait ParallelSlice<T: Sync> {
    /// The slice on which the other methods work.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!(vec![1, 2].as_parallel_slice(), [1, 2]);
    /// ```
    fn as_parallel_slice(&self) -> &[T];

    /// Calls `body` on every element. Short for `par_iter().for_each(body)`; not in Rayon.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// use std::sync::atomic::{AtomicU32, Ordering};
    /// let seen = AtomicU32::new(0);
    /// [0, 2, 3].par_for(|bit| _ = seen.fetch_or(1 << bit, Ordering::Relaxed));
    /// assert_eq!(seen.into_inner(), 0b1101);
    /// ```
    fn par_for<F>(&self, body: F)
    where
        F: Fn(&T) + Sync + Send,
    {
        Iter::new(self.as_parallel_slice()).for_each(body);
    }

    /// Sets each element of `output` to `map` of the element at the same index here, without
    /// allocating. Not in Rayon.
    ///
    /// # Panics
    ///
    /// Before any work, if the two lengths differ.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut halves = [0.0; 3];
    /// [1, 2, 3].par_map_into(&mut halves, |&n| f64::from(n) / 2.0);
    /// assert_eq!(halves, [0.5, 1.0, 1.5]);
    /// ```
    #[track_caller]
    fn par_map_into<U, F>(&self, output: &mut [U], map: F)
    where
        U: Send,
        F: Fn(&T) -> U + Sync + Send,
    {
        let input = self.as_parallel_slice();
        assert!(
            input.len() == output.len(),
            "par_map_into needs slices of one length, but the input has {} elements and the output {}",
            input.len(),
            output.len()
        );
        IterMut::new(output).zip(Iter::new(input)).for_each(move |(to, from)| *to = map(from));
    }

    /// The subslices between the elements that match `separator`, empty ones included.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let packets: Vec<_> = [7, 0, 0, 8, 9].par_split(|&byte| byte == 0).collect();
    /// assert_eq!(packets, [&[7][..], &[], &[8, 9]]);
    /// ```
    fn par_split<P>(&self, separator: P) -> Split<'_, T, P>
    where
        P: Fn(&T) -> bool + Sync + Send,
    {
        Split { slice: self.as_parallel_slice(), predicate: separator }
    }

    /// The subslices that end with an element matching `separator`, and then any rest.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let packets: Vec<_> = [7, 0, 0, 8].par_split_inclusive(|&byte| byte == 0).collect();
    /// assert_eq!(packets, [&[7, 0][..], &[0], &[8]]);
    /// ```
    fn par_split_inclusive<P>(&self, separator: P) -> SplitInclusive<'_, T, P>
    where
        P: Fn(&T) -> bool + Sync + Send,
    {
        SplitInclusive { slice: self.as_parallel_slice(), predicate: separator }
    }

    /// Every run of `window_size` neighbours. A slice shorter than that has none.
    ///
    /// # Panics
    ///
    /// If `window_size` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let rises: Vec<_> = [1, 4, 9, 16].par_windows(2).map(|w| w[1] - w[0]).collect();
    /// assert_eq!(rises, [3, 5, 7]);
    /// ```
    #[track_caller]
    fn par_windows(&self, window_size: usize) -> Windows<'_, T> {
        assert!(window_size != 0, "window_size must not be zero");
        Windows { slice: self.as_parallel_slice(), size: window_size }
    }

    /// Every run of `N` neighbours, as a reference to an array.
    ///
    /// # Panics
    ///
    /// If `N` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let peaks = [1, 5, 2, 6, 3].par_array_windows().filter(|[a, b, c]| a < b && b > c);
    /// assert_eq!(peaks.count(), 2);
    /// ```
    #[track_caller]
    fn par_array_windows<const N: usize>(&self) -> ArrayWindows<'_, T, N> {
        assert!(N != 0, "the window size N must not be zero");
        ArrayWindows { slice: self.as_parallel_slice() }
    }

    /// Consecutive chunks of `chunk_size` elements. The last may be shorter.
    ///
    /// # Panics
    ///
    /// If `chunk_size` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let pairs: Vec<_> = b"abcde".par_chunks(2).collect();
    /// assert_eq!(pairs, [b"ab" as &[u8], b"cd", b"e"]);
    /// ```
    #[track_caller]
    fn par_chunks(&self, chunk_size: usize) -> Chunks<'_, T> {
        Chunks::new(self.as_parallel_slice(), chunk_size)
    }

    /// Consecutive chunks of exactly `chunk_size` elements. What is left at the end is the
    /// [`remainder`](ChunksExact::remainder).
    ///
    /// # Panics
    ///
    /// If `chunk_size` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let pairs: Vec<_> = b"abcde".par_chunks_exact(2).collect();
    /// assert_eq!(pairs, [b"ab", b"cd"]);
    /// ```
    #[track_caller]
    fn par_chunks_exact(&self, chunk_size: usize) -> ChunksExact<'_, T> {
        ChunksExact::new(self.as_parallel_slice(), chunk_size)
    }

    /// Chunks of `chunk_size` elements from the end backwards. The last may be shorter.
    ///
    /// # Panics
    ///
    /// If `chunk_size` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let pairs: Vec<_> = b"abcde".par_rchunks(2).collect();
    /// assert_eq!(pairs, [b"de" as &[u8], b"bc", b"a"]);
    /// ```
    #[track_caller]
    fn par_rchunks(&self, chunk_size: usize) -> RChunks<'_, T> {
        RChunks::new(self.as_parallel_slice(), chunk_size)
    }

    /// Chunks of exactly `chunk_size` elements from the end backwards. What is left at the start
    /// is the [`remainder`](RChunksExact::remainder).
    ///
    /// # Panics
    ///
    /// If `chunk_size` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let pairs: Vec<_> = b"abcde".par_rchunks_exact(2).collect();
    /// assert_eq!(pairs, [b"de", b"bc"]);
    /// ```
    #[track_caller]
    fn par_rchunks_exact(&self, chunk_size: usize) -> RChunksExact<'_, T> {
        RChunksExact::new(self.as_parallel_slice(), chunk_size)
    }

    /// The longest runs in which `pred` holds for each element and the next.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let climbs: Vec<_> = [1, 4, 2, 3, 0].par_chunk_by(|a, b| a < b).collect();
    /// assert_eq!(climbs, [&[1, 4][..], &[2, 3], &[0]]);
    /// ```
    fn par_chunk_by<F>(&self, pred: F) -> ChunkBy<'_, T, F>
    where
        F: Fn(&T, &T) -> bool + Send + Sync,
    {
        ChunkBy { slice: self.as_parallel_slice(), predicate: pred }
    }
}

impl<T: Sync> ParallelSlice<T> for [T] {
    #[inline]
    fn as_parallel_slice(&self) -> &[T] {
        self
    }
}
