//! The trait of parallel iterators that can be cut at any index.

use std::cmp::Ordering;

use super::adapters::*;
use super::collect::{extend_indexed, extend_pair};
use super::plumbing::{Consumer, ProducerCallback};
use super::terminals::{differ, order_if_unequal, partial_order_if_unequal};
use super::{IntoParallelIterator, ParallelIterator};

/// A [`ParallelIterator`] that knows its length and can be cut at any index.
///
/// Adapters that change the number of items in ways that depend on their values, such as `filter`,
/// give this up.
#[allow(clippy::len_without_is_empty, reason = "the required methods are Rayon's")]
pub trait IndexedParallelIterator: ParallelIterator {
    /// Runs the items as a sequence of blocks that double in size, each block in parallel. A search
    /// whose match is near the front then wastes little work on the back.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items = (1..u32::MAX).into_par_iter().by_exponential_blocks();
    /// assert_eq!(items.find_first(|n| n % 500 == 0), Some(500));
    /// ```
    fn by_exponential_blocks(self) -> ExponentialBlocks<Self> {
        ExponentialBlocks { base: self }
    }

    /// Runs the items as a sequence of blocks of `block_size`, each block in parallel, which keeps
    /// the threads near each other in the source.
    ///
    /// # Panics
    ///
    /// If `block_size` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!((0..100).into_par_iter().by_uniform_blocks(30).sum::<i32>(), 4950);
    /// ```
    #[track_caller]
    fn by_uniform_blocks(self, block_size: usize) -> UniformBlocks<Self> {
        assert!(block_size != 0, "block_size must not be zero");
        UniformBlocks { base: self, block_size }
    }

    /// Replaces the contents of `target` with the items, reusing its memory.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut frame = vec![0; 64];
    /// (5..8).into_par_iter().collect_into_vec(&mut frame);
    /// assert_eq!(frame, [5, 6, 7]);
    /// ```
    fn collect_into_vec(self, target: &mut Vec<Self::Item>) {
        target.clear();
        extend_indexed(target, self);
    }

    /// Replaces the contents of `left` and `right` with the halves of each pair, reusing their memory.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let (mut tens, mut units) = (vec![0], vec![]);
    /// [42, 17].par_iter().map(|n| (n / 10, n % 10)).unzip_into_vecs(&mut tens, &mut units);
    /// assert_eq!((tens, units), (vec![4, 1], vec![2, 7]));
    /// ```
    fn unzip_into_vecs<A, B>(self, left: &mut Vec<A>, right: &mut Vec<B>)
    where
        Self: IndexedParallelIterator<Item = (A, B)>,
        A: Send,
        B: Send,
    {
        left.clear();
        right.clear();
        extend_pair(self, left, right);
    }

    /// Pairs each item with the one at the same index of `zip_op`, as far as the shorter reaches.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (0..9).into_par_iter().zip(['x', 'y']).collect();
    /// assert_eq!(out, [(0, 'x'), (1, 'y')]);
    /// ```
    fn zip<Z>(self, zip_op: Z) -> Zip<Self, Z::Iter>
    where
        Z: IntoParallelIterator<Iter: IndexedParallelIterator>,
    {
        Zip { a: self, b: zip_op.into_par_iter() }
    }

    /// [`zip`](Self::zip) for iterators that must be equally long.
    ///
    /// # Panics
    ///
    /// If the lengths differ.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let dot: i32 = [1, 2].par_iter().zip_eq([30, 40]).map(|(a, b)| a * b).sum();
    /// assert_eq!(dot, 110);
    /// ```
    #[track_caller]
    fn zip_eq<Z>(self, zip_op: Z) -> ZipEq<Self, Z::Iter>
    where
        Z: IntoParallelIterator<Iter: IndexedParallelIterator>,
    {
        let other = zip_op.into_par_iter();
        assert_eq!(self.len(), other.len(), "iterators must have the same length");
        ZipEq { a: self, b: other }
    }

