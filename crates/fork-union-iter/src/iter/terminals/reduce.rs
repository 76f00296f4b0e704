//! Sinks that combine all items into one value.

use std::cmp::Ordering;
use std::iter::{self, Product, Sum};
use std::marker::PhantomData;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fork_union_core::divide::Cuts;

use super::numbers::{cuts_of_sum, fold_groups};
use crate::iter::engine::{Sink, cuts_of_total};
use crate::iter::fallible::Try;

/// The part of a `Sink` impl that says that a piece's state is also its output.
macro_rules! accumulates {
    ($total:ty) => {
        type Place = ();
        type State = $total;
        type Output = $total;

        fn finish(&self, total: $total) -> $total {
            total
        }
    };
}

pub(crate) struct ForEach<F>(pub(crate) F);

impl<T, F: Fn(T) + Sync> Sink<T> for ForEach<F> {
    accumulates!(());
    const HAS_STATE: bool = false;

    fn start(&self, (): ()) {}

    fn push(&self, (): (), item: T) {
        (self.0)(item);
    }

    #[inline]
    fn feed(&self, (): (), items: impl Iterator<Item = T>) {
        items.for_each(&self.0);
    }

    fn merge(&self, (): (), (): ()) {}
}

pub(crate) struct Count;

impl<T> Sink<T> for Count {
    accumulates!(usize);
    const HAS_STATE: bool = false;

    fn start(&self, (): ()) -> usize {
        0
    }

    fn push(&self, count: usize, _item: T) -> usize {
        count + 1
    }

    #[inline]
    fn feed(&self, count: usize, items: impl Iterator<Item = T>) -> usize {
        count + items.count()
    }

    fn merge(&self, left: usize, right: usize) -> usize {
        left + right
    }
}

pub(crate) struct Reduce<ID, F> {
    pub(crate) identity: ID,
    pub(crate) op: F,
}

impl<T: Send, ID: Fn() -> T + Sync, F: Fn(T, T) -> T + Sync> Sink<T> for Reduce<ID, F> {
    accumulates!(T);
    const HAS_STATE: bool = true;

    fn cuts(&self) -> Cuts {
        cuts_of_total::<T>()
    }

    fn start(&self, (): ()) -> T {
        (self.identity)()
    }

    #[inline]
    fn feed(&self, total: T, items: impl Iterator<Item = T>) -> T {
        // Not in groups, as a sum is: the compiler vectorizes a plain fold of `max` or `min`.
        items.fold(total, &self.op)
    }

    fn push(&self, total: T, item: T) -> T {
        (self.op)(total, item)
    }

    fn merge(&self, left: T, right: T) -> T {
        (self.op)(left, right)
    }
}

/// `GROUPING_SHOWS` is false for an operation that is known to be exactly associative.
pub(crate) struct ReduceWith<F, const GROUPING_SHOWS: bool>(pub(crate) F);

impl<T: Send, F: Fn(T, T) -> T + Sync, const GROUPING_SHOWS: bool> Sink<T>
    for ReduceWith<F, GROUPING_SHOWS>
{
    accumulates!(Option<T>);
    const HAS_STATE: bool = GROUPING_SHOWS;

    fn cuts(&self) -> Cuts {
        if GROUPING_SHOWS { cuts_of_total::<T>() } else { Cuts::Invisible }
    }

    fn start(&self, (): ()) -> Option<T> {
        None
    }

    fn push(&self, total: Option<T>, item: T) -> Option<T> {
        self.merge(total, Some(item))
    }

    #[inline]
    fn feed(&self, total: Option<T>, mut items: impl Iterator<Item = T>) -> Option<T> {
        let first = total.or_else(|| items.next())?;
        Some(items.fold(first, &self.0))
    }

    fn merge(&self, left: Option<T>, right: Option<T>) -> Option<T> {
        join_options(left, right, &self.0)
    }
}

pub(super) fn join_options<T>(
    left: Option<T>,
    right: Option<T>,
    op: impl Fn(T, T) -> T,
) -> Option<T> {
    match (left, right) {
        (Some(left), Some(right)) => Some(op(left, right)),
        (left, right) => left.or(right),
    }
}

/// Keeps the lesser of two items, and the earlier of equals.
pub(crate) fn earliest_min<T>(compare: impl Fn(&T, &T) -> Ordering) -> impl Fn(T, T) -> T {
    move |best, item| {
        if compare(&best, &item).is_gt() { new_record(item, best) } else { keep(best, item) }
    }
}

/// Keeps the greater of two items, and the later of equals.
pub(crate) fn latest_max<T>(compare: impl Fn(&T, &T) -> Ordering) -> impl Fn(T, T) -> T {
    move |best, item| {
        if compare(&best, &item).is_le() { new_record(item, best) } else { keep(best, item) }
    }
}

/// The widest items whose minimum is faster as a vector instruction than as a branch.
const VECTOR_LANE_BYTES: usize = 4;

pub(crate) fn lesser<T: Ord>(best: T, item: T) -> T {
    if size_of::<T>() <= VECTOR_LANE_BYTES {
        best.min(item)
    } else {
        earliest_min(T::cmp)(best, item)
    }
}

