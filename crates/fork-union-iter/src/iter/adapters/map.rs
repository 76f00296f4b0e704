//! Adapters that turn each item into exactly one other.

use std::iter;

use crate::iter::engine::{
    Init, Seed, Stage, StageConsumer, With, Wrap, adapter, through_stage, with_wrapped,
};
use crate::iter::plumbing::{Consumer, Folder, Producer, ProducerCallback};
use crate::iter::{IndexedParallelIterator, ParallelIterator};

/// Implements both iterator traits for an adapter that is a [`Mapping`] or a [`MappingWith`].
macro_rules! one_to_one {
    (
        impl[$($params:tt)+] $adapter:ty => $item:ty where [$($bounds:tt)+]
        |$this:ident| $stage:expr, $seed:expr
    ) => {
        impl<$($params)+> ParallelIterator for $adapter
        where
            I: ParallelIterator,
            $($bounds)+
        {
            type Item = $item;
            through_stage!(One, |$this| $stage, $seed);
        }

        impl<$($params)+> IndexedParallelIterator for $adapter
        where
            I: IndexedParallelIterator,
            $($bounds)+
        {
            fn len(&self) -> usize {
                self.base.len()
            }

            fn drive<C: Consumer<Self::Item>>(self, next: C) -> C::Result {
                let $this = self;
                $this.base.drive(StageConsumer { stage: &$stage, seed: $seed, next })
            }

            fn with_producer<CB: ProducerCallback<Self::Item>>(self, callback: CB) -> CB::Output {
                let $this = self;
                with_wrapped($this.base, (&$stage, $seed), callback)
            }
        }
    };
}

adapter! {
    /// The iterator of [`ParallelIterator::map`].
    Map<I, F> { base: I; op: F }
}

one_to_one! {
    impl[I, F, R] Map<I, F> => R where [F: Fn(I::Item) -> R + Sync + Send, R: Send]
    |this| Mapping(this.op), ()
}

adapter! {
    /// The iterator of [`ParallelIterator::map_with`].
    MapWith<I, T, F> { base: I, init: T; op: F }
}

one_to_one! {
    impl[I, T, F, R] MapWith<I, T, F> => R
    where [T: Send + Clone, F: Fn(&mut T, I::Item) -> R + Sync + Send, R: Send]
    |this| MappingWith(this.op), With(this.init)
}

adapter! {
    /// The iterator of [`ParallelIterator::map_init`].
    MapInit<I, INIT, F> { base: I; init: INIT, op: F }
}

one_to_one! {
    impl[I, INIT, T, F, R] MapInit<I, INIT, F> => R
    where [INIT: Fn() -> T + Sync + Send, F: Fn(&mut T, I::Item) -> R + Sync + Send, R: Send]
    |this| MappingWith(this.op), Init(&this.init)
}

adapter! {
    /// The iterator of [`ParallelIterator::cloned`].
    Cloned<I> { base: I }
}

one_to_one! {
    impl['a, T, I] Cloned<I> => T
    where [I: ParallelIterator<Item = &'a T>, T: 'a + Clone + Send + Sync]
    |this| Mapping(T::clone), ()
}

adapter! {
    /// The iterator of [`ParallelIterator::copied`].
    Copied<I> { base: I }
}

one_to_one! {
    impl['a, T, I] Copied<I> => T
    where [I: ParallelIterator<Item = &'a T>, T: 'a + Copy + Send + Sync]
    |this| Mapping(copy::<T>), ()
}

pub(in crate::iter) fn copy<T: Copy>(item: &T) -> T {
    *item
}

adapter! {
    /// The iterator of [`ParallelIterator::inspect`].
    Inspect<I, F> { base: I; op: F }
}

one_to_one! {
    impl[I, F] Inspect<I, F> => I::Item where [F: Fn(&I::Item) + Sync + Send]
    |this| Mapping(inspecting(this.op)), ()
}

fn inspecting<T>(op: impl Fn(&T)) -> impl Fn(T) -> T {
    updating(move |item| op(item))
}

adapter! {
    /// The iterator of [`ParallelIterator::update`].
    Update<I, F> { base: I; op: F }
}

one_to_one! {
    impl[I, F] Update<I, F> => I::Item where [F: Fn(&mut I::Item) + Sync + Send]
    |this| Mapping(updating(this.op)), ()
}

fn updating<T>(op: impl Fn(&mut T)) -> impl Fn(T) -> T {
    move |mut item| {
        op(&mut item);
        item
    }
}

struct Mapping<F>(F);

impl<In, Out, F: Fn(In) -> Out + Sync> Stage<In> for Mapping<F> {
    type Out = Out;
    const KEEPS_GAPS: bool = true;

    #[inline]
    fn feed<G: Folder<Out>>(&self, (): (), items: impl Iterator<Item = In>, next: G) -> ((), G) {
        ((), next.consume_iter(items.map(&self.0)))
    }

    #[inline]
    fn feed_some<G: Folder<Out>>(
        &self,
        (): (),
        candidates: impl Iterator<Item = Option<In>>,
        next: G,
    ) -> ((), G) {
        ((), next.consume_some(candidates.map(|candidate| candidate.map(&self.0))))
    }
}

impl<In, Out, F: Fn(In) -> Out + Sync> Wrap<In> for (&Mapping<F>, ()) {
    type Out = Out;

    fn wrap<P: Producer<Item = In>>(self, base: P) -> impl Producer<Item = Out> {
        let op = &self.0.0;
        MapProducer { base, seed: (), bind: move |()| op }
    }
}

struct MappingWith<F>(F);

impl<In, Out, T, F: Fn(&mut T, In) -> Out + Sync> Stage<In, T> for MappingWith<F> {
    type Out = Out;

    #[inline]
    fn feed<G: Folder<Out>>(
        &self,
        mut state: T,
        items: impl Iterator<Item = In>,
        next: G,
    ) -> (T, G) {
        let next = next.consume_iter(items.map(|item| (self.0)(&mut state, item)));
        (state, next)
    }
}

impl<In, Out, D: Seed, F: Fn(&mut D::State, In) -> Out + Sync> Wrap<In> for (&MappingWith<F>, D) {
    type Out = Out;

    fn wrap<P: Producer<Item = In>>(self, base: P) -> impl Producer<Item = Out> {
        let (MappingWith(op), seed) = self;
        MapProducer { base, seed, bind: move |mut state| move |item| op(&mut state, item) }
    }
}

/// `bind` turns a piece's state into a closure, so that the iterator can be std's own `Map`: `zip`
/// vectorizes only over std's adapters.
struct MapProducer<P, D, B> {
    base: P,
    seed: D,
    bind: B,
}

impl<P, D, B, F, Out> Producer for MapProducer<P, D, B>
where
    P: Producer,
    D: Seed,
    B: Fn(D::State) -> F + Copy + Send,
    F: FnMut(P::Item) -> Out,
{
    type Item = Out;
    type IntoIter = iter::Map<P::IntoIter, F>;
    const HAS_STATE: bool = P::HAS_STATE || D::HAS_STATE;

    fn into_iter(self) -> Self::IntoIter {
        self.base.into_iter().map((self.bind)(self.seed.grow()))
    }

    fn min_len(&self) -> usize {
        self.base.min_len()
    }

    fn max_len(&self) -> usize {
        self.base.max_len()
    }

    #[inline]
    fn split_at(self, index: usize) -> (Self, Self) {
        let Self { base, seed, bind } = self;
        let (front, back) = base.split_at(index);
        (Self { base: front, seed: seed.clone(), bind }, Self { base: back, seed, bind })
    }
}
