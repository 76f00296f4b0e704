//! Adapters that limit how finely a source is split.

use crate::iter::engine::{Wrap, adapter, driven_by_bridge, with_wrapped};
use crate::iter::plumbing::{Folder, Producer, ProducerCallback, UnindexedConsumer, bridge};
use crate::iter::{IndexedParallelIterator, ParallelIterator};

/// These never fold inline under `flat_map`, which would merge their pieces.
macro_rules! grain_adapter {
    ($name:ident, |$this:ident| $grain:expr) => {
        impl<I: IndexedParallelIterator> ParallelIterator for $name<I> {
            type Item = I::Item;
            const HAS_LEN: bool = true;

            fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, consumer: C) -> C::Result {
                bridge(self, consumer)
            }

            fn opt_len(&self) -> Option<usize> {
                Some(self.len())
            }
        }

        impl<I: IndexedParallelIterator> IndexedParallelIterator for $name<I> {
            driven_by_bridge!();

            fn len(&self) -> usize {
                self.base.len()
            }

            fn with_producer<CB: ProducerCallback<I::Item>>(self, callback: CB) -> CB::Output {
                let $this = self;
                with_wrapped($this.base, $grain, callback)
            }
        }
    };
}

adapter! {
    /// The iterator of [`IndexedParallelIterator::with_min_len`].
    MinLen<I> { base: I, min: usize }
}

grain_adapter!(MinLen, |this| Grain { min: this.min, max: usize::MAX });

adapter! {
    /// The iterator of [`IndexedParallelIterator::with_max_len`].
    MaxLen<I> { base: I, max: usize }
}

grain_adapter!(MaxLen, |this| Grain { min: 1, max: this.max });

#[derive(Clone, Copy)]
struct Grain {
    min: usize,
    max: usize,
}

impl<T> Wrap<T> for Grain {
    type Out = T;

    fn wrap<P: Producer<Item = T>>(self, base: P) -> impl Producer<Item = T> {
        GrainProducer { base, grain: self }
    }
}

struct GrainProducer<P> {
    base: P,
    grain: Grain,
}

impl<P: Producer> Producer for GrainProducer<P> {
    type Item = P::Item;
    type IntoIter = P::IntoIter;
    const HAS_STATE: bool = P::HAS_STATE;

    fn into_iter(self) -> P::IntoIter {
        self.base.into_iter()
    }

    fn min_len(&self) -> usize {
        self.grain.min.max(self.base.min_len())
    }

    fn max_len(&self) -> usize {
        self.grain.max.min(self.base.max_len())
    }

    #[inline]
    fn split_at(self, index: usize) -> (Self, Self) {
        let (front, back) = self.base.split_at(index);
        (Self { base: front, grain: self.grain }, Self { base: back, grain: self.grain })
    }

    fn fold_with<F: Folder<P::Item>>(self, folder: F) -> F {
        self.base.fold_with(folder)
    }
}
