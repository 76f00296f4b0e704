//! Counting through integers and characters, for both kinds of range.
//!
//! Each range type has one impl over these traits rather than one per integer. That tells the
//! compiler the item type of `(0..10).into_par_iter()` before it has settled the literals' type.

use super::producer;
use crate::iter::plumbing::{
    End, Folder, Producer, UnindexedConsumer, UnindexedProducer, appended,
    bridge_producer_consumer, bridge_unindexed,
};
use std::ops::{Range, RangeInclusive};

/// A type whose ranges are parallel iterators: the integers and `char`.
pub trait Ordinal: Copy + Ord + Send {
    /// How many steps lead from `self` to `later`, which is not less than it.
    fn steps_to(self, later: Self) -> u128;

    /// The value that many steps on, which must exist.
    fn forward(self, steps: u128) -> Self;
}

/// A type whose half-open ranges always have a length that fits in `usize`.
pub trait IndexedOrdinal: Ordinal {
    /// The range's values. Unlike a mapped counter, std's own ranges skip in constant time.
    fn producer(range: Range<Self>) -> impl Producer<Item = Self>;
}

/// A type whose inclusive ranges always have a length that fits in `usize`.
pub trait NarrowOrdinal: Ordinal {}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Ordinal for $integer {
            #[inline]
            fn steps_to(self, later: Self) -> u128 {
                later.abs_diff(self) as u128
            }

            #[inline]
            fn forward(self, steps: u128) -> Self {
                self.wrapping_add(steps as Self)
            }
        }
    )*};
}

