//! A partition that keeps the order on both sides, by way of spare room.

use std::hint::select_unpredictable;

use super::super::IsLess;

/// Moves the elements that go left of `v[pivot]` to the front, and returns how many they are.
///
/// It copies them to the front of `room` and the others to its back. Until the last comparison is
/// made `v` is only read, so a panic leaves it whole.
///
/// # Safety
///
/// `room` has space for `v.len()` elements and does not overlap `v`.
#[inline(never)]
pub(super) unsafe fn partition<T>(
    v: &mut [T],
    room: *mut T,
    pivot: usize,
    pivot_goes_left: bool,
    goes_left: &impl IsLess<T>,
) -> usize {
    let len = v.len();
    let mut places = Places { front: room, back: room.wrapping_add(len), left: 0 };
    let (before, rest) = v.split_at(pivot);
    let (pivot, after) = rest.split_first().expect("the pivot is in the slice");
    let spread = |elements: &[T], places: &mut Places<T>| {
        for element in elements {
            let place = places.next(goes_left(element, pivot));
            // SAFETY: each of the `len` elements gets one place, so they are distinct and in the room.
            unsafe { place.copy_from_nonoverlapping(element, 1) };
        }
    };
    spread(before, &mut places);
    let pivot_place = places.next(pivot_goes_left);
    spread(after, &mut places);
    // SAFETY: as for the others. It is copied last, since comparisons may change it.
    unsafe { pivot_place.copy_from_nonoverlapping(pivot, 1) };

    let left = places.left;
    if left == 0 || left == len {
        return left;
    }
    let (front, back) = v.split_at_mut(left);
    // SAFETY: the room holds each element once, and no user code runs before all are back.
    unsafe { front.as_mut_ptr().copy_from_nonoverlapping(room, left) };
    for (offset, element) in back.iter_mut().enumerate() {
        // SAFETY: likewise. The right elements lie backwards from the end of the room.
        unsafe { room.wrapping_add(len - 1 - offset).copy_to_nonoverlapping(element, 1) };
    }
    left
}

/// Hands out the places of a room from both ends.
struct Places<T> {
    front: *mut T,
    /// Moves down with every element, so that adding `left` gives the next place on either side.
    back: *mut T,
    left: usize,
}

impl<T> Places<T> {
    #[inline(always)]
    fn next(&mut self, is_left: bool) -> *mut T {
        self.back = self.back.wrapping_sub(1);
        let place = select_unpredictable(is_left, self.front, self.back).wrapping_add(self.left);
        self.left += usize::from(is_left);
        place
    }
}
