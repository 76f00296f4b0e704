//! The parallel iterator that moves items out of an array. Borrowing ones are in [`slice`](mod@slice).

use crate::producers::owned::move_array;
use crate::producers::{indexed, into_parallel};
use crate::slice;

into_parallel! {
    impl['data, T: Sync, const N: usize] &'data [T; N] => slice::Iter<'data, T>:
        |array| slice::Iter::new(array);
    impl['data, T: Send, const N: usize] &'data mut [T; N] => slice::IterMut<'data, T>:
        |array| slice::IterMut::new(array);
    impl[T: Send, const N: usize] [T; N] => IntoIter<T, N>: |array| IntoIter { array };
}

/// The items of an array, by value.
#[derive(Debug, Clone)]
pub struct IntoIter<T, const N: usize> {
    array: [T; N],
}

indexed! {
    impl[T: Send, const N: usize] IntoIter<T, N> => T {
        len: |_| N,
        with_producer: |iter, callback| move_array(iter.array, callback),
    }
}
