//! Indexed parallel iterators over a [`BinaryHeap`], in the arbitrary order of its storage.

use super::buffer::move_range_as_vec;
use crate::iter::ParallelDrainFull;
use crate::producers::{clone_fields, indexed, into_parallel};
use crate::{slice, vec};
use std::collections::BinaryHeap;

into_parallel! {
    impl[T: Send] BinaryHeap<T> => IntoIter<T>: |heap| IntoIter(heap.into_vec().into_par_iter());
    impl['a, T: Sync] &'a BinaryHeap<T> => Iter<'a, T>:
        |heap| Iter(slice::Iter::new(heap.as_slice()));
}

/// The items by value.
#[derive(Debug, Clone)]
pub struct IntoIter<T>(vec::IntoIter<T>);

indexed!(impl[T: Send] IntoIter<T> => T, like its field);

/// The items by shared reference.
#[derive(Debug)]
pub struct Iter<'a, T>(slice::Iter<'a, T>);

clone_fields!(impl[T] Iter<'_, T> { 0 });
indexed!(impl['a, T: Sync] Iter<'a, T> => &'a T, like its field);

/// The items by value. The heap keeps its capacity, and is emptied even if this is dropped unused.
#[derive(Debug)]
pub struct Drain<'a, T> {
    heap: &'a mut BinaryHeap<T>,
}

impl<'a, T: Ord + Send> ParallelDrainFull for &'a mut BinaryHeap<T> {
    type Iter = Drain<'a, T>;
    type Item = T;

    fn par_drain(self) -> Self::Iter {
        Drain { heap: self }
    }
}

indexed! {
    impl[T: Ord + Send] Drain<'_, T> => T {
        len: |drain| drain.heap.len(),
        with_producer: |drain, callback| {
            let all = 0..drain.heap.len();
            move_range_as_vec(drain.heap, all, callback)
        },
    }
}

impl<T> Drop for Drain<'_, T> {
    fn drop(&mut self) {
        self.heap.clear();
    }
}
