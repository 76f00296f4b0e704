//! Adapters that turn each run of a fixed number of items into one.

use super::select::Stride;
use crate::iter::engine::{
    Init, Seed, With, Wrap, adapter, driven_by_bridge, through_producer, with_wrapped,
};
use crate::iter::plumbing::{Producer, ProducerCallback};
use crate::iter::{IndexedParallelIterator, ParallelIterator};

/// Implements both iterator traits for an adapter from its [`Gather`].
macro_rules! chunked {
    (
        impl[$($params:tt)+] $adapter:ty => $item:ty where [$($bounds:tt)*]
        |$this:ident| $gather:expr
    ) => {
        impl<$($params)+> ParallelIterator for $adapter
        where
            I: IndexedParallelIterator,
            $($bounds)*
        {
            type Item = $item;
            through_producer!(I);
        }

        impl<$($params)+> IndexedParallelIterator for $adapter
        where
            I: IndexedParallelIterator,
            $($bounds)*
        {
            driven_by_bridge!();

            fn len(&self) -> usize {
                self.base.len().div_ceil(self.chunk_size)
            }

            fn with_producer<CB: ProducerCallback<Self::Item>>(self, callback: CB) -> CB::Output {
                let $this = self;
                let stride = Stride { len: $this.base.len(), step: $this.chunk_size };
                with_wrapped($this.base, Chunking(stride, $gather), callback)
            }
        }
    };
}

adapter! {
    /// The iterator of [`IndexedParallelIterator::chunks`].
    Chunks<I> { base: I, chunk_size: usize }
}

chunked! {
    impl[I] Chunks<I> => Vec<I::Item> where []
    |this| IntoVec
}

adapter! {
    /// The iterator of [`IndexedParallelIterator::fold_chunks`].
    FoldChunks<I, ID, F> { base: I, chunk_size: usize; identity: ID, op: F }
}

chunked! {
    impl[I, ID, U, F] FoldChunks<I, ID, F> => U
    where [ID: Fn() -> U + Send + Sync, F: Fn(U, I::Item) -> U + Send + Sync, U: Send]
    |this| (Init(&this.identity), &this.op)
}

adapter! {
    /// The iterator of [`IndexedParallelIterator::fold_chunks_with`].
    FoldChunksWith<I, U, F> { base: I, chunk_size: usize, init: U; op: F }
}

chunked! {
    impl[I, U, F] FoldChunksWith<I, U, F> => U
    where [U: Send + Clone, F: Fn(U, I::Item) -> U + Send + Sync]
    |this| (With(this.init), &this.op)
}

/// Makes one value of a chunk's items.
trait Gather<T>: Clone + Send {
    type Out;

    fn gather(&self, items: impl Iterator<Item = T>) -> Self::Out;
}

#[derive(Clone)]
struct IntoVec;

impl<T> Gather<T> for IntoVec {
    type Out = Vec<T>;

    fn gather(&self, items: impl Iterator<Item = T>) -> Vec<T> {
        items.collect()
    }
}

impl<T, D: Seed, F: Fn(D::State, T) -> D::State + Sync> Gather<T> for (D, &F) {
    type Out = D::State;

    fn gather(&self, items: impl Iterator<Item = T>) -> D::State {
        items.fold(self.0.clone().grow(), self.1)
    }
}

struct Chunking<G>(Stride, G);

impl<T, G: Gather<T>> Wrap<T> for Chunking<G> {
    type Out = G::Out;

    fn wrap<P: Producer<Item = T>>(self, base: P) -> impl Producer<Item = G::Out> {
        ChunkProducer { base, stride: self.0, gather: self.1 }
    }
}

struct ChunkProducer<P, G> {
    base: P,
    stride: Stride,
    gather: G,
}

impl<P: Producer, G: Gather<P::Item>> Producer for ChunkProducer<P, G> {
    type Item = G::Out;
    type IntoIter = ChunkIter<P, G>;
    const HAS_STATE: bool = P::HAS_STATE;

    fn into_iter(self) -> Self::IntoIter {
        ChunkIter { rest: Some(self.base), stride: self.stride, gather: self.gather }
    }

    fn min_len(&self) -> usize {
        self.stride.min_len(&self.base)
    }

    fn max_len(&self) -> usize {
        self.stride.max_len(&self.base)
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        let Self { base, stride, gather } = self;
        let (left, right) = stride.split_at(index);
        let (front, back) = base.split_at(left.len);
        let front = Self { base: front, stride: left, gather: gather.clone() };
        (front, Self { base: back, stride: right, gather })
    }
}

/// Splits each chunk off the producer, so that a chunk is a plain loop of known length.
struct ChunkIter<P, G> {
    rest: Option<P>,
    stride: Stride,
    gather: G,
}

impl<P: Producer, G: Gather<P::Item>> Iterator for ChunkIter<P, G> {
    type Item = G::Out;

    fn next(&mut self) -> Option<G::Out> {
        let rest = self.rest.take().filter(|_| self.stride.len > 0)?;
        let (first, others) = self.stride.split_at(1);
        let (chunk, rest) = rest.split_at(first.len);
        (self.rest, self.stride) = (Some(rest), others);
        Some(self.gather.gather(chunk.into_iter()))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.stride.len.div_ceil(self.stride.step);
        (len, Some(len))
    }
}

impl<P: Producer, G: Gather<P::Item>> DoubleEndedIterator for ChunkIter<P, G> {
    fn next_back(&mut self) -> Option<G::Out> {
        let (others, _) = self.stride.split_at(self.len().checked_sub(1)?);
        let (rest, chunk) = self.rest.take()?.split_at(others.len);
        (self.rest, self.stride) = (Some(rest), others);
        Some(self.gather.gather(chunk.into_iter()))
    }
}

impl<P: Producer, G: Gather<P::Item>> ExactSizeIterator for ChunkIter<P, G> {}
