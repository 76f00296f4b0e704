//! Parallel iterators that move items out of a `Vec`. Borrowing ones are in [`slice`](mod@slice).

use crate::iter::ParallelDrainRange;
use crate::producers::owned::move_range;
use crate::producers::{drain_range, indexed, into_parallel};
use crate::slice;
use std::mem;
use std::ops::{Range, RangeBounds};

into_parallel! {
    impl['data, T: Sync] &'data Vec<T> => slice::Iter<'data, T>: |vec| slice::Iter::new(vec);
    impl['data, T: Send] &'data mut Vec<T> => slice::IterMut<'data, T>:
        |vec| slice::IterMut::new(vec);
    impl[T: Send] Vec<T> => IntoIter<T>: |vec| IntoIter { vec };
    impl[T: Send] Box<[T]> => IntoIter<T>: |boxed| IntoIter { vec: boxed.into_vec() };
}

/// The items of a vector or boxed slice, by value.
#[derive(Debug, Clone)]
pub struct IntoIter<T> {
    vec: Vec<T>,
}

indexed! {
    impl[T: Send] IntoIter<T> => T {
        len: |iter| iter.vec.len(),
        with_producer: |IntoIter { mut vec }, callback| {
            let all = 0..vec.len();
            move_range(&mut vec, all, callback)
        },
    }
}

/// The items of part of a vector, by value. They leave the vector even if this is dropped unused.
#[derive(Debug)]
pub struct Drain<'data, T: Send> {
    vec: &'data mut Vec<T>,
    /// What is still to be removed.
    range: Range<usize>,
}

impl<'data, T: Send> ParallelDrainRange<usize> for &'data mut Vec<T> {
    type Iter = Drain<'data, T>;
    type Item = T;

    #[track_caller]
    fn par_drain<R: RangeBounds<usize>>(self, range: R) -> Self::Iter {
        Drain { range: drain_range(range, self.len()), vec: self }
    }
}

indexed! {
    impl[T: Send] Drain<'_, T> => T {
        len: |drain| drain.range.len(),
        with_producer: |mut drain, callback| {
            move_range(drain.vec, mem::take(&mut drain.range), callback)
        },
    }
}

impl<T: Send> Drop for Drain<'_, T> {
    fn drop(&mut self) {
        self.vec.drain(self.range.clone());
    }
}
