//! Indexed parallel iterators over a [`VecDeque`], from front to back.

use super::buffer::move_range_as_vec;
use crate::iter::{Chain, ParallelDrainRange, ParallelIterator};
use crate::producers::{clone_fields, drain_range, indexed, into_parallel};
use crate::{slice, vec};
use std::collections::VecDeque;
use std::mem;
use std::ops::{Range, RangeBounds};

into_parallel! {
    impl[T: Send] VecDeque<T> => IntoIter<T>: |deque| IntoIter(Vec::from(deque).into_par_iter());
    impl['a, T: Sync] &'a VecDeque<T> => Iter<'a, T>: |deque| {
        let (front, back) = deque.as_slices();
        Iter(front.into_par_iter().chain(back))
    };
    impl['a, T: Send] &'a mut VecDeque<T> => IterMut<'a, T>: |deque| {
        let (front, back) = deque.as_mut_slices();
        IterMut(front.into_par_iter().chain(back))
    };
}

/// The elements by value.
#[derive(Debug, Clone)]
pub struct IntoIter<T: Send>(vec::IntoIter<T>);

indexed!(impl[T: Send] IntoIter<T> => T, like its field);

/// The elements by shared reference.
#[derive(Debug)]
pub struct Iter<'a, T>(Chain<slice::Iter<'a, T>, slice::Iter<'a, T>>);

clone_fields!(impl[T] Iter<'_, T> { 0 });
indexed!(impl['a, T: Sync] Iter<'a, T> => &'a T, like its field);

/// The elements by mutable reference.
#[derive(Debug)]
pub struct IterMut<'a, T>(Chain<slice::IterMut<'a, T>, slice::IterMut<'a, T>>);

indexed!(impl['a, T: Send] IterMut<'a, T> => &'a mut T, like its field);

/// The elements of part of a deque, by value. They leave the deque even if this is dropped unused.
#[derive(Debug)]
pub struct Drain<'a, T> {
    deque: &'a mut VecDeque<T>,
    /// What is still to be removed.
    range: Range<usize>,
}

impl<'a, T: Send> ParallelDrainRange<usize> for &'a mut VecDeque<T> {
    type Iter = Drain<'a, T>;
    type Item = T;

    #[track_caller]
    fn par_drain<R: RangeBounds<usize>>(self, range: R) -> Self::Iter {
        Drain { range: drain_range(range, self.len()), deque: self }
    }
}

indexed! {
    impl[T: Send] Drain<'_, T> => T {
        len: |drain| drain.range.len(),
        with_producer: |mut drain, callback| {
            move_range_as_vec(drain.deque, mem::take(&mut drain.range), callback)
        },
    }
}

impl<T> Drop for Drain<'_, T> {
    fn drop(&mut self) {
        self.deque.drain(self.range.clone());
    }
}