    /// Takes items from `self` and `other` in turn, and then the rest of the longer.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (0..4).into_par_iter().interleave([80, 90]).collect();
    /// assert_eq!(out, [0, 80, 1, 90, 2, 3]);
    /// ```
    fn interleave<I>(self, other: I) -> Interleave<Self, I::Iter>
    where
        I: IntoParallelIterator<Item = Self::Item, Iter: IndexedParallelIterator>,
    {
        Interleave { a: self, b: other.into_par_iter() }
    }

    /// Takes items from `self` and `other` in turn, until the one whose turn it is has none.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (0..4).into_par_iter().interleave_shortest([80, 90]).collect();
    /// assert_eq!(out, [0, 80, 1, 90, 2]);
    /// ```
    fn interleave_shortest<I>(self, other: I) -> InterleaveShortest<Self, I::Iter>
    where
        I: IntoParallelIterator<Item = Self::Item, Iter: IndexedParallelIterator>,
    {
        let other = other.into_par_iter();
        let rounds = self.len().min(other.len());
        InterleaveShortest { a: self.take(rounds.saturating_add(1)), b: other.take(rounds) }
    }

    /// Gathers each `chunk_size` items into a vector. The last may be shorter. On a slice,
    /// `par_chunks` does the same without allocating.
    ///
    /// # Panics
    ///
    /// If `chunk_size` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (0..5).into_par_iter().chunks(3).collect();
    /// assert_eq!(out, [vec![0, 1, 2], vec![3, 4]]);
    /// ```
    #[track_caller]
    fn chunks(self, chunk_size: usize) -> Chunks<Self> {
        assert!(chunk_size != 0, "chunk_size must not be zero");
        Chunks { base: self, chunk_size }
    }

    /// Folds each `chunk_size` items, starting from `identity()`. Unlike with `fold`, the groups are
    /// fixed, so the result does not depend on the threads.
    ///
    /// # Panics
    ///
    /// If `chunk_size` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (0..5).into_par_iter().fold_chunks(3, || 0, |sum, n| sum + n).collect();
    /// assert_eq!(out, [3, 7]);
    /// ```
    #[track_caller]
    fn fold_chunks<T, ID, F>(
        self,
        chunk_size: usize,
        identity: ID,
        fold_op: F,
    ) -> FoldChunks<Self, ID, F>
    where
        ID: Fn() -> T + Send + Sync,
        F: Fn(T, Self::Item) -> T + Send + Sync,
        T: Send,
    {
        assert!(chunk_size != 0, "chunk_size must not be zero");
        FoldChunks { base: self, chunk_size, identity, op: fold_op }
    }

    /// [`fold_chunks`](Self::fold_chunks) in which each chunk starts from a clone of `init`.
    ///
    /// # Panics
    ///
    /// If `chunk_size` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (0..5).into_par_iter().fold_chunks_with(3, 100, |sum, n| sum + n).collect();
    /// assert_eq!(out, [103, 107]);
    /// ```
    #[track_caller]
    fn fold_chunks_with<T, F>(
        self,
        chunk_size: usize,
        init: T,
        fold_op: F,
    ) -> FoldChunksWith<Self, T, F>
    where
        T: Send + Clone,
        F: Fn(T, Self::Item) -> T + Send + Sync,
    {
        assert!(chunk_size != 0, "chunk_size must not be zero");
        FoldChunksWith { base: self, chunk_size, init, op: fold_op }
    }

    /// Compares with `other` in dictionary order.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert!((1..4).into_par_iter().cmp([1, 3]).is_lt());
    /// ```
    fn cmp<I>(self, other: I) -> Ordering
    where
        I: IntoParallelIterator<Item = Self::Item, Iter: IndexedParallelIterator>,
        Self::Item: Ord,
    {
        let other = other.into_par_iter();
        let by_len = self.len().cmp(&other.len());
        self.zip(other).find_map_first(order_if_unequal).unwrap_or(by_len)
    }

