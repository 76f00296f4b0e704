//! Parallel iterators over a [`BTreeSet`], in ascending order.

use super::buffer::buffered;
use crate::producers::clone_fields;
use std::collections::BTreeSet;

buffered! {
    /// The members by value.
    IntoIter[T] of T, for[T: Send] in BTreeSet<T>;
    /// The members by shared reference.
    Iter['a, T] of &'a T, for['a, T: Sync] in &'a BTreeSet<T>;
}

clone_fields!(impl[T] Iter<'_, T> { 0 });
