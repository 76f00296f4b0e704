//! One iterator after another.

use std::iter;

use crate::iter::engine::{WrapPair, adapter, splits_like, with_wrapped_pair};
use crate::iter::plumbing::{
    Consumer, Folder, Producer, ProducerCallback, Reducer, UnindexedConsumer,
};
use crate::iter::{IndexedParallelIterator, ParallelIterator};
use crate::runtime::fork;

adapter! {
    /// The iterator of [`ParallelIterator::chain`].
    Chain<A, B> { a: A, b: B }
}

impl<A: ParallelIterator, B: ParallelIterator<Item = A::Item>> ParallelIterator for Chain<A, B> {
    type Item = A::Item;
    const FOLDS_INLINE: bool = A::FOLDS_INLINE && B::FOLDS_INLINE;

    fn drive_unindexed<C: UnindexedConsumer<A::Item>>(self, consumer: C) -> C::Result {
        let (left, right, reducer) = match self.a.opt_len() {
            Some(len) => consumer.split_at(len),
            None => {
                let (left, reducer) = (consumer.split_off_left(), consumer.to_reducer());
                (left, consumer, reducer)
            }
        };
        let results = fork(|| self.a.drive_unindexed(left), || self.b.drive_unindexed(right));
        reducer.reduce(results.0, results.1)
    }

    fn opt_len(&self) -> Option<usize> {
        self.a.opt_len()?.checked_add(self.b.opt_len()?)
    }

    fn fold_inline<F: Folder<A::Item>>(self, folder: F) -> F {
        self.b.fold_inline(self.a.fold_inline(folder))
    }
}

impl<A, B> IndexedParallelIterator for Chain<A, B>
where
    A: IndexedParallelIterator,
    B: IndexedParallelIterator<Item = A::Item>,
{
    fn len(&self) -> usize {
        total_len(self.a.len(), self.b.len())
    }

    fn drive<C: Consumer<A::Item>>(self, consumer: C) -> C::Result {
        let (left, right, reducer) = consumer.split_at(self.a.len());
        let results = fork(|| self.a.drive(left), || self.b.drive(right));
        reducer.reduce(results.0, results.1)
    }

    fn with_producer<CB: ProducerCallback<A::Item>>(self, callback: CB) -> CB::Output {
        let chaining = Chaining { a_len: self.a.len() };
        with_wrapped_pair(self.a, self.b, chaining, callback)
    }
}

#[inline]
pub(super) fn total_len(a: usize, b: usize) -> usize {
    a.checked_add(b).expect("overflow: the iterator has more than usize::MAX items")
}

struct Chaining {
    a_len: usize,
}

impl<T> WrapPair<T, T> for Chaining {
    type Out = T;

    fn wrap<P: Producer<Item = T>, Q: Producer<Item = T>>(
        self,
        a: P,
        b: Q,
    ) -> impl Producer<Item = T> {
        ChainProducer { a, b, a_len: self.a_len }
    }
}

struct ChainProducer<P, Q> {
    a: P,
    b: Q,
    a_len: usize,
}

impl<P: Producer, Q: Producer<Item = P::Item>> Producer for ChainProducer<P, Q> {
    type Item = P::Item;
    type IntoIter = ExactChain<P::IntoIter, Q::IntoIter>;
    splits_like!(a: P, b: Q);

    fn into_iter(self) -> Self::IntoIter {
        ExactChain(self.a.into_iter().chain(self.b.into_iter()))
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        let from_a = index.min(self.a_len);
        let (a, b) = (self.a.split_at(from_a), self.b.split_at(index - from_a));
        (
            Self { a: a.0, b: b.0, a_len: from_a },
            Self { a: a.1, b: b.1, a_len: self.a_len - from_a },
        )
    }

    fn fold_with<F: Folder<P::Item>>(self, folder: F) -> F {
        let folder = self.a.fold_with(folder);
        if folder.full() { folder } else { self.b.fold_with(folder) }
    }
}

/// std's `Chain` has no exact size because the sum could overflow, which [`total_len`] rules out.
struct ExactChain<A, B>(iter::Chain<A, B>);

impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for ExactChain<A, B> {
    type Item = A::Item;

    fn next(&mut self) -> Option<A::Item> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }

    fn fold<T, F: FnMut(T, A::Item) -> T>(self, init: T, op: F) -> T {
        self.0.fold(init, op)
    }
}

impl<A, B> DoubleEndedIterator for ExactChain<A, B>
where
    A: DoubleEndedIterator,
    B: DoubleEndedIterator<Item = A::Item>,
{
    fn next_back(&mut self) -> Option<A::Item> {
        self.0.next_back()
    }
}

impl<A: ExactSizeIterator, B: ExactSizeIterator<Item = A::Item>> ExactSizeIterator
    for ExactChain<A, B>
{
}
