//! Parallel iterators over a [`HashSet`], in the order of its sequential ones.

use super::bookmarks::drive_bookmarked;
use super::buffer::{buffered, buffered_items};
use crate::iter::{IntoParallelIterator, ParallelDrainFull};
use crate::producers::{clone_fields, into_parallel, unindexed};
use crate::vec;
use std::collections::{HashSet, hash_set};
use std::marker::PhantomData;

buffered! {
    /// The members by value.
    IntoIter[T] of T, for[T: Send] with S in HashSet<T, S>;
}

/// The members by shared reference.
#[derive(Debug)]
pub struct Iter<'a, T>(hash_set::Iter<'a, T>);

clone_fields!(impl[T] Iter<'_, T> { 0 });

into_parallel! {
    impl['a, T: Sync, S] &'a HashSet<T, S> => Iter<'a, T>: |set| Iter(set.iter());
}

unindexed! {
    impl['a, T: Sync] Iter<'a, T> => &'a T {
        len: |iter| iter.0.len(),
        drive: |iter, consumer| drive_bookmarked(iter.0, consumer),
        fold_inline: |iter, folder| folder.consume_iter(iter.0),
    }
}

/// The members by value, taken from a set that keeps its capacity.
#[derive(Debug)]
pub struct Drain<'a, T>(vec::IntoIter<T>, PhantomData<&'a mut HashSet<T>>);

impl<'a, T: Send, S> ParallelDrainFull for &'a mut HashSet<T, S> {
    type Iter = Drain<'a, T>;
    type Item = T;

    fn par_drain(self) -> Self::Iter {
        Drain(Vec::from_iter(self.drain()).into_par_iter(), PhantomData)
    }
}

buffered_items!(impl[T: Send] Drain<'_, T> => T);
