//! Parallel iterators over a [`BTreeMap`], in key order.

use super::buffer::buffered;
use crate::producers::clone_fields;
use std::collections::BTreeMap;

buffered! {
    /// The entries by value.
    IntoIter[K, V] of (K, V), for[K: Send, V: Send] in BTreeMap<K, V>;
    /// The entries by shared reference.
    Iter['a, K, V] of (&'a K, &'a V), for['a, K: Sync, V: Sync] in &'a BTreeMap<K, V>;
    /// The entries, with a mutable reference to each value.
    IterMut['a, K, V] of (&'a K, &'a mut V), for['a, K: Sync, V: Send] in &'a mut BTreeMap<K, V>;
}

clone_fields!(impl[K, V] Iter<'_, K, V> { 0 });