pub(crate) fn greater<T: Ord>(best: T, item: T) -> T {
    if size_of::<T>() <= VECTOR_LANE_BYTES {
        best.max(item)
    } else {
        latest_max(T::cmp)(best, item)
    }
}

/// Records are rare. Saying so keeps the comparison a predicted branch, where a conditional move
/// would make each item wait for the one before.
#[cold]
fn new_record<T>(item: T, beaten: T) -> T {
    keep(item, beaten)
}

/// Drops the loser first. Were its destructor to panic at the end of the scope, the language would
/// leak the value being returned.
pub(crate) fn keep<T>(winner: T, loser: T) -> T {
    drop(loser);
    winner
}

pub(crate) fn keyed<T, K>(key: impl Fn(&T) -> K) -> impl Fn(T) -> (K, T) {
    move |item| (key(&item), item)
}

pub(crate) fn by_key<K: Ord, T>(a: &(K, T), b: &(K, T)) -> Ordering {
    a.0.cmp(&b.0)
}

pub(crate) struct Total<S>(pub(crate) PhantomData<fn() -> S>);

impl<T, S: Send + Sum<T> + Sum<S>> Sink<T> for Total<S> {
    accumulates!(S);
    const HAS_STATE: bool = true;

    fn cuts(&self) -> Cuts {
        cuts_of_sum::<S>()
    }

    fn start(&self, (): ()) -> S {
        iter::empty::<T>().sum()
    }

    fn push(&self, total: S, item: T) -> S {
        self.feed(total, iter::once(item))
    }

    #[inline]
    fn feed(&self, total: S, items: impl Iterator<Item = T>) -> S {
        fold_groups(
            total,
            items,
            |total, group| add(total, group.sum()),
            |total, rest| add(total, rest.sum()),
        )
    }

    fn merge(&self, left: S, right: S) -> S {
        add(left, right)
    }
}

#[inline]
fn add<S: Sum>(left: S, right: S) -> S {
    both(left, right).sum()
}

/// Unlike a chain or an array, it compiles to nothing.
#[inline]
fn both<T>(left: T, right: T) -> impl Iterator<Item = T> {
    let mut sides = (Some(left), Some(right));
    iter::from_fn(move || sides.0.take().or_else(|| sides.1.take()))
}

pub(crate) struct Multiply<P>(pub(crate) PhantomData<fn() -> P>);

impl<T, P: Send + Product<T> + Product<P>> Sink<T> for Multiply<P> {
    accumulates!(P);
    const HAS_STATE: bool = true;

    fn cuts(&self) -> Cuts {
        cuts_of_total::<P>()
    }

    fn start(&self, (): ()) -> P {
        iter::empty::<T>().product()
    }

    fn push(&self, total: P, item: T) -> P {
        self.feed(total, iter::once(item))
    }

    #[inline]
    fn feed(&self, total: P, items: impl Iterator<Item = T>) -> P {
        Sink::<T>::merge(self, total, items.product())
    }

    fn merge(&self, left: P, right: P) -> P {
        both(left, right).product()
    }
}

/// Reduces successes until any piece fails. Each piece begins with what `first` returns.
pub(crate) struct TryReduce<ID, F> {
    first: ID,
    op: F,
    /// `Relaxed`: the failure itself travels in its piece's result.
    failed: AtomicBool,
}

pub(crate) fn always<T>(identity: impl Fn() -> T) -> impl Fn() -> Option<T> {
    move || Some(identity())
}

impl<ID, F> TryReduce<ID, F> {
    pub(crate) fn new(first: ID, op: F) -> Self {
        Self { first, op, failed: AtomicBool::new(false) }
    }
}

impl<R, ID, F> Sink<R> for TryReduce<ID, F>
where
    R: Try + Send,
    ID: Fn() -> Option<R::Output> + Sync,
    F: Fn(R::Output, R::Output) -> R + Sync,
{
    type Place = ();
    type State = ControlFlow<R::Residual, Option<R::Output>>;
    type Output = Option<R>;
    const HAS_STATE: bool = true;
    const CAN_STOP: bool = true;

    fn cuts(&self) -> Cuts {
        cuts_of_total::<R::Output>()
    }

    fn start(&self, (): ()) -> Self::State {
        Continue((self.first)())
    }

    fn push(&self, total: Self::State, item: R) -> Self::State {
        let next = match (total?, item.branch()) {
            (Some(total), Continue(item)) => (self.op)(total, item).branch(),
            (_, item) => item,
        };
        if next.is_break() {
            self.failed.store(true, Relaxed);
        }
        next.map_continue(Some)
    }

    fn finish(&self, total: Self::State) -> Option<R> {
        match total {
            Continue(total) => total.map(R::from_output),
            Break(failure) => Some(R::from_residual(failure)),
        }
    }

    fn merge(&self, left: Option<R>, right: Option<R>) -> Option<R> {
        let mut sides = left.into_iter().chain(right);
        self.finish(sides.try_fold(None, |total, side| self.push(Continue(total), side)))
    }

    fn skips(&self, (): &()) -> bool {
        self.failed.load(Relaxed)
    }

    fn full(&self, total: &Self::State) -> bool {
        total.is_break() || self.failed.load(Relaxed)
    }
}
