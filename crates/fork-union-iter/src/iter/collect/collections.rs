//! Collecting into std's maps, sets and queues. The items are computed in parallel, and mostly
//! inserted in order on one thread. The later of two equal keys supplies the value.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::mem;

use super::vec::buffer;
use crate::iter::adapters::copy;
use crate::iter::engine::run;
use crate::iter::terminals::{ReduceWith, by_key};
use crate::iter::{FromParallelIterator, IntoParallelIterator, ParallelExtend, ParallelIterator};
use crate::slice::ParallelSliceMut;

macro_rules! extend_in_order {
    ($([$($params:tt)+] $target:ty: $item:ty $(, $reserve:ident)?;)+) => {$(
        impl<$($params)+> ParallelExtend<$item> for $target {
            fn par_extend<I: IntoParallelIterator<Item = $item>>(&mut self, par_iter: I) {
                let chunks = buffer(par_iter.into_par_iter());
                $(self.$reserve(chunks.len());)?
                for chunk in chunks.into_vecs() {
                    self.extend(chunk);
                }
            }
        }
    )+};
}

extend_in_order! {
    [T: Send] VecDeque<T>: T, reserve;
    [T: Ord + Send] BinaryHeap<T>: T, reserve;
    [T: Ord + Send] BTreeSet<T>: T;
    [K: Ord + Send, V: Send] BTreeMap<K, V>: (K, V);
    [T: Eq + Hash + Send, S: BuildHasher + Send] HashSet<T, S>: T, reserve;
    [K: Eq + Hash + Send, V: Send, S: BuildHasher + Send] HashMap<K, V, S>: (K, V), reserve;
}

impl<T: Send> ParallelExtend<T> for LinkedList<T> {
    fn par_extend<I: IntoParallelIterator<Item = T>>(&mut self, par_iter: I) {
        let lists = par_iter.into_par_iter().map(|item| LinkedList::from([item]));
        self.append(&mut run(lists, ReduceWith::<_, false>(join_lists)).unwrap_or_default());
    }
}

fn join_lists<T>(mut left: LinkedList<T>, mut right: LinkedList<T>) -> LinkedList<T> {
    left.append(&mut right);
    left
}

/// Sorts in parallel, since a tree is built from sorted entries in linear time.
impl<K: Ord + Send, V: Send> FromParallelIterator<(K, V)> for BTreeMap<K, V> {
    fn from_par_iter<I: IntoParallelIterator<Item = (K, V)>>(par_iter: I) -> Self {
        let mut entries = Vec::from_par_iter(par_iter);
        entries.par_sort_by(by_key);
        // As with `insert`, the first of equal keys stays and takes the last value.
        entries.dedup_by(|later, kept| {
            let is_repeat = later.0.cmp(&kept.0).is_eq();
            if is_repeat {
                mem::swap(&mut later.1, &mut kept.1);
            }
            is_repeat
        });
        Self::from_iter(entries)
    }
}

/// Sorts in parallel, since a tree is built from sorted values in linear time.
impl<T: Ord + Send> FromParallelIterator<T> for BTreeSet<T> {
    fn from_par_iter<I: IntoParallelIterator<Item = T>>(par_iter: I) -> Self {
        let mut values = Vec::from_par_iter(par_iter);
        values.par_sort();
        values.dedup_by(|later, kept| T::cmp(later, kept).is_eq());
        Self::from_iter(values)
    }
}

impl ParallelExtend<()> for () {
    fn par_extend<I: IntoParallelIterator<Item = ()>>(&mut self, par_iter: I) {
        par_iter.into_par_iter().for_each(drop);
    }
}

macro_rules! extend_with_copies {
    ($([$($params:tt)+] $target:ty: $item:ty => $copy:expr;)+) => {$(
        impl<'a, $($params)+> ParallelExtend<$item> for $target {
            fn par_extend<I: IntoParallelIterator<Item = $item>>(&mut self, par_iter: I) {
                self.par_extend(par_iter.into_par_iter().map($copy));
            }
        }
    )+};
}

extend_with_copies! {
    [T: 'a + Copy + Send + Sync] Vec<T>: &'a T => copy;
    [T: 'a + Copy + Send + Sync] VecDeque<T>: &'a T => copy;
    [T: 'a + Copy + Send + Sync] LinkedList<T>: &'a T => copy;
    [T: 'a + Copy + Ord + Send + Sync] BinaryHeap<T>: &'a T => copy;
    [T: 'a + Copy + Ord + Send + Sync] BTreeSet<T>: &'a T => copy;
    [T: 'a + Copy + Eq + Hash + Send + Sync, S: BuildHasher + Send] HashSet<T, S>: &'a T => copy;
    [K: 'a + Copy + Ord + Send + Sync, V: 'a + Copy + Send + Sync]
        BTreeMap<K, V>: (&'a K, &'a V) => copy_entry;
    [K: 'a + Copy + Eq + Hash + Send + Sync, V: 'a + Copy + Send + Sync, S: BuildHasher + Send]
        HashMap<K, V, S>: (&'a K, &'a V) => copy_entry;
}

fn copy_entry<K: Copy, V: Copy>((key, value): (&K, &V)) -> (K, V) {
    (*key, *value)
}

/// Implements `FromParallelIterator` by extending an empty collection.
macro_rules! from_empty {
    ($([$($params:tt)*] $target:ty: $item:ty;)+) => {$(
        impl<$($params)*> FromParallelIterator<$item> for $target {
            fn from_par_iter<I: IntoParallelIterator<Item = $item>>(par_iter: I) -> Self {
                let mut collection = Self::default();
                collection.par_extend(par_iter);
                collection
            }
        }
    )+};
}
pub(super) use from_empty;

from_empty! {
    [] (): ();
    [T: Send] LinkedList<T>: T;
    [T: Eq + Hash + Send, S: BuildHasher + Default + Send] HashSet<T, S>: T;
    [K: Eq + Hash + Send, V: Send, S: BuildHasher + Default + Send] HashMap<K, V, S>: (K, V);
}
