//! Parallel iteration over `a..=b`, for integers and characters.
//!
//! ```
//! use fork_union_iter::prelude::*;
//!
//! let letters: String = ('a'..='e').into_par_iter().collect();
//! assert_eq!(letters, "abcde");
//! ```

use crate::producers::ordinal::{NarrowOrdinal, Ordinal, Span, range_source};
use std::ops::RangeInclusive;

/// The values of an inclusive range.
///
/// It is indexed, and so has `zip` and `enumerate`, only over `char` and integers of 8 or 16 bits:
/// a wider range may be longer than `usize::MAX` on some target.
#[derive(Debug, Clone)]
pub struct Iter<T> {
    range: RangeInclusive<T>,
}

range_source!(RangeInclusive {
    span: Span::inclusive,
    indexed: NarrowOrdinal,
    producer: |range| Span::inclusive(&range).producer(),
    overlong: size_of::<T>() >= size_of::<usize>(),
});
