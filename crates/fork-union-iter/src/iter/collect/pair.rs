//! Filling two collections in one pass.
//!
//! A collection reveals its consumer only by driving an iterator with it. So the left collection is
//! handed a stand-in iterator, [`Lefts`]. When driven, that hands the right collection another,
//! [`Rights`], which then holds both consumers and drives the real source into them.

use either::Either;
use fork_union_core::divide::Cuts;

use crate::iter::engine::{Batch, LenBound, Slots, Yield, cuts_of_both, stride, wants_batches};
use crate::iter::plumbing::{Consumer, Folder, Reducer, UnindexedConsumer, feed_until_full};
use crate::iter::{FromParallelIterator, IntoParallelIterator, ParallelExtend, ParallelIterator};

/// An item that has something for the left collection, the right one, or both.
pub(in crate::iter) trait Divisible: Send {
    type Left: Send;
    type Right: Send;
    const EACH_SIDE: Yield;

    fn divide(self) -> (Option<Self::Left>, Option<Self::Right>);
}

impl<A: Send, B: Send> Divisible for (A, B) {
    type Left = A;
    type Right = B;
    const EACH_SIDE: Yield = Yield::One;

    fn divide(self) -> (Option<A>, Option<B>) {
        (Some(self.0), Some(self.1))
    }
}

impl<L: Send, R: Send> Divisible for Either<L, R> {
    type Left = L;
    type Right = R;
    const EACH_SIDE: Yield = Yield::AtMostOne;

    fn divide(self) -> (Option<L>, Option<R>) {
        self.either(|left| (Some(left), None), |right| (None, Some(right)))
    }
}

type Left<I> = <<I as ParallelIterator>::Item as Divisible>::Left;
type Right<I> = <<I as ParallelIterator>::Item as Divisible>::Right;

pub(in crate::iter) fn extend_pair<I, A, B>(base: I, left: &mut A, right: &mut B)
where
    I: ParallelIterator<Item: Divisible>,
    A: ParallelExtend<Left<I>>,
    B: ParallelExtend<Right<I>> + Send,
{
    left.par_extend(Lefts { base, right });
}

pub(in crate::iter) fn collect_pair<I, A, B>(base: I) -> (A, B)
where
    I: ParallelIterator<Item: Divisible>,
    A: Default + ParallelExtend<Left<I>>,
    B: Default + ParallelExtend<Right<I>> + Send,
{
    let (mut left, mut right) = Default::default();
    extend_pair(base, &mut left, &mut right);
    (left, right)
}

macro_rules! side_len {
    () => {
        const HAS_LEN: bool = I::HAS_LEN && I::Item::EACH_SIDE.keeps_len();

        fn opt_len(&self) -> Option<usize> {
            I::Item::EACH_SIDE.len(self.base.opt_len())
        }

        fn len_bound(&self) -> Option<LenBound> {
            I::Item::EACH_SIDE.bound(self.base.len_bound())
        }
    };
}

struct Lefts<'b, I, B> {
    base: I,
    right: &'b mut B,
}

impl<I, B> ParallelIterator for Lefts<'_, I, B>
where
    I: ParallelIterator<Item: Divisible>,
    B: ParallelExtend<Right<I>> + Send,
{
    type Item = Left<I>;
    side_len!();

    fn drive_unindexed<C: UnindexedConsumer<Left<I>>>(self, left: C) -> C::Result {
        let mut result = None;
        self.right.par_extend(Rights { base: self.base, left, left_result: &mut result });
        result.expect("the second collection of a pair did not consume its iterator")
    }
}

struct Rights<'r, I, C, R> {
    base: I,
    left: C,
    left_result: &'r mut Option<R>,
}

impl<I, C, R: Send> ParallelIterator for Rights<'_, I, C, R>
where
    I: ParallelIterator<Item: Divisible>,
    C: UnindexedConsumer<Left<I>, Result = R>,
{
    type Item = Right<I>;
    side_len!();

    fn drive_unindexed<D: UnindexedConsumer<Right<I>>>(self, right: D) -> D::Result {
        let (left, right) = self.base.drive_unindexed(Pair(self.left, right));
        *self.left_result = Some(left);
        right
    }
}

/// Two consumers, folders or reducers, side by side.
struct Pair<A, B>(A, B);

impl<T: Divisible, A: Consumer<T::Left>, B: Consumer<T::Right>> Consumer<T> for Pair<A, B> {
    type Folder = Pair<A::Folder, B::Folder>;
    type Reducer = Pair<A::Reducer, B::Reducer>;
    type Result = (A::Result, B::Result);
    const HAS_STATE: bool = A::HAS_STATE || B::HAS_STATE;

    fn cuts(&self) -> Cuts {
        cuts_of_both(self.0.cuts(), self.1.cuts())
    }

