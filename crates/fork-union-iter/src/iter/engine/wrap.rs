//! The producer callbacks that all indexed adapters share.

use crate::iter::IndexedParallelIterator;
use crate::iter::plumbing::{Folder, Producer, ProducerCallback};

/// Builds an adapter's producer from that of its base.
pub(crate) trait Wrap<In> {
    type Out;

    fn wrap<P: Producer<Item = In>>(self, base: P) -> impl Producer<Item = Self::Out>;
}

/// Builds an adapter's producer from those of its two bases.
pub(crate) trait WrapPair<A, B> {
    type Out;

    fn wrap<P, Q>(self, a: P, b: Q) -> impl Producer<Item = Self::Out>
    where
        P: Producer<Item = A>,
        Q: Producer<Item = B>;
}

/// Calls `callback` with the wrapped producer of `base`.
#[inline]
pub(crate) fn with_wrapped<I, W, CB>(base: I, wrap: W, callback: CB) -> CB::Output
where
    I: IndexedParallelIterator,
    W: Wrap<I::Item>,
    CB: ProducerCallback<W::Out>,
{
    base.with_producer(AwaitBase { wrap, callback })
}

/// Calls `callback` with the wrapped producers of `a` and `b`.
#[inline]
pub(crate) fn with_wrapped_pair<A, B, W, CB>(a: A, b: B, wrap: W, callback: CB) -> CB::Output
where
    A: IndexedParallelIterator,
    B: IndexedParallelIterator,
    W: WrapPair<A::Item, B::Item>,
    CB: ProducerCallback<W::Out>,
{
    a.with_producer(AwaitFirst { b, wrap, callback })
}

/// Feeds all of `iter` to `folder` on this thread.
#[inline]
pub(crate) fn fold_producer<I: IndexedParallelIterator, F: Folder<I::Item>>(
    iter: I,
    folder: F,
) -> F {
    iter.with_producer(FoldWhole(folder))
}

struct AwaitBase<W, CB> {
    wrap: W,
    callback: CB,
}

impl<T, W: Wrap<T>, CB: ProducerCallback<W::Out>> ProducerCallback<T> for AwaitBase<W, CB> {
    type Output = CB::Output;

    #[inline]
    fn callback<P: Producer<Item = T>>(self, base: P) -> CB::Output {
        self.callback.callback(self.wrap.wrap(base))
    }
}

struct AwaitFirst<B, W, CB> {
    b: B,
    wrap: W,
    callback: CB,
}

impl<T, B, W, CB> ProducerCallback<T> for AwaitFirst<B, W, CB>
where
    B: IndexedParallelIterator,
    W: WrapPair<T, B::Item>,
    CB: ProducerCallback<W::Out>,
{
    type Output = CB::Output;

    #[inline]
    fn callback<P: Producer<Item = T>>(self, a: P) -> CB::Output {
        self.b.with_producer(AwaitSecond { a, wrap: self.wrap, callback: self.callback })
    }
}

struct AwaitSecond<P, W, CB> {
    a: P,
    wrap: W,
    callback: CB,
}

impl<T, P, W, CB> ProducerCallback<T> for AwaitSecond<P, W, CB>
where
    P: Producer,
    W: WrapPair<P::Item, T>,
    CB: ProducerCallback<W::Out>,
{
    type Output = CB::Output;

    #[inline]
    fn callback<Q: Producer<Item = T>>(self, b: Q) -> CB::Output {
        self.callback.callback(self.wrap.wrap(self.a, b))
    }
}

struct FoldWhole<F>(F);

impl<T, F: Folder<T>> ProducerCallback<T> for FoldWhole<F> {
    type Output = F;

    #[inline]
    fn callback<P: Producer<Item = T>>(self, producer: P) -> F {
        producer.fold_with(self.0)
    }
}
