//! Sinks that stop once they have a match. `probe` turns a matching item into `Some`.

use std::cmp::Ordering;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::rank::{Best, Ranks};
use super::reduce::{by_key, earliest_min, join_options, keep};
use crate::iter::ParallelIterator;
use crate::iter::engine::{Sink, SinkConsumer, run};
use crate::iter::fallible::Try;
use crate::iter::plumbing::End;

pub(crate) fn find_any<I: ParallelIterator, R: Send>(
    iter: I,
    probe: impl Fn(I::Item) -> Option<R> + Sync,
) -> Option<R> {
    run(iter, FindAny { probe, found: AtomicBool::new(false) })
}

struct FindAny<F> {
    probe: F,
    /// `Relaxed`: the match itself travels in its piece's result.
    found: AtomicBool,
}

impl<T, R: Send, F: Fn(T) -> Option<R> + Sync> Sink<T> for FindAny<F> {
    type Place = ();
    type State = Option<R>;
    type Output = Option<R>;
    const HAS_STATE: bool = false;
    const CAN_STOP: bool = true;

    fn start(&self, (): ()) -> Option<R> {
        None
    }

    fn push(&self, found: Option<R>, item: T) -> Option<R> {
        found.or_else(|| (self.probe)(item).inspect(|_| self.found.store(true, Relaxed)))
    }

    fn finish(&self, found: Option<R>) -> Option<R> {
        found
    }

    fn merge(&self, left: Option<R>, right: Option<R>) -> Option<R> {
        join_options(left, right, keep)
    }

    fn skips(&self, (): &()) -> bool {
        self.found.load(Relaxed)
    }

    fn full(&self, found: &Option<R>) -> bool {
        found.is_some() || self.found.load(Relaxed)
    }
}

pub(crate) fn find_first<I: ParallelIterator, R: Send>(
    iter: I,
    probe: impl Fn(I::Item) -> Option<R> + Sync,
) -> Option<R> {
    let sink = &FindEnd::<_, false> { probe, best: Best::none() };
    iter.drive_unindexed(SinkConsumer { sink, place: Ranks::all() }).map(|(_, found)| found)
}

pub(crate) fn find_last<I: ParallelIterator, R: Send>(
    iter: I,
    probe: impl Fn(I::Item) -> Option<R> + Sync,
) -> Option<R> {
    let sink = &FindEnd::<_, true> { probe, best: Best::none() };
    iter.drive_unindexed(SinkConsumer { sink, place: Ranks::all() }).map(|(_, found)| found)
}

/// Looks for the match nearest the front, or the back if `LAST`.
struct FindEnd<F, const LAST: bool> {
    probe: F,
    best: Best,
}

impl<F, const LAST: bool> FindEnd<F, LAST> {
    /// A piece's distance from the wanted end.
    fn distance(ranks: &Ranks) -> u128 {
        if LAST { !ranks.start() } else { ranks.start() }
    }
}

impl<T, R: Send, F: Fn(T) -> Option<R> + Sync, const LAST: bool> Sink<T> for FindEnd<F, LAST> {
    type Place = Ranks;
    type State = (u128, Option<R>);
    type Output = Option<(u128, R)>;
    const SEEKS: Option<End> = Some(if LAST { End::Back } else { End::Front });
    const HAS_STATE: bool = false;
    const CAN_STOP: bool = true;

    fn start(&self, ranks: Ranks) -> Self::State {
        (Self::distance(&ranks), None)
    }

    fn push(&self, (distance, found): Self::State, item: T) -> Self::State {
        if found.is_some() && !LAST {
            return (distance, found);
        }
        let Some(latest) = (self.probe)(item) else { return (distance, found) };
        if found.is_none() {
            self.best.record(distance);
        }
        drop(found);
        (distance, Some(latest))
    }

    fn finish(&self, (distance, found): Self::State) -> Self::Output {
        Some((distance, found?))
    }

    fn merge(&self, left: Self::Output, right: Self::Output) -> Self::Output {
        let (nearer, farther) = if LAST { (right, left) } else { (left, right) };
        join_options(nearer, farther, earliest_min(by_key))
    }

    fn skips(&self, ranks: &Ranks) -> bool {
        self.best.beats(Self::distance(ranks))
    }

    fn full(&self, (distance, found): &Self::State) -> bool {
        (!LAST && found.is_some()) || self.best.beats(*distance)
    }
}

pub(crate) fn any_failure<I: ParallelIterator<Item: Try<Output = ()>>>(outcomes: I) -> I::Item {
    find_any(outcomes, failure).unwrap_or_else(|| Try::from_output(()))
}

fn failure<R: Try>(outcome: R) -> Option<R> {
    outcome.branch().break_value().map(R::from_residual)
}

/// A probe that matches the items for which `predicate` returns `ANSWER`.
pub(crate) fn answering<T, const ANSWER: bool>(
    predicate: impl Fn(T) -> bool,
) -> impl Fn(T) -> Option<()> {
    move |item| (predicate(item) == ANSWER).then_some(())
}

pub(crate) fn differ<A: PartialEq<B>, B>((a, b): (A, B)) -> bool {
    !a.eq(&b)
}

pub(crate) fn order_if_unequal<T: Ord>((a, b): (T, T)) -> Option<Ordering> {
    Some(a.cmp(&b)).filter(|order| order.is_ne())
}

pub(crate) fn partial_order_if_unequal<A: PartialOrd<B>, B>(
    (a, b): (A, B),
) -> Option<Option<Ordering>> {
    Some(a.partial_cmp(&b)).filter(|&order| order != Some(Ordering::Equal))
}
