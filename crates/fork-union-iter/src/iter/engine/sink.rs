//! Terminals, and the one consumer that runs them.

use std::marker::PhantomData;

use fork_union_core::divide::Cuts;

use crate::iter::ParallelIterator;
use crate::iter::plumbing::{Consumer, End, Folder, Reducer, UnindexedConsumer, feed_until_full};

/// The end of a chain. All threads share the sink; each piece has a `Place` and then a `State`.
pub(crate) trait Sink<T>: Sync {
    /// What a piece must know about where it lies in the whole.
    type Place: Place;
    /// What a piece carries from item to item.
    type State;
    /// What a piece, or a run of neighbouring pieces, comes to.
    type Output: Send;

    /// See [`Consumer::HAS_STATE`].
    const HAS_STATE: bool;

    /// Whether a piece can be skipped or end early. If so, items come through `push` alone.
    const CAN_STOP: bool = false;

    /// See [`Folder::STORES`].
    const STORES: bool = false;

    /// See [`Consumer::SEEKS`]. Its results must merge in any order where places are distinct.
    const SEEKS: Option<End> = None;

    /// See [`Consumer::cuts`].
    fn cuts(&self) -> Cuts {
        if Self::HAS_STATE { Cuts::Significant } else { Cuts::Invisible }
    }

    fn start(&self, place: Self::Place) -> Self::State;

    fn push(&self, state: Self::State, item: T) -> Self::State;

    /// Takes many items. Override it where that beats pushing each.
    #[inline]
    fn feed(&self, state: Self::State, items: impl Iterator<Item = T>) -> Self::State {
        items.fold(state, |state, item| self.push(state, item))
    }

    fn finish(&self, state: Self::State) -> Self::Output;

    fn merge(&self, left: Self::Output, right: Self::Output) -> Self::Output;

    /// Whether the piece at `place` need not start.
    fn skips(&self, _place: &Self::Place) -> bool {
        false
    }

    /// Whether a started piece has its answer, or another's answer has made it pointless.
    fn full(&self, _state: &Self::State) -> bool {
        false
    }
}

/// The part of a sink that splits along with the source.
pub(crate) trait Place: Send + Sized {
    fn split_at(self, index: usize) -> (Self, Self);

    fn split_off_left(&self) -> Self;

    /// Whether any pieces of `len` items, cut by index, can be told apart by their places.
    fn tells_apart(&self, _len: usize) -> bool {
        false
    }
}

impl Place for () {
    #[inline]
    fn split_at(self, _index: usize) -> (Self, Self) {
        ((), ())
    }

    #[inline]
    fn split_off_left(&self) {}
}

/// Drives `iter` into a sink that treats all pieces alike.
pub(crate) fn run<I: ParallelIterator, S: Sink<I::Item, Place = ()>>(
    iter: I,
    sink: S,
) -> S::Output {
    iter.drive_unindexed(SinkConsumer { sink: &sink, place: () })
}

/// Runs a sink over the items at `place`.
pub(crate) struct SinkConsumer<'s, S, P> {
    pub(crate) sink: &'s S,
    pub(crate) place: P,
}

impl<'s, T, S: Sink<T, Place = P>, P: Place> Consumer<T> for SinkConsumer<'s, S, P> {
    type Folder = SinkFolder<'s, S, S::State>;
    type Reducer = SinkReducer<'s, S, T>;
    type Result = S::Output;
    const HAS_STATE: bool = S::HAS_STATE;
    const SEEKS: Option<End> = S::SEEKS;

    fn merges_in_any_order(&self, len: usize) -> bool {
        self.place.tells_apart(len)
    }

    fn cuts(&self) -> Cuts {
        self.sink.cuts()
    }

    #[inline]
    fn split_at(self, index: usize) -> (Self, Self, Self::Reducer) {
        let Self { sink, place } = self;
        let (left, right) = place.split_at(index);
        (Self { sink, place: left }, Self { sink, place: right }, SinkReducer(sink, PhantomData))
    }

    fn into_folder(self) -> Self::Folder {
        SinkFolder { sink: self.sink, state: self.sink.start(self.place) }
    }

    fn full(&self) -> bool {
        S::CAN_STOP && self.sink.skips(&self.place)
    }
}

impl<T, S: Sink<T, Place = P>, P: Place> UnindexedConsumer<T> for SinkConsumer<'_, S, P> {
    fn split_off_left(&self) -> Self {
        Self { sink: self.sink, place: self.place.split_off_left() }
    }

    fn to_reducer(&self) -> Self::Reducer {
        SinkReducer(self.sink, PhantomData)
    }
}

pub(crate) struct SinkFolder<'s, S, State> {
    sink: &'s S,
    state: State,
}

impl<T, S: Sink<T, State = State>, State> Folder<T> for SinkFolder<'_, S, State> {
    type Result = S::Output;
    const CAN_STOP: bool = S::CAN_STOP;
    const STORES: bool = S::STORES;

    #[inline]
    fn consume(self, item: T) -> Self {
        Self { sink: self.sink, state: self.sink.push(self.state, item) }
    }

    #[inline]
    fn consume_iter<I: IntoIterator<Item = T>>(self, items: I) -> Self {
        if const { S::CAN_STOP } {
            feed_until_full(self, items)
        } else {
            Self { sink: self.sink, state: self.sink.feed(self.state, items.into_iter()) }
        }
    }

    fn complete(self) -> S::Output {
        self.sink.finish(self.state)
    }

    fn full(&self) -> bool {
        S::CAN_STOP && self.sink.full(&self.state)
    }
}

pub(crate) struct SinkReducer<'s, S, T>(&'s S, PhantomData<fn(T)>);

impl<T, S: Sink<T>> Reducer<S::Output> for SinkReducer<'_, S, T> {
    fn reduce(self, left: S::Output, right: S::Output) -> S::Output {
        self.0.merge(left, right)
    }
}