    /// Compares with `other` in dictionary order. `None` if the first unequal items have no order.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!([1.0, f32::NAN].into_par_iter().partial_cmp([1.0, 2.0]), None);
    /// ```
    fn partial_cmp<I>(self, other: I) -> Option<Ordering>
    where
        I: IntoParallelIterator<Iter: IndexedParallelIterator>,
        Self::Item: PartialOrd<I::Item>,
    {
        let other = other.into_par_iter();
        let by_len = self.len().cmp(&other.len());
        self.zip(other).find_map_first(partial_order_if_unequal).unwrap_or(Some(by_len))
    }

    /// Whether `other` has equal items, and as many.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert!((1..4).into_par_iter().eq([1, 2, 3]));
    /// ```
    fn eq<I>(self, other: I) -> bool
    where
        I: IntoParallelIterator<Iter: IndexedParallelIterator>,
        Self::Item: PartialEq<I::Item>,
    {
        let other = other.into_par_iter();
        self.len() == other.len() && !self.zip(other).any(differ)
    }

    /// Whether `other` differs in length or in some item.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert!((1..4).into_par_iter().ne([1, 2]));
    /// ```
    fn ne<I>(self, other: I) -> bool
    where
        I: IntoParallelIterator<Iter: IndexedParallelIterator>,
        Self::Item: PartialEq<I::Item>,
    {
        !self.eq(other)
    }

