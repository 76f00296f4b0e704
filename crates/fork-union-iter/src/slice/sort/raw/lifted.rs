//! Loops that lift one element out of a slice, so that they can move the others instead of swapping.

use std::mem::ManuallyDrop;

use super::super::IsLess;

/// An element lifted out of a slice, which drops into the gap when the loop ends or panics.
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

/// A stable sort for a few elements.
#[inline(never)]
pub(crate) fn insertion_sort<T>(v: &mut [T], is_less: &impl IsLess<T>) {
    for next in 1..v.len() {
        if !is_less(&v[next], &v[next - 1]) {
            continue;
        }
        let base = v.as_mut_ptr();
        let gap = base.wrapping_add(next);
        // SAFETY: `next` is in the slice, and `Lifted` puts the element back.
        let mut lifted = Lifted { element: ManuallyDrop::new(unsafe { gap.read() }), gap };
        loop {
            let greater = lifted.gap.wrapping_sub(1);
            // SAFETY: the gap is not at the start, so an element precedes it, and becomes the gap.
            unsafe { lifted.gap.copy_from_nonoverlapping(greater, 1) };
            lifted.gap = greater;
            // SAFETY: it is read only if the gap is not at the start, so an element precedes it.
            if greater == base || !is_less(&lifted.element, unsafe { &*greater.wrapping_sub(1) }) {
                break;
            }
        }
    }
}
