//! An adapter that stops all pieces once one of them panics.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use super::until::until;
use crate::iter::engine::{Seed, Stage, StageConsumer, Wrap, adapter, splits_like, with_wrapped};
use crate::iter::plumbing::{Consumer, Folder, Producer, ProducerCallback, UnindexedConsumer};
use crate::iter::{IndexedParallelIterator, ParallelIterator};

adapter! {
    /// The iterator of [`ParallelIterator::panic_fuse`].
    PanicFuse<I> { base: I }
}

impl<I: ParallelIterator> ParallelIterator for PanicFuse<I> {
    type Item = I::Item;

    fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, next: C) -> C::Result {
        let fuse = &Fuse::default();
        self.base.drive_unindexed(StageConsumer { stage: fuse, seed: fuse, next })
    }

    fn opt_len(&self) -> Option<usize> {
        self.base.opt_len()
    }
}

impl<I: IndexedParallelIterator> IndexedParallelIterator for PanicFuse<I> {
    fn len(&self) -> usize {
        self.base.len()
    }

    fn drive<C: Consumer<I::Item>>(self, next: C) -> C::Result {
        let fuse = &Fuse::default();
        self.base.drive(StageConsumer { stage: fuse, seed: fuse, next })
    }

    fn with_producer<CB: ProducerCallback<I::Item>>(self, callback: CB) -> CB::Output {
        with_wrapped(self.base, &Fuse::default(), callback)
    }
}

/// Set once a piece has panicked. `Relaxed` is enough: the panic itself travels through the pool.
#[derive(Default)]
struct Fuse(AtomicBool);

impl Fuse {
    #[inline]
    fn is_blown(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Lives as long as a piece runs, and blows the fuse if the piece unwinds.
struct Watch<'f> {
    fuse: &'f Fuse,
    /// A loop may run inside a destructor during some unrelated panic.
    began_unwinding: bool,
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        if thread::panicking() && !self.began_unwinding {
            self.fuse.0.store(true, Relaxed);
        }
    }
}

impl<'f> Seed for &'f Fuse {
    type State = Watch<'f>;
    const HAS_STATE: bool = false;

    fn grow(self) -> Watch<'f> {
        Watch { fuse: self, began_unwinding: thread::panicking() }
    }
}

impl<'f, T> Stage<T, Watch<'f>> for Fuse {
    type Out = T;
    const CAN_STOP: bool = true;

    fn feed<F: Folder<T>>(
        &self,
        watch: Watch<'f>,
        items: impl Iterator<Item = T>,
        next: F,
    ) -> (Watch<'f>, F) {
        let next = next.consume_iter(until(items, || self.is_blown()));
        (watch, next)
    }

    fn full(&self) -> bool {
        self.is_blown()
    }
}

impl<T> Wrap<T> for &Fuse {
    type Out = T;

    fn wrap<P: Producer<Item = T>>(self, base: P) -> impl Producer<Item = T> {
        FuseProducer { base, fuse: self }
    }
}

struct FuseProducer<'f, P> {
    base: P,
    fuse: &'f Fuse,
}

impl<'f, P: Producer> Producer for FuseProducer<'f, P> {
    type Item = P::Item;
    type IntoIter = FuseIter<'f, P::IntoIter>;
    splits_like!(base: P);

    fn into_iter(self) -> Self::IntoIter {
        FuseIter { watch: self.fuse.grow(), items: self.base.into_iter() }
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        let (front, back) = self.base.split_at(index);
        (Self { base: front, fuse: self.fuse }, Self { base: back, fuse: self.fuse })
    }
}

struct FuseIter<'f, I> {
    watch: Watch<'f>,
    items: I,
}

impl<I: Iterator> Iterator for FuseIter<'_, I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        if self.watch.fuse.is_blown() { None } else { self.items.next() }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for FuseIter<'_, I> {
    fn next_back(&mut self) -> Option<I::Item> {
        if self.watch.fuse.is_blown() { None } else { self.items.next_back() }
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for FuseIter<'_, I> {}