    /// Whether these items come before `other` in dictionary order.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert!((1..4).into_par_iter().lt([1, 5]));
    /// ```
    fn lt<I>(self, other: I) -> bool
    where
        I: IntoParallelIterator<Iter: IndexedParallelIterator>,
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_lt)
    }

    /// Whether these items come before `other`, or equal it, in dictionary order.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert!((1..4).into_par_iter().le([1, 2, 3]));
    /// ```
    fn le<I>(self, other: I) -> bool
    where
        I: IntoParallelIterator<Iter: IndexedParallelIterator>,
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_le)
    }

    /// Whether these items come after `other` in dictionary order.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert!((1..4).into_par_iter().gt([1, 2]));
    /// ```
    fn gt<I>(self, other: I) -> bool
    where
        I: IntoParallelIterator<Iter: IndexedParallelIterator>,
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_gt)
    }

    /// Whether these items come after `other`, or equal it, in dictionary order.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert!((1..4).into_par_iter().ge([0, 9]));
    /// ```
    fn ge<I>(self, other: I) -> bool
    where
        I: IntoParallelIterator<Iter: IndexedParallelIterator>,
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_ge)
    }

    /// Pairs each item with its index.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = ['x', 'y'].into_par_iter().enumerate().collect();
    /// assert_eq!(out, [(0, 'x'), (1, 'y')]);
    /// ```
    fn enumerate(self) -> Enumerate<Self> {
        Enumerate { base: self }
    }

    /// Yields the first item and every `step`th after it.
    ///
    /// # Panics
    ///
    /// If `step` is 0.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (0..10).into_par_iter().step_by(4).collect();
    /// assert_eq!(out, [0, 4, 8]);
    /// ```
    #[track_caller]
    fn step_by(self, step: usize) -> StepBy<Self> {
        assert!(step != 0, "step must not be zero");
        StepBy { base: self, step }
    }

    /// Leaves out the first `n` items. Closures earlier in the chain still run on them.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (0..10).into_par_iter().skip(8).collect();
    /// assert_eq!(out, [8, 9]);
    /// ```
    fn skip(self, n: usize) -> Skip<Self> {
        Skip { base: self, count: n }
    }

    /// Yields only the first `n` items.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (0..10).into_par_iter().take(2).collect();
    /// assert_eq!(out, [0, 1]);
    /// ```
    fn take(self, n: usize) -> Take<Self> {
        Take { base: self, count: n }
    }

    /// Returns the index of an item that passes `predicate`, whichever is met first.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let index = [5, 0, 5, 0].par_iter().position_any(|&n| n == 0);
    /// assert!(matches!(index, Some(1 | 3)));
    /// ```
    fn position_any<P>(self, predicate: P) -> Option<usize>
    where
        P: Fn(Self::Item) -> bool + Sync + Send,
    {
        self.enumerate().find_map_any(index_if(predicate))
    }

    /// Returns the index of the earliest item that passes `predicate`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let index = [5, 0, 5, 0].par_iter().position_first(|&n| n == 0);
    /// assert_eq!(index, Some(1));
    /// ```
    fn position_first<P>(self, predicate: P) -> Option<usize>
    where
        P: Fn(Self::Item) -> bool + Sync + Send,
    {
        self.enumerate().find_map_first(index_if(predicate))
    }

    /// Returns the index of the latest item that passes `predicate`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let index = [5, 0, 5, 0].par_iter().position_last(|&n| n == 0);
    /// assert_eq!(index, Some(3));
    /// ```
    fn position_last<P>(self, predicate: P) -> Option<usize>
    where
        P: Fn(Self::Item) -> bool + Sync + Send,
    {
        self.enumerate().rev().find_map_first(index_if(predicate))
    }

    /// The old name of [`position_any`](Self::position_any).
    #[doc(hidden)]
    #[deprecated(note = "choose an order with `position_any`, `position_first` or `position_last`")]
    fn position<P>(self, predicate: P) -> Option<usize>
    where
        P: Fn(Self::Item) -> bool + Sync + Send,
    {
        self.position_any(predicate)
    }

    /// Yields the index of each item that passes `predicate`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = [5, 0, 5, 0].par_iter().positions(|&n| n == 0).collect();
    /// assert_eq!(out, [1, 3]);
    /// ```
    fn positions<P>(self, predicate: P) -> Positions<Self, P>
    where
        P: Fn(Self::Item) -> bool + Sync + Send,
    {
        Positions { base: self, predicate }
    }

    /// Yields the items from last to first.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (7..10).into_par_iter().rev().collect();
    /// assert_eq!(out, [9, 8, 7]);
    /// ```
    fn rev(self) -> Rev<Self> {
        Rev { base: self }
    }

    /// Never cuts a piece below `min` items. This is seldom needed for speed, since cheap items are
    /// taken in bulk anyway. In a `zip` or `interleave`, the greater minimum holds.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let sizes = (0..999).into_par_iter().with_min_len(300).fold(|| 0, |size, _| size + 1);
    /// assert!(sizes.all(|size| size >= 300));
    /// ```
    fn with_min_len(self, min: usize) -> MinLen<Self> {
        MinLen { base: self, min }
    }

    /// Cuts until no piece has more than `max` items, unless a minimum forbids it. In a `zip` or
    /// `interleave`, the lesser maximum holds.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let sizes = (0..999).into_par_iter().with_max_len(10).fold(|| 0, |size, _| size + 1);
    /// assert!(sizes.all(|size| size <= 10));
    /// ```
    fn with_max_len(self, max: usize) -> MaxLen<Self> {
        MaxLen { base: self, max }
    }

    /// The number of items.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!((0..10).into_par_iter().step_by(3).len(), 4);
    /// ```
    fn len(&self) -> usize;

    /// Sends every item to `consumer`, splitting it only by index. For implementors: see
    /// [`plumbing`](super::plumbing).
    fn drive<C: Consumer<Self::Item>>(self, consumer: C) -> C::Result;

    /// Calls `callback` with this iterator's producer, which may borrow from the call's own stack.
    /// For implementors: see [`plumbing`](super::plumbing).
    fn with_producer<CB: ProducerCallback<Self::Item>>(self, callback: CB) -> CB::Output;
}
