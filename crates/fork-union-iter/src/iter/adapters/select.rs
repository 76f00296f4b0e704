//! Adapters that pick or reorder items by index alone.

use std::iter;

use crate::iter::engine::{
    SinkConsumer, Wrap, adapter, driven_by_bridge, splits_like, through_producer, with_wrapped,
};
use crate::iter::plumbing::{Producer, ProducerCallback, bridge_producer_consumer};
use crate::iter::terminals::{ForEach, keep};
use crate::iter::{IndexedParallelIterator, ParallelIterator};

/// Implements both iterator traits from the adapter's length and its [`Wrap`].
macro_rules! selection {
    ($name:ident, |$this:ident| len: $len:expr, wrap: $wrap:expr) => {
        impl<I: IndexedParallelIterator> ParallelIterator for $name<I> {
            type Item = I::Item;
            through_producer!(I);
        }

        impl<I: IndexedParallelIterator> IndexedParallelIterator for $name<I> {
            driven_by_bridge!();

            fn len(&self) -> usize {
                let $this = self;
                $len
            }

            fn with_producer<CB: ProducerCallback<I::Item>>(self, callback: CB) -> CB::Output {
                let $this = self;
                let wrap = $wrap;
                with_wrapped($this.base, wrap, callback)
            }
        }
    };
}

adapter! {
    /// The iterator of [`IndexedParallelIterator::take`].
    Take<I> { base: I, count: usize }
}

selection!(Take, |this| len: this.base.len().min(this.count), wrap: Before(this.len()));

struct Before(usize);

impl<T> Wrap<T> for Before {
    type Out = T;

    fn wrap<P: Producer<Item = T>>(self, base: P) -> impl Producer<Item = T> {
        let (kept, rest) = base.split_at(self.0);
        keep(kept, rest)
    }
}

adapter! {
    /// The iterator of [`IndexedParallelIterator::skip`].
    Skip<I> { base: I, count: usize }
}

selection! {
    Skip, |this|
    len: this.base.len().saturating_sub(this.count),
    wrap: After(this.base.len().min(this.count))
}

struct After(usize);

impl<T> Wrap<T> for After {
    type Out = T;

    fn wrap<P: Producer<Item = T>>(self, base: P) -> impl Producer<Item = T> {
        let (skipped, kept) = base.split_at(self.0);
        // Earlier closures still see the skipped items, as they do in a sequential chain.
        let discard = SinkConsumer { sink: &ForEach(drop::<T>), place: () };
        bridge_producer_consumer(self.0, skipped, discard);
        kept
    }
}

adapter! {
    /// The iterator of [`IndexedParallelIterator::rev`].
    Rev<I> { base: I }
}

selection!(Rev, |this| len: this.base.len(), wrap: Reversing(this.len()));

struct Reversing(usize);

impl<T> Wrap<T> for Reversing {
    type Out = T;

    fn wrap<P: Producer<Item = T>>(self, base: P) -> impl Producer<Item = T> {
        RevProducer { base, len: self.0 }
    }
}

struct RevProducer<P> {
    base: P,
    len: usize,
}

impl<P: Producer> Producer for RevProducer<P> {
    type Item = P::Item;
    type IntoIter = iter::Rev<P::IntoIter>;
    splits_like!(base: P);

    fn into_iter(self) -> Self::IntoIter {
        self.base.into_iter().rev()
    }

    #[inline]
    fn split_at(self, index: usize) -> (Self, Self) {
        let rest = self.len - index;
        let (front, back) = self.base.split_at(rest);
        (Self { base: back, len: index }, Self { base: front, len: rest })
    }
}

adapter! {
    /// The iterator of [`IndexedParallelIterator::step_by`].
    StepBy<I> { base: I, step: usize }
}

selection! {
    StepBy, |this|
    len: this.base.len().div_ceil(this.step),
    wrap: Stride { len: this.base.len(), step: this.step }
}

/// `len` items of a base, of which every `step` count as one.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub(super) len: usize,
    pub(super) step: usize,
}

impl Stride {
    /// Cuts after `index` steps. The first part's `len` is where the base must be cut.
    #[inline]
    pub(super) fn split_at(self, index: usize) -> (Self, Self) {
        let front = index.saturating_mul(self.step).min(self.len);
        (Self { len: front, ..self }, Self { len: self.len - front, ..self })
    }

    pub(super) fn min_len(self, base: &impl Producer) -> usize {
        base.min_len().div_ceil(self.step)
    }

    pub(super) fn max_len(self, base: &impl Producer) -> usize {
        match base.max_len() {
            usize::MAX => usize::MAX,
            max => (max / self.step).max(1),
        }
    }
}

impl<T> Wrap<T> for Stride {
    type Out = T;

    fn wrap<P: Producer<Item = T>>(self, base: P) -> impl Producer<Item = T> {
        StepProducer { base, stride: self }
    }
}

struct StepProducer<P> {
    base: P,
    stride: Stride,
}

impl<P: Producer> Producer for StepProducer<P> {
    type Item = P::Item;
    type IntoIter = iter::StepBy<P::IntoIter>;
    const HAS_STATE: bool = P::HAS_STATE;

    fn into_iter(self) -> Self::IntoIter {
        self.base.into_iter().step_by(self.stride.step)
    }

    fn min_len(&self) -> usize {
        self.stride.min_len(&self.base)
    }

    fn max_len(&self) -> usize {
        self.stride.max_len(&self.base)
    }

    #[inline]
    fn split_at(self, index: usize) -> (Self, Self) {
        let (left, right) = self.stride.split_at(index);
        let (front, back) = self.base.split_at(left.len);
        (Self { base: front, stride: left }, Self { base: back, stride: right })
    }
}
