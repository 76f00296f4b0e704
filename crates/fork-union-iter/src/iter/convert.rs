//! The traits that lead into a parallel iterator and back out to a collection.

use std::ops::RangeBounds;

use super::ParallelIterator;

/// A value that can become a [`ParallelIterator`]: the parallel twin of [`IntoIterator`].
pub trait IntoParallelIterator {
    /// The iterator that the value becomes.
    type Iter: ParallelIterator<Item = Self::Item>;

    /// What that iterator yields.
    type Item: Send;

    /// Consumes the value and iterates over it in parallel.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!((1..5).into_par_iter().sum::<i32>(), 10);
    /// ```
    fn into_par_iter(self) -> Self::Iter;
}

impl<T: ParallelIterator> IntoParallelIterator for T {
    type Iter = T;
    type Item = T::Item;

    fn into_par_iter(self) -> T {
        self
    }
}

/// Gives `par_iter` to every `T` for which `&T` is [`IntoParallelIterator`]. Implement that instead.
pub trait IntoParallelRefIterator<'data> {
    /// The borrowing iterator.
    type Iter: ParallelIterator<Item = Self::Item>;

    /// What it yields, usually a shared reference.
    type Item: Send + 'data;

    /// Iterates over borrowed elements in parallel.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let masses = vec![2, 3, 7];
    /// assert_eq!(masses.par_iter().max(), Some(&7));
    /// ```
    fn par_iter(&'data self) -> Self::Iter;
}

impl<'data, I: 'data + ?Sized> IntoParallelRefIterator<'data> for I
where
    &'data I: IntoParallelIterator,
{
    type Iter = <&'data I as IntoParallelIterator>::Iter;
    type Item = <&'data I as IntoParallelIterator>::Item;

    fn par_iter(&'data self) -> Self::Iter {
        self.into_par_iter()
    }
}

/// Gives `par_iter_mut` to every `T` for which `&mut T` is [`IntoParallelIterator`].
pub trait IntoParallelRefMutIterator<'data> {
    /// The borrowing iterator.
    type Iter: ParallelIterator<Item = Self::Item>;

    /// What it yields, usually a mutable reference.
    type Item: Send + 'data;

    /// Iterates over mutably borrowed elements in parallel.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut masses = vec![2, 3, 7];
    /// masses.par_iter_mut().for_each(|mass| *mass *= 10);
    /// assert_eq!(masses, [20, 30, 70]);
    /// ```
    fn par_iter_mut(&'data mut self) -> Self::Iter;
}

impl<'data, I: 'data + ?Sized> IntoParallelRefMutIterator<'data> for I
where
    &'data mut I: IntoParallelIterator,
{
    type Iter = <&'data mut I as IntoParallelIterator>::Iter;
    type Item = <&'data mut I as IntoParallelIterator>::Item;

    fn par_iter_mut(&'data mut self) -> Self::Iter {
        self.into_par_iter()
    }
}

/// A collection that [`ParallelIterator::collect`] can build.
pub trait FromParallelIterator<T: Send> {
    /// Builds the collection from the items of `par_iter`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!(Vec::from_par_iter(3..6), [3, 4, 5]);
    /// ```
    fn from_par_iter<I>(par_iter: I) -> Self
    where
        I: IntoParallelIterator<Item = T>;
}

/// A collection that can grow by the items of a parallel iterator.
pub trait ParallelExtend<T: Send> {
    /// Adds the items of `par_iter`, with the outcome of adding them one by one in order.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut steps = vec![9];
    /// steps.par_extend(3..6);
    /// assert_eq!(steps, [9, 3, 4, 5]);
    /// ```
    fn par_extend<I>(&mut self, par_iter: I)
    where
        I: IntoParallelIterator<Item = T>;
}

/// A collection without indices whose elements can all be moved out in parallel.
pub trait ParallelDrainFull {
    /// The draining iterator.
    type Iter: ParallelIterator<Item = Self::Item>;

    /// What it yields.
    type Item: Send;

    /// Moves every element out. The collection ends up empty, with its capacity, even if the
    /// iterator is dropped unused.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut open = std::collections::HashSet::from([4, 8]);
    /// assert_eq!(open.par_drain().sum::<i32>(), 12);
    /// assert!(open.is_empty());
    /// ```
    fn par_drain(self) -> Self::Iter;
}

/// A sequence from which a range of elements can be moved out in parallel.
pub trait ParallelDrainRange<Idx = usize> {
    /// The draining iterator.
    type Iter: ParallelIterator<Item = Self::Item>;

    /// What it yields.
    type Item: Send;

    /// Moves the elements in `range` out. They leave the sequence even if the iterator is dropped
    /// unused.
    ///
    /// # Panics
    ///
    /// If the range is reversed or ends past the sequence.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut queue = vec![1, 20, 30, 4];
    /// assert_eq!(queue.par_drain(1..3).sum::<i32>(), 50);
    /// assert_eq!(queue, [1, 4]);
    /// ```
    fn par_drain<R: RangeBounds<Idx>>(self, range: R) -> Self::Iter;
}
