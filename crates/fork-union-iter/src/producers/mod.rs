//! What every source is built from.
//!
//! An indexed source is some data, a way to cut it and a way to iterate over it: [`producer`]
//! makes a `Producer` of the three. Items that are moved out of a buffer come from [`owned`], and
//! sources that must look for a place to cut use [`segments`].

mod macros;
pub(crate) mod ordinal;
pub(crate) mod owned;
pub(crate) mod segments;
pub(crate) mod single;

pub(crate) use macros::{clone_fields, debug_fields, indexed, into_parallel, unindexed};

use crate::iter::plumbing::Producer;
use std::ops::{Bound, Range, RangeBounds};

/// The producer that cuts `data` with `split_at` and iterates over a piece with `items`.
pub(crate) fn producer<D, I>(
    data: D,
    split_at: impl Fn(D, usize) -> (D, D) + Copy + Send,
    items: impl Fn(D) -> I + Copy + Send,
) -> impl Producer<Item = I::Item>
where
    D: Send,
    I: DoubleEndedIterator + ExactSizeIterator,
{
    Piece { data, split_at, items }
}

struct Piece<D, S, F> {
    data: D,
    split_at: S,
    items: F,
}

impl<D, S, F, I> Producer for Piece<D, S, F>
where
    D: Send,
    S: Fn(D, usize) -> (D, D) + Copy + Send,
    F: Fn(D) -> I + Copy + Send,
    I: DoubleEndedIterator + ExactSizeIterator,
{
    type Item = I::Item;
    type IntoIter = I;

    #[inline]
    fn into_iter(self) -> I {
        (self.items)(self.data)
    }

    #[inline]
    fn split_at(self, index: usize) -> (Self, Self) {
        let (front, back) = (self.split_at)(self.data, index);
        (Self { data: front, ..self }, Self { data: back, ..self })
    }
}

/// A borrowed run of elements: a shared slice, a mutable slice or a string.
pub(crate) trait Sequence: Sized + Send {
    const IS_TEXT: bool;

    fn length(&self) -> usize;
    fn cut(self, index: usize) -> (Self, Self);
}

macro_rules! sequences {
    ($(impl[$($generics:tt)*] $sequence:ty: $split_at:ident, $is_text:literal;)*) => {$(
        impl<$($generics)*> Sequence for $sequence {
            const IS_TEXT: bool = $is_text;

            #[inline]
            fn length(&self) -> usize {
                self.len()
            }

            #[inline]
            fn cut(self, index: usize) -> (Self, Self) {
                self.$split_at(index)
            }
        }
    )*};
}

sequences! {
    impl[T: Sync] &[T]: split_at, false;
    impl[T: Send] &mut [T]: split_at_mut, false;
    impl[] &str: split_at, true;
}

/// The indices that `range` names in a collection of `len` items. Panics if there are no such.
#[track_caller]
pub(crate) fn drain_range(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let bounds = (range.start_bound(), range.end_bound());
    let start = match bounds.0 {
        Bound::Included(&first) => Some(first),
        Bound::Excluded(before) => before.checked_add(1),
        Bound::Unbounded => Some(0),
    };
    let end = match bounds.1 {
        Bound::Included(last) => last.checked_add(1),
        Bound::Excluded(&end) => Some(end),
        Bound::Unbounded => Some(len),
    };
    match start.zip(end) {
        Some((start, end)) if start <= end && end <= len => start..end,
        Some((start, end)) if end <= len && start <= len => {
            panic!("cannot drain {start}..{end}: the range starts after its end")
        }
        _ => panic!("cannot drain {bounds:?}: the range is out of bounds for length {len}"),
    }
}
