//! Moves items out of a buffer from many threads. This is the sources' only `unsafe` code.
//!
//! The buffer's owner first forgets the items, and then lends their slots to an [`Owned`], which
//! alone yields or drops them. So a panic or an early stop drops each item once, and
//! `mem::forget` on any piece only leaks.

use super::producer;
use crate::iter::plumbing::{Producer, ProducerCallback};
use std::mem::{self, MaybeUninit};
use std::ops::Range;
use std::{ptr, slice};

/// Hands `callback` the items of an array.
#[inline]
pub(crate) fn move_array<T: Send, CB: ProducerCallback<T>, const N: usize>(
    array: [T; N],
    callback: CB,
) -> CB::Output {
    let mut slots = array.map(MaybeUninit::new);
    // SAFETY: every slot was just filled, and `slots` neither reads nor drops them again.
    callback.callback(unsafe { Owned::producer(&mut slots) })
}

/// Hands `callback` the items of `vec[range]`, and closes the gap when it returns or unwinds.
#[inline]
pub(crate) fn move_range<T: Send, CB: ProducerCallback<T>>(
    vec: &mut Vec<T>,
    range: Range<usize>,
    callback: CB,
) -> CB::Output {
    let width = vec[range.clone()].len();
    let tail = vec.len() - range.end;
    // SAFETY: the indexing above checked that this shortens the vector.
    unsafe { vec.set_len(range.start) };
    let gap = Gap { vec, width, tail };
    let slots = &mut gap.vec.spare_capacity_mut()[..width];
    // SAFETY: these slots held `vec[range]`. The vector has let go of them, and `Gap` only
    // overwrites them.
    callback.callback(unsafe { Owned::producer(slots) })
}

/// A vector whose spare capacity starts with `width` lent slots and then `tail` items of its own.
struct Gap<'a, T> {
    vec: &'a mut Vec<T>,
    width: usize,
    tail: usize,
}

impl<T> Drop for Gap<'_, T> {
    fn drop(&mut self) {
        let len = self.vec.len() + self.tail;
        let gap = self.vec.spare_capacity_mut().as_mut_ptr();
        // SAFETY: both runs of `tail` slots lie within the vector's former length, and the loan
        // of the gap has ended.
        unsafe { ptr::copy(gap.wrapping_add(self.width), gap, self.tail) };
        // SAFETY: the tail's items now directly follow the vector's.
        unsafe { self.vec.set_len(len) };
    }
}

/// Owns the item in each slot that it has not yet passed, but not the slots' memory.
struct Owned<'a, T>(slice::IterMut<'a, MaybeUninit<T>>);

impl<'a, T: Send> Owned<'a, T> {
    /// # Safety
    ///
    /// Every slot must hold an item that nothing else will read or drop.
    unsafe fn producer(slots: &'a mut [MaybeUninit<T>]) -> impl Producer<Item = T> {
        producer(Self(slots.iter_mut()), Self::split_at, |items| items)
    }

    fn split_at(mut self, index: usize) -> (Self, Self) {
        // Checked while `self` still owns the items, so that a bad index does not leak them.
        assert!(index <= self.len(), "split index is past the end of the producer");
        let (front, back) = mem::take(&mut self.0).into_slice().split_at_mut(index);
        (Self(front.iter_mut()), Self(back.iter_mut()))
    }
}

impl<T> Iterator for Owned<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        // SAFETY: the slot holds an item of ours, and is now behind us.
        self.0.next().map(|slot| unsafe { slot.assume_init_read() })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<T> DoubleEndedIterator for Owned<'_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        // SAFETY: as in `next`.
        self.0.next_back().map(|slot| unsafe { slot.assume_init_read() })
    }
}

impl<T> ExactSizeIterator for Owned<'_, T> {}

impl<T> Drop for Owned<'_, T> {
    fn drop(&mut self) {
        let rest = ptr::from_mut(mem::take(&mut self.0).into_slice()) as *mut [T];
        // SAFETY: the remaining slots hold items of ours. Dropping them as a slice carries on
        // past an item whose `Drop` panics.
        unsafe { ptr::drop_in_place(rest) };
    }
}