macro_rules! indexed_integers {
    ($($integer:ty)*) => {$(
        impl IndexedOrdinal for $integer {
            #[inline]
            fn producer(range: Range<Self>) -> impl Producer<Item = Self> {
                producer(range, split_range, |range| range)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
indexed_integers!(u8 u16 u32 usize i8 i16 i32 isize);

impl NarrowOrdinal for u8 {}
impl NarrowOrdinal for u16 {}
impl NarrowOrdinal for i8 {}
impl NarrowOrdinal for i16 {}
impl NarrowOrdinal for char {}

/// The code points that are not characters.
const SURROGATES: Range<u32> = 0xD800..0xE000;

/// The number of characters before this one.
#[inline]
fn rank(character: char) -> u32 {
    let code = u32::from(character);
    if code < SURROGATES.start { code } else { code - SURROGATES.len() as u32 }
}

impl Ordinal for char {
    #[inline]
    fn steps_to(self, later: Self) -> u128 {
        (rank(later) - rank(self)).into()
    }

    #[inline]
    fn forward(self, steps: u128) -> Self {
        let rank = rank(self) + steps as u32;
        let code = if rank < SURROGATES.start { rank } else { rank + SURROGATES.len() as u32 };
        char::from_u32(code).expect("a range of characters ends at `char::MAX`")
    }
}

impl IndexedOrdinal for char {
    fn producer(range: Range<Self>) -> impl Producer<Item = Self> {
        Span::half_open(&range).producer()
    }
}

#[inline]
fn split_range<T: Ordinal>(range: Range<T>, index: usize) -> (Range<T>, Range<T>) {
    let middle = range.start.forward(index as u128);
    (range.start..middle, middle..range.end)
}

/// Consecutive values, in a form that holds any range of any type without overflow.
#[derive(Clone, Copy)]
pub(crate) struct Span<T> {
    first: T,
    /// The steps from the first value to the last, or `None` if there are no values.
    steps: Option<u128>,
}

impl<T: Ordinal> Span<T> {
    #[inline]
    pub(crate) fn half_open(range: &Range<T>) -> Self {
        let steps = (!range.is_empty()).then(|| range.start.steps_to(range.end) - 1);
        Self { first: range.start, steps }
    }

    #[inline]
    pub(crate) fn inclusive(range: &RangeInclusive<T>) -> Self {
        let first = *range.start();
        Self { first, steps: (!range.is_empty()).then(|| first.steps_to(*range.end())) }
    }

    #[inline]
    pub(crate) fn opt_len(self) -> Option<usize> {
        self.steps.map_or(Some(0), |steps| usize::try_from(steps).ok()?.checked_add(1))
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.opt_len().expect("the length of an indexed range fits in `usize`")
    }

    /// Counts in `usize` and adds the first value. That loop vectorizes, while one over a
    /// `RangeInclusive` does not.
    #[inline]
    pub(crate) fn producer(self) -> impl Producer<Item = T> {
        let first = self.first;
        producer(0..self.len(), split_range, move |offsets| {
            offsets.map(move |offset| first.forward(offset as u128))
        })
    }

    /// Runs a span that is longer than `usize::MAX`. A search from the front takes it in blocks,
    /// since only there can all threads work near that end.
    pub(crate) fn drive_overlong<C: UnindexedConsumer<T>>(mut self, consumer: C) -> C::Result {
        const BLOCK: u128 = 1 << 30;
        if const { !matches!(C::SEEKS, Some(End::Front)) } {
            return bridge_unindexed(self, consumer);
        }
        let mut total = None;
        loop {
            let block = Self { steps: self.steps.min(Some(BLOCK - 1)), ..self };
            let result =
                bridge_producer_consumer(block.len(), block.producer(), consumer.split_off_left());
            let result = appended(total, result, &consumer);
            self.steps = self.steps.and_then(|steps| steps.checked_sub(BLOCK));
            if self.steps.is_none() || consumer.full() {
                return result;
            }
            (self.first, total) = (self.first.forward(BLOCK), Some(result));
        }
    }
}

/// For spans longer than `usize::MAX`, which only a search can finish.
impl<T: Ordinal> UnindexedProducer for Span<T> {
    type Item = T;

    fn split(self) -> (Self, Option<Self>) {
        let Some(steps @ 1..) = self.steps else { return (self, None) };
        let half = steps / 2;
        let back = Self { first: self.first.forward(half + 1), steps: Some(steps - half - 1) };
        (Self { steps: Some(half), ..self }, Some(back))
    }

    fn fold_with<F: Folder<T>>(self, folder: F) -> F {
        let Some(steps) = self.steps else { return folder };
        folder.consume_iter((0..=steps).map(|offset| self.first.forward(offset)))
    }
}

/// Defines the parallel iterator over one kind of range.
///
/// It is indexed for `$indexed` types. `$overlong` tells at compile time whether a range of `T`
/// can outgrow `usize`, so that other types do not compile each chain a second time for that.
macro_rules! range_source {
    ($range:ident {
        span: $span:path,
        indexed: $indexed:path,
        producer: $producer:expr,
        overlong: $overlong:expr,
    }) => {
        use $crate::iter::plumbing::*;
        use $crate::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

        impl<T> IntoParallelIterator for $range<T>
        where
            Iter<T>: ParallelIterator,
        {
            type Item = <Iter<T> as ParallelIterator>::Item;
            type Iter = Iter<T>;

            fn into_par_iter(self) -> Iter<T> {
                Iter { range: self }
            }
        }

        impl<T: Ordinal> ParallelIterator for Iter<T> {
            type Item = T;
            const HAS_LEN: bool = !$overlong;
            const FOLDS_INLINE: bool = true;

            #[inline]
            fn drive_unindexed<C: UnindexedConsumer<T>>(self, consumer: C) -> C::Result {
                let span = $span(&self.range);
                if const { $overlong } {
                    if span.opt_len().is_none() {
                        return span.drive_overlong(consumer);
                    }
                }
                bridge_producer_consumer(span.len(), span.producer(), consumer)
            }

            #[inline]
            fn opt_len(&self) -> Option<usize> {
                $span(&self.range).opt_len()
            }

            #[inline]
            fn fold_inline<G: Folder<T>>(self, folder: G) -> G {
                $span(&self.range).producer().fold_with(folder)
            }
        }

        impl<T: $indexed> IndexedParallelIterator for Iter<T> {
            #[inline]
            fn len(&self) -> usize {
                $span(&self.range).len()
            }

            #[inline]
            fn drive<C: Consumer<T>>(self, consumer: C) -> C::Result {
                bridge(self, consumer)
            }

            #[inline]
            fn with_producer<CB: ProducerCallback<T>>(self, callback: CB) -> CB::Output {
                callback.callback($producer(self.range))
            }
        }
    };
}

pub(crate) use range_source;
