//! A slice's elements and its overlapping windows.

use std::slice;

use crate::iter::plumbing::{Folder, Producer};
use crate::producers::{Sequence, clone_fields, indexed, into_parallel, producer};

into_parallel! {
    impl['data, T: Sync] &'data [T] => Iter<'data, T>: |slice| Iter::new(slice);
    impl['data, T: Sync] &'data Box<[T]> => Iter<'data, T>: |slice| Iter::new(slice);
    impl['data, T: Send] &'data mut [T] => IterMut<'data, T>: |slice| IterMut::new(slice);
    impl['data, T: Send] &'data mut Box<[T]> => IterMut<'data, T>: |slice| IterMut::new(slice);
}

/// Shared references to the elements of a slice.
#[derive(Debug)]
pub struct Iter<'data, T> {
    slice: &'data [T],
}

impl<'data, T> Iter<'data, T> {
    pub(crate) fn new(slice: &'data [T]) -> Self {
        Self { slice }
    }
}

indexed! {
    impl['data, T: Sync] Iter<'data, T> => &'data T {
        len: |iter| iter.slice.len(),
        producer: |iter| Elements(iter.slice),
    }
}

/// A piece of [`Iter`], and an iterator that counts its elements down.
///
/// A search asks whether a group of items is left, and then takes it. From a count the compiler can
/// tell that none of them is missing, which it cannot from std's two pointers.
struct Elements<'data, T>(&'data [T]);

impl<'data, T: Sync> Producer for Elements<'data, T> {
    type Item = &'data T;
    type IntoIter = slice::Iter<'data, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }

    #[inline]
    fn split_at(self, index: usize) -> (Self, Self) {
        let (front, back) = self.0.split_at(index);
        (Self(front), Self(back))
    }

    #[inline]
    fn fold_with<F: Folder<&'data T>>(self, folder: F) -> F {
        // Items that go in bulk fare better in std's iterator.
        if const { F::CAN_STOP } { folder.consume_iter(self) } else { folder.consume_iter(self.0) }
    }
}

impl<'data, T> Iterator for Elements<'data, T> {
    type Item = &'data T;

    #[inline]
    fn next(&mut self) -> Option<&'data T> {
        self.0.split_off_first()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

/// Mutable references to the elements of a slice.
#[derive(Debug)]
pub struct IterMut<'data, T> {
    slice: &'data mut [T],
}

impl<'data, T> IterMut<'data, T> {
    pub(crate) fn new(slice: &'data mut [T]) -> Self {
        Self { slice }
    }
}

indexed! {
    impl['data, T: Send] IterMut<'data, T> => &'data mut T {
        len: |iter| iter.slice.len(),
        producer: |iter| producer(iter.slice, Sequence::cut, <[T]>::iter_mut),
    }
}

/// Made by [`par_windows`](super::ParallelSlice::par_windows).
#[derive(Debug)]
pub struct Windows<'data, T> {
    pub(super) slice: &'data [T],
    pub(super) size: usize,
}

indexed! {
    impl['data, T: Sync] Windows<'data, T> => &'data [T] {
        len: |iter| iter.slice.len().saturating_sub(iter.size - 1),
        producer: |Windows { slice, size }| windows(slice, size, move |piece| piece.windows(size)),
    }
}

/// Made by [`par_array_windows`](super::ParallelSlice::par_array_windows).
#[derive(Debug)]
pub struct ArrayWindows<'data, T: Sync, const N: usize> {
    pub(super) slice: &'data [T],
}

indexed! {
    impl['data, T: Sync, const N: usize] ArrayWindows<'data, T, N> => &'data [T; N] {
        len: |iter| iter.slice.len().saturating_sub(N - 1),
        producer: |iter| windows(iter.slice, N, |piece| {
            piece.windows(N).map(|window| window.try_into().expect("a window has N elements"))
        }),
    }
}

clone_fields! {
    impl[T] Iter<'_, T> { slice }
    impl[T] Windows<'_, T> { slice, size }
    impl[T: Sync, const N: usize] ArrayWindows<'_, T, N> { slice }
}

/// A producer whose neighbouring pieces share `size - 1` elements.
fn windows<'data, T: Sync, I: DoubleEndedIterator + ExactSizeIterator>(
    slice: &'data [T],
    size: usize,
    items: impl Fn(&'data [T]) -> I + Copy + Send,
) -> impl Producer<Item = I::Item> {
    let split_at = move |piece: &'data [T], index: usize| {
        (&piece[..piece.len().min(index + (size - 1))], &piece[index..])
    };
    producer(slice, split_at, items)
}
