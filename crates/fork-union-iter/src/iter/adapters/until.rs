//! Adapters that stop every thread once any of them meets a condition.
//!
//! All atomics here are `Relaxed`: they guard no other memory, and a thread that sees a stop late
//! only passes on a few more items.

use std::iter;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::iter::ParallelIterator;
use crate::iter::engine::{Stage, adapter, through_stage};
use crate::iter::plumbing::Folder;

adapter! {
    /// The iterator of [`ParallelIterator::while_some`].
    WhileSome<I> { base: I }
}

impl<I: ParallelIterator<Item = Option<T>>, T: Send> ParallelIterator for WhileSome<I> {
    type Item = T;
    through_stage!(AtMostOne, |this| MappingWhile::new(std::convert::identity::<Option<T>>));
}

adapter! {
    /// The iterator of [`ParallelIterator::take_any_while`].
    TakeAnyWhile<I, P> { base: I; predicate: P }
}

impl<I, P> ParallelIterator for TakeAnyWhile<I, P>
where
    I: ParallelIterator,
    P: Fn(&I::Item) -> bool + Sync + Send,
{
    type Item = I::Item;
    through_stage!(AtMostOne, |this| MappingWhile::new(keep_if(this.predicate)));
}

pub(in crate::iter) fn keep_if<T>(predicate: impl Fn(&T) -> bool) -> impl Fn(T) -> Option<T> {
    move |item| predicate(&item).then_some(item)
}

/// Like `map(op).while_some()`, but `None` is a failure, so a collection may plan for every item.
pub(in crate::iter) struct UntilFailure<I, F> {
    pub(in crate::iter) base: I,
    pub(in crate::iter) op: F,
}

impl<I, F, T> ParallelIterator for UntilFailure<I, F>
where
    I: ParallelIterator,
    F: Fn(I::Item) -> Option<T> + Sync + Send,
    T: Send,
{
    type Item = T;
    through_stage!(OneUnlessFailing, |this| MappingWhile::new(this.op));
}

struct MappingWhile<F> {
    op: F,
    stopped: AtomicBool,
}

impl<F> MappingWhile<F> {
    fn new(op: F) -> Self {
        Self { op, stopped: AtomicBool::new(false) }
    }
}

impl<In, Out, F: Fn(In) -> Option<Out> + Sync> Stage<In> for MappingWhile<F> {
    type Out = Out;
    const CAN_STOP: bool = true;

    fn feed<G: Folder<Out>>(&self, (): (), items: impl Iterator<Item = In>, next: G) -> ((), G) {
        // Storing takes no time, so the look after one item also serves as that before the next.
        let passed = until(items, || !G::STORES && self.stopped.load(Relaxed)).map_while(|item| {
            let out = (self.op)(item);
            if out.is_none() {
                self.stopped.store(true, Relaxed);
            }
            out.filter(|_| !self.stopped.load(Relaxed))
        });
        ((), next.consume_iter(passed))
    }

    fn full(&self) -> bool {
        self.stopped.load(Relaxed)
    }
}

adapter! {
    /// The iterator of [`ParallelIterator::take_any`].
    TakeAny<I> { base: I, count: usize }
}

impl<I: ParallelIterator> ParallelIterator for TakeAny<I> {
    type Item = I::Item;
    through_stage!(AtMostOne, |this| Quota(AtomicUsize::new(this.count)));
}

/// How many more items may pass.
struct Quota(AtomicUsize);

impl<T> Stage<T> for Quota {
    type Out = T;
    const CAN_STOP: bool = true;

    fn feed<G: Folder<T>>(&self, (): (), items: impl Iterator<Item = T>, next: G) -> ((), G) {
        let claim = |_: &T| self.0.try_update(Relaxed, Relaxed, |n| n.checked_sub(1)).is_ok();
        ((), next.consume_iter(until(items, || Stage::<T>::full(self)).take_while(claim)))
    }

    fn full(&self) -> bool {
        self.0.load(Relaxed) == 0
    }
}

/// Ends `items` once `stopped` holds, asking before each item is computed.
pub(crate) fn until<I: Iterator>(
    mut items: I,
    stopped: impl Fn() -> bool,
) -> impl Iterator<Item = I::Item> {
    iter::from_fn(move || if stopped() { None } else { items.next() })
}
