//! Sources that can be cut only at a separator: text, slice splits and runs.

use super::Sequence;
use crate::iter::plumbing::{
    End, Folder, UnindexedConsumer, UnindexedProducer, bridge_search, bridge_unindexed,
};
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
    // A search cuts under a lock, which is no place for a slice's predicate: it may be slow.
    if const { S::IS_TEXT && C::SEEKS.is_some() } && unsearched > 0 && whole.cut_from(0).is_some() {
        return bridge_search(whole.offsets(), whole, Segments::split_near, consumer);
    }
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

impl<S, FindCut, F> Segments<'_, S, FindCut, F>
where
    S: Sequence,
    FindCut: Fn(&S, Range<usize>) -> Option<Range<usize>>,
{
    /// At how many places a segment could start. An empty one may start at the very end.
    fn offsets(&self) -> usize {
        self.data.length() + 1
    }

    fn cut_from(&self, start: usize) -> Option<Range<usize>> {
        let cut = (self.find_cut)(&self.data, start..self.unsearched);
        cut.filter(|gap| gap.start < self.data.length())
    }

    /// Splits at the first separator from `start(unsearched)` on, and asks again if there is none.
    fn split_from(mut self, mut start: impl FnMut(usize) -> Option<usize>) -> (Self, Option<Self>) {
        while let Some(start) = start(self.unsearched) {
            if let Some(gap) = self.cut_from(start) {
                let (front, rest) = self.data.cut(gap.start);
                let back = Self {
                    data: rest.cut(gap.len()).1,
                    offset: self.offset + gap.end,
                    unsearched: self.unsearched.saturating_sub(gap.end),
                    ..self
                };
                return (Self { data: front, unsearched: start, ..self }, Some(back));
            }
            self.unsearched = start;
        }
        (self, None)
    }

    /// Splits near `offset`, or else gives the whole to the side of `end`.
    fn split_near(self, offset: usize, end: End) -> ([Option<Self>; 2], usize) {
        let len = self.offsets();
        let (front, back) = match end {
            End::Front => {
                let mut start = offset.checked_sub(1);
                self.split_from(|unsearched| start.take().filter(|&start| start < unsearched))
            }
            // Each window is as long as all before it, so a long last segment takes few.
            End::Back if offset > 0 => self.split_from(|unsearched| {
                let reach = len - unsearched;
                (unsearched > 0).then(|| unsearched.saturating_sub(reach).min(offset))
            }),
            End::Back => (self, None),
        };
        match (back, end) {
            (Some(back), _) => {
                let at = back.offset - front.offset;
                ([Some(front), Some(back)], at)
            }
            (None, End::Front) => ([Some(front), None], len),
            (None, End::Back) => ([None, Some(front)], 0),
        }
    }
}

impl<S, FindCut, F> UnindexedProducer for Segments<'_, S, FindCut, F>
where
    S: Sequence,
    FindCut: Fn(&S, Range<usize>) -> Option<Range<usize>> + Sync,
    F: Feed<S>,
{
    type Item = F::Item;

    fn split(self) -> (Self, Option<Self>) {
        self.split_from(|unsearched| Some(unsearched.checked_sub(1)? / 2))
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
