//! Parallel iterators.
#![allow(missing_docs)]

pub mod plumbing;

use plumbing::{Consumer, ProducerCallback, UnindexedConsumer};

pub trait IntoParallelIterator {
    type Iter: ParallelIterator<Item = Self::Item>;
    type Item: Send;
    fn into_par_iter(self) -> Self::Iter;
}

impl<T: ParallelIterator> IntoParallelIterator for T {
    type Iter = T;
    type Item = T::Item;
    fn into_par_iter(self) -> T {
        self
    }
}

pub trait ParallelIterator: Sized + Send {
    type Item: Send;
    fn drive_unindexed<C: UnindexedConsumer<Self::Item>>(self, consumer: C) -> C::Result;
    fn opt_len(&self) -> Option<usize> {
        None
    }
}

#[allow(clippy::len_without_is_empty)]
pub trait IndexedParallelIterator: ParallelIterator {
    fn len(&self) -> usize;
    fn drive<C: Consumer<Self::Item>>(self, consumer: C) -> C::Result;
    fn with_producer<CB: ProducerCallback<Self::Item>>(self, callback: CB) -> CB::Output;
}
