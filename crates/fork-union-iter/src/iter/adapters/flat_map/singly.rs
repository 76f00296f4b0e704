//! Giving each item a piece of its own, and leaving the merges to the caller.

use crate::iter::plumbing::{Consumer, Folder, Reducer, UnindexedConsumer, fold_piece};

/// The result of a piece that holds only `item`, and comes before all of `later`.
#[inline]
pub(super) fn alone<T, C: UnindexedConsumer<T>>(item: T, later: &C) -> C::Result {
    fold_piece(later.split_off_left(), |folder| folder.consume(item))
}

/// Lists the result of [`alone`] for each item, so the list does not depend on the cuts.
pub(super) struct Singly<C>(pub(super) C);

impl<T, C: UnindexedConsumer<T>> Consumer<T> for Singly<C> {
    type Folder = Listing<C, C::Result>;
    type Reducer = Concat;
    type Result = Vec<C::Result>;
    const HAS_STATE: bool = false;

    fn split_at(self, _index: usize) -> (Self, Self, Concat) {
        (self.split_off_left(), self, Concat)
    }

    fn into_folder(self) -> Self::Folder {
        Listing { later: self.0, results: Vec::new() }
    }

    fn full(&self) -> bool {
        self.0.full()
    }
}

impl<T, C: UnindexedConsumer<T>> UnindexedConsumer<T> for Singly<C> {
    fn split_off_left(&self) -> Self {
        Self(self.0.split_off_left())
    }

    fn to_reducer(&self) -> Concat {
        Concat
    }
}

pub(super) struct Listing<C, R> {
    later: C,
    results: Vec<R>,
}

impl<T, C: UnindexedConsumer<T, Result = R>, R> Folder<T> for Listing<C, R> {
    type Result = Vec<R>;
    const CAN_STOP: bool = C::Folder::CAN_STOP;

    fn consume(mut self, item: T) -> Self {
        self.results.push(alone(item, &self.later));
        self
    }

    fn complete(self) -> Vec<R> {
        self.results
    }

    fn full(&self) -> bool {
        self.later.full()
    }
}

pub(super) struct Concat;

impl<R> Reducer<Vec<R>> for Concat {
    fn reduce(self, mut left: Vec<R>, mut right: Vec<R>) -> Vec<R> {
        left.append(&mut right);
        left
    }
}
