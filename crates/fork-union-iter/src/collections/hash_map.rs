//! Parallel iterators over a [`HashMap`], in the order of its sequential ones.

use super::bookmarks::drive_bookmarked;
use super::buffer::{buffered, buffered_items};
use crate::iter::{IntoParallelIterator, ParallelDrainFull};
use crate::producers::{clone_fields, into_parallel, unindexed};
use crate::vec;
use std::collections::{HashMap, hash_map};
use std::marker::PhantomData;

buffered! {
    /// The entries by value.
    IntoIter[K, V] of (K, V), for[K: Send, V: Send] with S in HashMap<K, V, S>;
    /// The entries, with a mutable reference to each value.
    IterMut['a, K, V] of (&'a K, &'a mut V),
    for['a, K: Sync, V: Send] with S in &'a mut HashMap<K, V, S>;
}

/// The entries by shared reference.
#[derive(Debug)]
pub struct Iter<'a, K, V>(hash_map::Iter<'a, K, V>);

clone_fields!(impl[K, V] Iter<'_, K, V> { 0 });

into_parallel! {
    impl['a, K: Sync, V: Sync, S] &'a HashMap<K, V, S> => Iter<'a, K, V>: |map| Iter(map.iter());
}

unindexed! {
    impl['a, K: Sync, V: Sync] Iter<'a, K, V> => (&'a K, &'a V) {
        len: |iter| iter.0.len(),
        drive: |iter, consumer| drive_bookmarked(iter.0, consumer),
        fold_inline: |iter, folder| folder.consume_iter(iter.0),
    }
}

/// The entries by value, taken from a map that keeps its capacity.
#[derive(Debug)]
pub struct Drain<'a, K, V>(vec::IntoIter<(K, V)>, PhantomData<&'a mut HashMap<K, V>>);

impl<'a, K: Send, V: Send, S> ParallelDrainFull for &'a mut HashMap<K, V, S> {
    type Iter = Drain<'a, K, V>;
    type Item = (K, V);

    fn par_drain(self) -> Self::Iter {
        Drain(Vec::from_iter(self.drain()).into_par_iter(), PhantomData)
    }
}

buffered_items!(impl[K: Send, V: Send] Drain<'_, K, V> => (K, V));
