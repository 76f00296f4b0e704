//! Adapters that drop some of their items.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::until::keep_if;
use crate::iter::engine::{LenBound, Stage, Yield, adapter, through_stage};
use crate::iter::plumbing::{Folder, UnindexedConsumer};
use crate::iter::{IndexedParallelIterator, ParallelIterator};

adapter! {
    /// The iterator of [`ParallelIterator::filter`].
    Filter<I, P> { base: I; predicate: P }
}

impl<I: ParallelIterator, P: Fn(&I::Item) -> bool + Sync + Send> ParallelIterator for Filter<I, P> {
    type Item = I::Item;
    through_stage!(AtMostOne, |this| Filtering(this.predicate));
}

struct Filtering<P>(P);

impl<T, P: Fn(&T) -> bool + Sync> Stage<T> for Filtering<P> {
    type Out = T;
    const WITHHOLDS: bool = true;

    #[inline]
    fn feed<F: Folder<T>>(&self, (): (), items: impl Iterator<Item = T>, next: F) -> ((), F) {
        if const { F::TAKES_GAPS } {
            ((), next.consume_some(items.map(keep_if(&self.0))))
        } else {
            ((), next.consume_iter(items.filter(&self.0)))
        }
    }
}

adapter! {
    /// The iterator of [`ParallelIterator::filter_map`].
    FilterMap<I, P> { base: I; op: P }
}

impl<I, P, R> ParallelIterator for FilterMap<I, P>
where
    I: ParallelIterator,
    P: Fn(I::Item) -> Option<R> + Sync + Send,
    R: Send,
{
    type Item = R;
    through_stage!(AtMostOne, |this| FilterMapping(this.op));
}

struct FilterMapping<P>(P);

impl<In, Out, P: Fn(In) -> Option<Out> + Sync> Stage<In> for FilterMapping<P> {
    type Out = Out;
    const WITHHOLDS: bool = true;

    #[inline]
    fn feed<F: Folder<Out>>(&self, (): (), items: impl Iterator<Item = In>, next: F) -> ((), F) {
        if const { F::TAKES_GAPS } {
            ((), next.consume_some(items.map(&self.0)))
        } else {
            ((), next.consume_iter(items.filter_map(&self.0)))
        }
    }
}

adapter! {
    /// The iterator of [`IndexedParallelIterator::positions`].
    Positions<I, P> { base: I; predicate: P }
}

impl<I, P> ParallelIterator for Positions<I, P>
where
    I: IndexedParallelIterator,
    P: Fn(I::Item) -> bool + Sync + Send,
{
    type Item = usize;

    fn drive_unindexed<C: UnindexedConsumer<usize>>(self, consumer: C) -> C::Result {
        self.base.enumerate().filter_map(index_if(self.predicate)).drive_unindexed(consumer)
    }

    fn len_bound(&self) -> Option<LenBound> {
        Yield::AtMostOne.bound(self.base.len_bound())
    }
}

/// Turns an enumerated item into its index if it passes `predicate`.
pub(in crate::iter) fn index_if<T>(
    predicate: impl Fn(T) -> bool,
) -> impl Fn((usize, T)) -> Option<usize> {
    move |(index, item)| predicate(item).then_some(index)
}

adapter! {
    /// The iterator of [`ParallelIterator::skip_any`].
    SkipAny<I> { base: I, count: usize }
}

impl<I: ParallelIterator> ParallelIterator for SkipAny<I> {
    type Item = I::Item;
    through_stage!(AtMostOne, |this| Filtering(after_count(this.count)));
}

fn after_count<T>(count: usize) -> impl Fn(&T) -> bool {
    let to_skip = AtomicUsize::new(count);
    // Relaxed: the counter guards no other memory.
    move |_| to_skip.try_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err()
}

adapter! {
    /// The iterator of [`ParallelIterator::skip_any_while`].
    SkipAnyWhile<I, P> { base: I; predicate: P }
}

impl<I, P> ParallelIterator for SkipAnyWhile<I, P>
where
    I: ParallelIterator,
    P: Fn(&I::Item) -> bool + Sync + Send,
{
    type Item = I::Item;
    through_stage!(AtMostOne, |this| Filtering(after_refusal(this.predicate)));
}

fn after_refusal<T>(skips: impl Fn(&T) -> bool) -> impl Fn(&T) -> bool {
    let refused = AtomicBool::new(false);
    // Relaxed: the flag guards no other memory.
    move |item| {
        refused.load(Relaxed) || {
            let passes = !skips(item);
            if passes {
                refused.store(true, Relaxed);
            }
            passes
        }
    }
}
