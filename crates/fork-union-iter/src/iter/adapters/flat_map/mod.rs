//! Adapters that turn each item into any number of others.

mod nest;
mod singly;
mod watch;

use std::convert::identity;

use crate::iter::engine::{Stage, adapter, through_stage};
use crate::iter::plumbing::{Folder, UnindexedConsumer};
use crate::iter::{IntoParallelIterator, ParallelIterator};
use nest::NestConsumer;

adapter! {
    /// The iterator of [`ParallelIterator::flat_map_iter`].
    FlatMapIter<I, F> { base: I; op: F }
}

impl<I, F, SI> ParallelIterator for FlatMapIter<I, F>
where
    I: ParallelIterator,
    F: Fn(I::Item) -> SI + Sync + Send,
    SI: IntoIterator<Item: Send>,
{
    type Item = SI::Item;
    through_stage!(Any, |this| FlatMapping(this.op));
}

adapter! {
    /// The iterator of [`ParallelIterator::flatten_iter`].
    FlattenIter<I> { base: I }
}

impl<I: ParallelIterator<Item: IntoIterator<Item: Send>>> ParallelIterator for FlattenIter<I> {
    type Item = <I::Item as IntoIterator>::Item;
    through_stage!(Any, |this| FlatMapping(identity::<I::Item>));
}

struct FlatMapping<F>(F);

impl<In, SI: IntoIterator, F: Fn(In) -> SI + Sync> Stage<In> for FlatMapping<F> {
    type Out = SI::Item;
    const WITHHOLDS: bool = true;

    fn feed<G: Folder<SI::Item>>(
        &self,
        (): (),
        items: impl Iterator<Item = In>,
        next: G,
    ) -> ((), G) {
        ((), next.consume_iter(items.flat_map(&self.0)))
    }
}

adapter! {
    /// The iterator of [`ParallelIterator::flat_map`].
    FlatMap<I, F> { base: I; op: F }
}

impl<I, F, PI> ParallelIterator for FlatMap<I, F>
where
    I: ParallelIterator,
    F: Fn(I::Item) -> PI + Sync + Send,
    PI: IntoParallelIterator,
{
    type Item = PI::Item;

    fn drive_unindexed<C: UnindexedConsumer<PI::Item>>(self, next: C) -> C::Result {
        self.base.drive_unindexed(NestConsumer { op: &self.op, next })
    }
}

adapter! {
    /// The iterator of [`ParallelIterator::flatten`].
    Flatten<I> { base: I }
}

impl<I: ParallelIterator<Item: IntoParallelIterator>> ParallelIterator for Flatten<I> {
    type Item = <I::Item as IntoParallelIterator>::Item;

    fn drive_unindexed<C: UnindexedConsumer<Self::Item>>(self, next: C) -> C::Result {
        self.base.drive_unindexed(NestConsumer { op: &identity::<I::Item>, next })
    }
}