    #[inline]
    fn split_at(self, index: usize) -> (Self, Self, Self::Reducer) {
        let (a, b) = (self.0.split_at(index), self.1.split_at(index));
        (Pair(a.0, b.0), Pair(a.1, b.1), Pair(a.2, b.2))
    }

    fn into_folder(self) -> Self::Folder {
        Pair(self.0.into_folder(), self.1.into_folder())
    }

    fn full(&self) -> bool {
        self.0.full() && self.1.full()
    }
}

impl<T, A, B> UnindexedConsumer<T> for Pair<A, B>
where
    T: Divisible,
    A: UnindexedConsumer<T::Left>,
    B: UnindexedConsumer<T::Right>,
{
    fn split_off_left(&self) -> Self {
        Pair(self.0.split_off_left(), self.1.split_off_left())
    }

    fn to_reducer(&self) -> Self::Reducer {
        Pair(self.0.to_reducer(), self.1.to_reducer())
    }
}

impl<T: Divisible, A: Folder<T::Left>, B: Folder<T::Right>> Folder<T> for Pair<A, B> {
    type Result = (A::Result, B::Result);
    const CAN_STOP: bool = A::CAN_STOP && B::CAN_STOP;
    const STORES: bool = A::STORES && B::STORES;

    #[inline]
    fn consume(self, item: T) -> Self {
        let (left, right) = item.divide();
        Pair(offer(self.0, left), offer(self.1, right))
    }

    fn consume_iter<I: IntoIterator<Item = T>>(mut self, items: I) -> Self {
        let mut items = items.into_iter();
        if const {
            !T::EACH_SIDE.keeps_len()
                && wants_batches::<T::Left, A>()
                && wants_batches::<T::Right, B>()
        } {
            let mut slots = (Slots::new(), Slots::new());
            let (mut lefts, mut rights) = (Batch::new(&mut slots.0), Batch::new(&mut slots.1));
            while stride(&mut items, |item| {
                let (left, right) = item.divide();
                lefts.offer(left);
                rights.offer(right);
            }) {
                self = Pair(lefts.make_room(self.0), rights.make_room(self.1));
            }
            return Pair(lefts.flush(self.0), rights.flush(self.1));
        }
        feed_until_full(self, items)
    }

    fn complete(self) -> Self::Result {
        (self.0.complete(), self.1.complete())
    }

    fn full(&self) -> bool {
        self.0.full() && self.1.full()
    }
}

#[inline]
fn offer<T, F: Folder<T>>(folder: F, item: Option<T>) -> F {
    match item {
        Some(item) if !(F::CAN_STOP && folder.full()) => folder.consume(item),
        _ => folder,
    }
}

impl<X, Y, A: Reducer<X>, B: Reducer<Y>> Reducer<(X, Y)> for Pair<A, B> {
    fn reduce(self, left: (X, Y), right: (X, Y)) -> (X, Y) {
        (self.0.reduce(left.0, right.0), self.1.reduce(left.1, right.1))
    }
}

/// Lets a collection that can only be built whole take the place of one that is extended.
struct Unbuilt<C>(Option<C>);

impl<T: Send, C: FromParallelIterator<T>> ParallelExtend<T> for Unbuilt<C> {
    fn par_extend<I: IntoParallelIterator<Item = T>>(&mut self, par_iter: I) {
        self.0 = Some(C::from_par_iter(par_iter));
    }
}

macro_rules! pair_from {
    ($($item:ty),+) => {$(
        impl<L: Send, R: Send, A, B> ParallelExtend<$item> for (A, B)
        where
            A: Send + ParallelExtend<L>,
            B: Send + ParallelExtend<R>,
        {
            fn par_extend<I: IntoParallelIterator<Item = $item>>(&mut self, par_iter: I) {
                extend_pair(par_iter.into_par_iter(), &mut self.0, &mut self.1);
            }
        }

        impl<L: Send, R: Send, A, B> FromParallelIterator<$item> for (A, B)
        where
            A: Send + FromParallelIterator<L>,
            B: Send + FromParallelIterator<R>,
        {
            fn from_par_iter<I: IntoParallelIterator<Item = $item>>(par_iter: I) -> Self {
                let (mut left, mut right) = (Unbuilt(None), Unbuilt(None));
                extend_pair(par_iter.into_par_iter(), &mut left, &mut right);
                left.0.zip(right.0).expect("the first collection of a pair did not consume its iterator")
            }
        }
    )+};
}

pair_from!((L, R), Either<L, R>);

/// Sends the items that pass `predicate` left, and the others right.
pub(in crate::iter) fn side_by<T>(predicate: impl Fn(&T) -> bool) -> impl Fn(T) -> Either<T, T> {
    move |item| if predicate(&item) { Either::Left(item) } else { Either::Right(item) }
}
