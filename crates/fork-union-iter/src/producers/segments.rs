//! Sources that can be cut only at a separator: text, slice splits and runs.

use super::Sequence;
use crate::iter::plumbing::{Folder, UnindexedConsumer, UnindexedProducer, bridge_unindexed};
use std::ops::Range;

/// Runs `consumer` over what `feed` makes of `data`.
///
/// `find_cut` looks for the first separator that starts within a window of a piece, and returns
/// what a cut there leaves out: the separator, or the empty range after it. Feeding the two sides
/// of any such cut must give the same items as feeding the whole.
pub(crate) fn drive_segments<S, F, C>(
    data: S,
    find_cut: impl Fn(&S, Range<usize>) -> Option<Range<usize>> + Sync,
    feed: F,
    consumer: C,
) -> C::Result
where
    S: Sequence,
    F: Feed<S>,
    C: UnindexedConsumer<F::Item>,
{
    let unsearched = data.length();
    let whole = Segments { data, offset: 0, unsearched, find_cut: &find_cut, feed: &feed };
    bridge_unindexed(whole, consumer)
}

/// Turns a piece into items. A separator can start only within `unsearched`, which counts from the
/// start of the whole and begins where the piece does.
pub(crate) trait Feed<S>: Sync {
    type Item;

    fn feed<F: Folder<Self::Item>>(&self, piece: S, unsearched: Range<usize>, folder: F) -> F;
}

impl<S, I: Iterator, Items: Fn(S, Range<usize>) -> I + Sync> Feed<S> for Items {
    type Item = I::Item;

    fn feed<F: Folder<I::Item>>(&self, piece: S, unsearched: Range<usize>, folder: F) -> F {
        folder.consume_iter(self(piece, unsearched))
    }
}

struct Segments<'a, S, FindCut, F> {
    data: S,
    offset: usize,
    /// No cut lies beyond this many elements. Keeping count means that all the splits together
    /// look at each element once, however rare the separators are.
    unsearched: usize,
    find_cut: &'a FindCut,
    feed: &'a F,
}

impl<S, FindCut, F> UnindexedProducer for Segments<'_, S, FindCut, F>
where
    S: Sequence,
    FindCut: Fn(&S, Range<usize>) -> Option<Range<usize>> + Sync,
    F: Feed<S>,
{
    type Item = F::Item;

    fn split(mut self) -> (Self, Option<Self>) {
        while self.unsearched > 0 {
            let middle = (self.unsearched - 1) / 2;
            let cut = (self.find_cut)(&self.data, middle..self.unsearched);
            if let Some(gap) = cut.filter(|gap| gap.start < self.data.length()) {
                let (front, rest) = self.data.cut(gap.start);
                let back = Self {
                    data: rest.cut(gap.len()).1,
                    offset: self.offset + gap.end,
                    unsearched: self.unsearched.saturating_sub(gap.end),
                    ..self
                };
                return (Self { data: front, unsearched: middle, ..self }, Some(back));
            }
            self.unsearched = middle;
        }
        (self, None)
    }

    fn fold_with<G: Folder<F::Item>>(self, folder: G) -> G {
        self.feed.feed(self.data, self.offset..self.offset + self.unsearched, folder)
    }
}

/// The cut that leaves `separator` at the end of the earlier piece.
#[inline]
pub(crate) fn cut_after(separator: Range<usize>) -> Range<usize> {
    separator.end..separator.end
}
