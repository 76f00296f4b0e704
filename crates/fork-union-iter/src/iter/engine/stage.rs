//! Adapters that work on each piece's sequential iterator, and the one consumer that runs them.

use std::iter;

use fork_union_core::divide::Cuts;

use super::{Seed, cuts_of_both};
use crate::iter::plumbing::{Consumer, End, Folder, UnindexedConsumer, feed_until_full};

/// A step between a source and a terminal. All threads share the stage; each piece has a `State`.
pub(crate) trait Stage<In, State = ()>: Sync {
    type Out;

    /// Whether it may take many items and pass none on. The next folder then gets no chance to
    /// notice a stop, so in a chain that can stop such a stage is fed one item at a time.
    const WITHHOLDS: bool = false;

    /// Whether [`full`](Self::full) can be true. If so, `feed` must return once it is.
    const CAN_STOP: bool = false;

    /// Whether [`feed_some`](Self::feed_some) passes the gaps on.
    const KEEPS_GAPS: bool = false;

    /// See [`Consumer::cuts`]. It counts only with a seed that has state.
    fn cuts(&self) -> Cuts {
        Cuts::Costly
    }

    /// Passes what becomes of `items` on to `next`.
    fn feed<F: Folder<Self::Out>>(
        &self,
        state: State,
        items: impl Iterator<Item = In>,
        next: F,
    ) -> (State, F);

    /// See [`Folder::consume_some`].
    fn feed_some<F: Folder<Self::Out>>(
        &self,
        state: State,
        candidates: impl Iterator<Item = Option<In>>,
        next: F,
    ) -> (State, F) {
        self.feed(state, candidates.flatten(), next)
    }

    /// Passes on whatever is still held when the piece ends.
    fn finish<F: Folder<Self::Out>>(&self, _state: State, next: F) -> F {
        next
    }

    /// Whether no piece needs more items.
    fn full(&self) -> bool {
        false
    }

    /// Whether this piece needs no more items.
    fn piece_full(&self, _state: &State) -> bool {
        self.full()
    }
}

/// Runs a stage in front of the consumer `next`.
pub(crate) struct StageConsumer<'s, S, D, C> {
    pub(crate) stage: &'s S,
    pub(crate) seed: D,
    pub(crate) next: C,
}

impl<'s, In, S, D, C> Consumer<In> for StageConsumer<'s, S, D, C>
where
    S: Stage<In, D::State>,
    D: Seed,
    C: Consumer<S::Out>,
{
    type Folder = StageFolder<'s, S, D::State, C::Folder>;
    type Reducer = C::Reducer;
    type Result = C::Result;
    const HAS_STATE: bool = D::HAS_STATE || C::HAS_STATE;
    const SEEKS: Option<End> = C::SEEKS;

    fn merges_in_any_order(&self, len: usize) -> bool {
        self.next.merges_in_any_order(len)
    }

    fn cuts(&self) -> Cuts {
        let own = if D::HAS_STATE { self.stage.cuts() } else { Cuts::Invisible };
        cuts_of_both(own, self.next.cuts())
    }

    #[inline]
    fn split_at(self, index: usize) -> (Self, Self, C::Reducer) {
        let Self { stage, seed, next } = self;
        let (left, right, reducer) = next.split_at(index);
        (Self { stage, seed: seed.clone(), next: left }, Self { stage, seed, next: right }, reducer)
    }

    fn into_folder(self) -> Self::Folder {
        StageFolder { stage: self.stage, state: self.seed.grow(), next: self.next.into_folder() }
    }

    fn full(&self) -> bool {
        (S::CAN_STOP && self.stage.full()) || self.next.full()
    }
}

impl<In, S, D, C> UnindexedConsumer<In> for StageConsumer<'_, S, D, C>
where
    S: Stage<In, D::State>,
    D: Seed,
    C: UnindexedConsumer<S::Out>,
{
    fn split_off_left(&self) -> Self {
        Self { stage: self.stage, seed: self.seed.clone(), next: self.next.split_off_left() }
    }

    fn to_reducer(&self) -> C::Reducer {
        self.next.to_reducer()
    }
}

/// Runs a stage over one piece, in front of the folder `next`.
pub(crate) struct StageFolder<'s, S, State, F> {
    pub(crate) stage: &'s S,
    pub(crate) state: State,
    pub(crate) next: F,
}

impl<S, State, F> StageFolder<'_, S, State, F> {
    #[inline]
    fn feed<In>(self, items: impl Iterator<Item = In>) -> Self
    where
        S: Stage<In, State>,
        F: Folder<S::Out>,
    {
        let (state, next) = self.stage.feed(self.state, items, self.next);
        Self { stage: self.stage, state, next }
    }
}

impl<In, S, State, F> Folder<In> for StageFolder<'_, S, State, F>
where
    S: Stage<In, State>,
    F: Folder<S::Out>,
{
    type Result = F::Result;
    const CAN_STOP: bool = S::CAN_STOP || F::CAN_STOP;
    const TAKES_GAPS: bool = S::KEEPS_GAPS && F::TAKES_GAPS;

    #[inline]
    fn consume(self, item: In) -> Self {
        self.feed(iter::once(item))
    }

    #[inline]
    fn consume_iter<I: IntoIterator<Item = In>>(self, items: I) -> Self {
        if const { S::WITHHOLDS && F::CAN_STOP } {
            feed_until_full(self, items)
        } else {
            self.feed(items.into_iter())
        }
    }

    #[inline]
    fn consume_some(self, candidates: impl Iterator<Item = Option<In>>) -> Self {
        let (state, next) = self.stage.feed_some(self.state, candidates, self.next);
        Self { stage: self.stage, state, next }
    }

    fn complete(self) -> F::Result {
        self.stage.finish(self.state, self.next).complete()
    }

    fn full(&self) -> bool {
        (S::CAN_STOP && self.stage.piece_full(&self.state)) || self.next.full()
    }
}
