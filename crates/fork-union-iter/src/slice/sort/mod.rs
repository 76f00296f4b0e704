//! Parallel sorts: one that keeps equal elements in order, and a quicksort in place.
//!
//! The standard library's sorts cannot serve as leaves, because they may panic on an inconsistent
//! order, such as floats with NaN. These sorts keep four promises whatever the comparator does:
//!
//! - They finish in O(n log n) comparisons and raise no panic of their own.
//! - The slice ends with each of its elements exactly once, even after a panic.
//! - What a comparator changes through interior mutability is kept.
//! - No two threads look at one element at the same time, so elements need not be `Sync`.

mod keyed;
mod network;
mod partition;
mod pieces;
mod presorted;
mod quicksort;
mod raw;
mod select;
mod stable;

pub(super) use keyed::by_cached_key;
pub(super) use quicksort::unstable;
pub(crate) use select::select_nth;
pub(super) use stable::stable;

/// A strict "comes before" test that threads can share.
trait IsLess<T>: Fn(&T, &T) -> bool + Sync {}

impl<T, F: Fn(&T, &T) -> bool + Sync> IsLess<T> for F {}
