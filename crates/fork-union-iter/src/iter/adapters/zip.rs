//! Adapters that pair items by index.

use std::iter;
use std::ops::Range;

use crate::iter::engine::{
    Wrap, WrapPair, adapter, driven_by_bridge, splits_like, through_producer, with_wrapped,
    with_wrapped_pair,
};
use crate::iter::plumbing::{Producer, ProducerCallback};
use crate::iter::{IndexedParallelIterator, ParallelIterator};

macro_rules! zip_adapter {
    ($(#[$doc:meta])* $name:ident) => {
        adapter! {
            $(#[$doc])*
            $name<A, B> { a: A, b: B }
        }

        impl<A: IndexedParallelIterator, B: IndexedParallelIterator> ParallelIterator for $name<A, B> {
            type Item = (A::Item, B::Item);
            through_producer!(A, B);
        }

        impl<A, B> IndexedParallelIterator for $name<A, B>
        where
            A: IndexedParallelIterator,
            B: IndexedParallelIterator,
        {
            driven_by_bridge!();

            fn len(&self) -> usize {
                self.a.len().min(self.b.len())
            }

            fn with_producer<CB: ProducerCallback<Self::Item>>(self, callback: CB) -> CB::Output {
                with_wrapped_pair(self.a, self.b, Zipping, callback)
            }
        }
    };
}

zip_adapter! {
    /// The iterator of [`IndexedParallelIterator::zip`].
    Zip
}

zip_adapter! {
    /// The iterator of [`IndexedParallelIterator::zip_eq`].
    ZipEq
}

struct Zipping;

impl<A, B> WrapPair<A, B> for Zipping {
    type Out = (A, B);

    fn wrap<P, Q>(self, a: P, b: Q) -> impl Producer<Item = (A, B)>
    where
        P: Producer<Item = A>,
        Q: Producer<Item = B>,
    {
        ZipProducer { a, b }
    }
}

struct ZipProducer<P, Q> {
    a: P,
    b: Q,
}

impl<P: Producer, Q: Producer> Producer for ZipProducer<P, Q> {
    type Item = (P::Item, Q::Item);
    type IntoIter = iter::Zip<P::IntoIter, Q::IntoIter>;
    splits_like!(a: P, b: Q);

    fn into_iter(self) -> Self::IntoIter {
        iter::zip(self.a.into_iter(), self.b.into_iter())
    }

    #[inline]
    fn split_at(self, index: usize) -> (Self, Self) {
        let (a, b) = (self.a.split_at(index), self.b.split_at(index));
        (Self { a: a.0, b: b.0 }, Self { a: a.1, b: b.1 })
    }
}

adapter! {
    /// The iterator of [`IndexedParallelIterator::enumerate`].
    Enumerate<I> { base: I }
}

impl<I: IndexedParallelIterator> ParallelIterator for Enumerate<I> {
    type Item = (usize, I::Item);
    through_producer!(I);
}

impl<I: IndexedParallelIterator> IndexedParallelIterator for Enumerate<I> {
    driven_by_bridge!();

    fn len(&self) -> usize {
        self.base.len()
    }

    fn with_producer<CB: ProducerCallback<Self::Item>>(self, callback: CB) -> CB::Output {
        let indices = Indices(0..self.len());
        with_wrapped(self.base, indices, callback)
    }
}

struct Indices(Range<usize>);

impl<T> Wrap<T> for Indices {
    type Out = (usize, T);

    fn wrap<P: Producer<Item = T>>(self, base: P) -> impl Producer<Item = (usize, T)> {
        ZipProducer { a: self, b: base }
    }
}

impl Producer for Indices {
    type Item = usize;
    type IntoIter = Range<usize>;

    #[inline]
    fn into_iter(self) -> Range<usize> {
        self.0
    }

    #[inline]
    fn split_at(self, index: usize) -> (Self, Self) {
        let middle = self.0.start + index;
        (Self(self.0.start..middle), Self(middle..self.0.end))
    }
}
