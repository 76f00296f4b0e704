//! The interface between parallel iterators and the pool, for crates that write their own.
//!
//! A source is a *producer*: it splits in two, and each part turns into a sequential iterator. The
//! rest of the chain is a *consumer*: it splits at the same points, each part turns into a
//! [`Folder`] that takes one piece's items, and a [`Reducer`] joins the results of two neighbours.
//! The `bridge` functions decide where to split and hand the pieces to threads.
//!
//! The required methods are Rayon's. The constants are additions whose defaults suit any
//! implementation written for Rayon.

mod bridge;
mod nearest;

use fork_union_core::divide::Cuts;

use super::engine::{sift, wants_batches};
pub use bridge::{bridge, bridge_producer_consumer, bridge_unindexed};
pub(crate) use bridge::{bridge_search, fold_piece};
pub(crate) use nearest::End;

/// A source of known length that can be cut at any index.
pub trait Producer: Send + Sized {
    /// What the source yields.
    type Item;

    /// The sequential form of one piece.
    type IntoIter: Iterator<Item = Self::Item> + DoubleEndedIterator + ExactSizeIterator;

    /// Whether each piece sets up state that the user can see or pays for, as `map_init` does.
    /// Such a producer is cut into few pieces.
    const HAS_STATE: bool = false;

    /// Turns this piece into its items.
    fn into_iter(self) -> Self::IntoIter;

    /// The fewest items that a split may leave in a piece.
    fn min_len(&self) -> usize {
        1
    }

    /// The most items that a piece may keep, unless [`min_len`](Self::min_len) forbids the split.
    fn max_len(&self) -> usize {
        usize::MAX
    }

    /// Cuts into the first `index` items and the rest. `index` is at most the length.
    fn split_at(self, index: usize) -> (Self, Self);

    /// Feeds this piece to `folder`.
    #[inline]
    fn fold_with<F>(self, folder: F) -> F
    where
        F: Folder<Self::Item>,
    {
        folder.consume_iter(self.into_iter())
    }
}

/// A source that picks its own split points, because its length is unknown or exceeds `usize`.
pub trait UnindexedProducer: Send + Sized {
    /// What the source yields.
    type Item;

    /// Cuts into an earlier and a later part, or returns `(self, None)` if it cannot.
    fn split(self) -> (Self, Option<Self>);

    /// Feeds this piece to `folder`.
    fn fold_with<F>(self, folder: F) -> F
    where
        F: Folder<Self::Item>;
}

/// A closure that is generic over the producer it receives.
pub trait ProducerCallback<T> {
    /// What the call returns.
    type Output;

    /// Receives an iterator's producer.
    fn callback<P>(self, producer: P) -> Self::Output
    where
        P: Producer<Item = T>;
}

/// The receiving end of a chain, which splits along with its source.
pub trait Consumer<Item>: Send + Sized {
    /// The sequential form of one piece.
    type Folder: Folder<Item, Result = Self::Result>;

    /// Joins the results of the two sides of a split.
    type Reducer: Reducer<Self::Result>;

    /// What a piece, and in the end the whole chain, returns.
    type Result: Send;

    /// Whether the number of pieces or the grouping of their results can be seen or costs much.
    ///
    /// A consumer with state gets a few pieces a thread, on a tree that depends only on the length
    /// and the thread count. One without is cut as finely as its items' cost asks, and the reducer
    /// of any split may be asked to join any two neighbouring results.
    const HAS_STATE: bool = true;

    /// Refines [`HAS_STATE`](Self::HAS_STATE) by what no constant can tell, such as that a sum is
    /// of integers.
    #[doc(hidden)]
    fn cuts(&self) -> Cuts {
        if Self::HAS_STATE { Cuts::Significant } else { Cuts::Invisible }
    }

    /// The end near which a search wants its match. Items far from it are likely wasted work.
    #[doc(hidden)]
    const SEEKS: Option<End> = None;

    /// Whether the results of any pieces of `len` items, cut by index, may be merged in any order.
    #[doc(hidden)]
    fn merges_in_any_order(&self, _len: usize) -> bool {
        false
    }

    /// Cuts into the receiver of the first `index` items, that of the rest, and their reducer.
    fn split_at(self, index: usize) -> (Self, Self, Self::Reducer);

    /// Starts on this piece.
    fn into_folder(self) -> Self::Folder;

    /// Whether this piece's items can no longer change the outcome.
    fn full(&self) -> bool;
}

/// A consumer that can split without knowing how many items each side will get.
pub trait UnindexedConsumer<I>: Consumer<I> {
    /// Returns the receiver of earlier items, while `self` stays that of later ones.
    fn split_off_left(&self) -> Self;

    /// Returns a reducer for the two sides of [`split_off_left`](Self::split_off_left).
    fn to_reducer(&self) -> Self::Reducer;
}

/// Takes the items of one piece, in order, on one thread.
pub trait Folder<Item>: Sized {
    /// What the piece returns.
    type Result;

    /// Whether [`full`](Self::full) can ever be true. If not, items come in bulk, which lets the
    /// loop vectorize.
    const CAN_STOP: bool = true;

    /// Whether it only stores its items, so that no closure can tell if they come late, in batches.
    const STORES: bool = false;

    /// Whether a filter does better to call [`consume_some`](Self::consume_some) than to branch.
    #[doc(hidden)]
    const TAKES_GAPS: bool = wants_batches::<Item, Self>();

    /// Takes one item.
    fn consume(self, item: Item) -> Self;

    /// Takes items until they end or the folder is full.
    fn consume_iter<I>(self, iter: I) -> Self
    where
        I: IntoIterator<Item = Item>,
    {
        if const { Self::CAN_STOP } {
            feed_until_full(self, iter)
        } else {
            iter.into_iter().fold(self, Self::consume)
        }
    }

    /// Takes the candidates that are `Some`. Called only if [`TAKES_GAPS`](Self::TAKES_GAPS).
    #[doc(hidden)]
    #[inline]
    fn consume_some(self, candidates: impl Iterator<Item = Option<Item>>) -> Self {
        sift(candidates, self)
    }

    /// Ends the piece.
    fn complete(self) -> Self::Result;

    /// Whether further items can no longer change the outcome.
    fn full(&self) -> bool;
}

/// Joins `result` to that of the pieces before it, if any. `rest` is what they were split from.
#[inline]
pub(crate) fn appended<T, C: UnindexedConsumer<T>>(
    earlier: Option<C::Result>,
    result: C::Result,
    rest: &C,
) -> C::Result {
    match earlier {
        Some(earlier) => rest.to_reducer().reduce(earlier, result),
        None => result,
    }
}

/// Asks `folder` before computing each item, since any item may be slow or have side effects.
#[inline]
pub(crate) fn feed_until_full<T, F: Folder<T>>(
    mut folder: F,
    items: impl IntoIterator<Item = T>,
) -> F {
    let mut items = items.into_iter();
    while !(F::CAN_STOP && folder.full()) {
        let Some(item) = items.next() else { break };
        folder = folder.consume(item);
    }
    folder
}

/// Joins the results of two neighbouring pieces.
pub trait Reducer<Result> {
    /// Joins them. `left` covers the earlier items.
    fn reduce(self, left: Result, right: Result) -> Result;
}
