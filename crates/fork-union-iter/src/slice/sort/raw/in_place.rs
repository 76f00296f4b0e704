//! The quicksort's two inner loops, which move small elements without branching.

use std::hint::select_unpredictable;
use std::mem::{ManuallyDrop, MaybeUninit};

use super::super::{IsLess, network};

/// Sorts `v`, which has at most [`network::MAX_LEN`] elements.
#[inline(never)]
pub(crate) fn sort_by_network<T>(v: &mut [T], is_less: &impl IsLess<T>) {
    let base = v.as_mut_ptr();
    for (low, high) in network::pairs(v.len()) {
        // SAFETY: `low < high < v.len()`, so the two are distinct elements of `v`.
        let [low, high] = [low, high].map(|position| unsafe { &mut *base.wrapping_add(position) });
        let inverted = is_less(high, low);
        let (low, high) = (std::ptr::from_mut(low), std::ptr::from_mut(high));
        // SAFETY: both are valid, and `MaybeUninit` keeps the copies from being dropped.
        let copy = |element: *mut T| unsafe { element.cast::<MaybeUninit<T>>().read() };
        let lesser = select_unpredictable(inverted, copy(high), copy(low));
        let greater = select_unpredictable(inverted, copy(low), copy(high));
        for (place, element) in [(low, lesser), (high, greater)] {
            // SAFETY: the two elements go back to the two places, with no user code in between.
            unsafe { place.cast::<MaybeUninit<T>>().write(element) };
        }
    }
}

/// An element lifted out of a slice, which drops into the gap when the sweep ends or panics.
struct Lifted<T> {
    element: ManuallyDrop<T>,
    gap: *mut T,
}

impl<T> Drop for Lifted<T> {
    fn drop(&mut self) {
        // SAFETY: `gap` is the one place in the slice that holds no element.
        unsafe { self.gap.copy_from_nonoverlapping(&*self.element, 1) };
    }
}

/// Lomuto's partition with a travelling gap: two moves an element, whichever side it belongs to.
/// Returns how many elements went left.
#[inline(never)]
pub(crate) fn partition_by_sweep<T>(v: &mut [T], pivot: &T, goes_left: &impl IsLess<T>) -> usize {
    let Some(first) = v.first() else { return 0 };
    let first_goes_left = goes_left(first, pivot);
    let (base, len) = (v.as_mut_ptr(), v.len());
    // SAFETY: `v` is not empty, and `Lifted` puts the element back.
    let mut lifted = Lifted { element: ManuallyDrop::new(unsafe { base.read() }), gap: base };

    // The slice holds `left` left elements, then right elements, the gap, and unread elements.
    let mut left = 0;
    let mut step = |position: usize| {
        let (next, boundary) = (base.wrapping_add(position), base.wrapping_add(left));
        // SAFETY: `next` is the first unread element.
        left += usize::from(goes_left(unsafe { &*next }, pivot));
        // SAFETY: `boundary` is the first right element, or the gap itself. It becomes the gap.
        unsafe { base.wrapping_add(position - 1).copy_from(boundary, 1) };
        // SAFETY: `next` lies past the gap at `boundary`, and becomes the gap in turn.
        unsafe { boundary.copy_from_nonoverlapping(next, 1) };
        lifted.gap = next;
    };
    (1..len).for_each(&mut step);
    drop(lifted);
    v.swap(left, len - 1);
    left + usize::from(first_goes_left)
}
