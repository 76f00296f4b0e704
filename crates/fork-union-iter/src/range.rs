//! Parallel iteration over `a..b`, for integers and characters.
//!
//! ```
//! use fork_union_iter::prelude::*;
//!
//! let squares: u64 = (1..5u64).into_par_iter().map(|n| n * n).sum();
//! assert_eq!(squares, 30);
//! ```

use crate::producers::ordinal::{IndexedOrdinal, Ordinal, Span, range_source};
use std::ops::Range;

/// The values of a half-open range.
///
/// It is indexed, and so has `zip` and `enumerate`, except over 64-bit and 128-bit integers, whose
/// ranges may be longer than `usize::MAX`. Ranges of `usize` and `isize` are indexed.
#[derive(Debug, Clone)]
pub struct Iter<T> {
    range: Range<T>,
}

range_source!(Range {
    span: Span::half_open,
    indexed: IndexedOrdinal,
    producer: T::producer,
    overlong: size_of::<T>() > size_of::<usize>(),
});
