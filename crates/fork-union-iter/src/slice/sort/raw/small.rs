//! Running a sorting network without branching on its comparisons.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;

use super::super::IsLess;
use super::super::network::{self, MAX_LEN};

/// Sorts `v`, which has at most [`MAX_LEN`] elements.
#[inline(never)]
pub(crate) fn sort_by_network<T>(v: &mut [T], is_less: &impl IsLess<T>) {
    let base = v.as_mut_ptr();
    for (low, high) in network::pairs(v.len()) {
        // SAFETY: `low < high < v.len()`, so the two are distinct elements of `v`.
        let [low, high] = [low, high].map(|position| unsafe { &mut *base.wrapping_add(position) });
        let inverted = is_less(high, low);
        let (low, high) = (std::ptr::from_mut(low), std::ptr::from_mut(high));
        // A choice between two floats compiles to a branch, so what may be one goes as an integer.
        let swap_if = match size_of::<T>() {
            4 => swap_if::<T, u32>,
            8 => swap_if::<T, u64>,
            _ => swap_if::<T, T>,
        };
        // SAFETY: both are valid, and the sizes match.
        unsafe { swap_if(inverted, low, high) };
    }
}

/// # Safety
///
/// `a` and `b` are valid for reads and writes, and `Bits` has the size of `T`.
#[inline(always)]
unsafe fn swap_if<T, Bits>(swaps: bool, a: *mut T, b: *mut T) {
    let [a, b] = [a, b].map(<*mut T>::cast::<MaybeUninit<Bits>>);
    // SAFETY: the caller's pointers are readable for the size of `Bits`. `MaybeUninit` holds any bytes,
    // and keeps the copies from being dropped.
    let copy = |place: *mut MaybeUninit<Bits>| unsafe { place.read_unaligned() };
    let first = select_unpredictable(swaps, copy(b), copy(a));
    let second = select_unpredictable(swaps, copy(a), copy(b));
    for (place, element) in [(a, first), (b, second)] {
        // SAFETY: the two elements go back to the two places, with no user code in between.
        unsafe { place.write_unaligned(element) };
    }
}

/// Copies the at most [`MAX_LEN`] elements of `v` to `out` in stable order.
///
/// The network sorts pointers, whose addresses break ties, and nothing is copied until it is done.
///
/// # Safety
///
/// `out` has room for `v.len()` elements and does not overlap `v`.
#[inline(never)]
pub(super) unsafe fn copy_sorted<T>(v: &[T], out: *mut T, is_less: &impl IsLess<T>) {
    let mut order = [MaybeUninit::<&T>::uninit(); MAX_LEN];
    for (slot, element) in order.iter_mut().zip(v) {
        slot.write(element);
    }
    let order = order.as_mut_ptr().cast::<&T>();
    // SAFETY: only called with positions below `v.len()`, which were written above.
    let get = |position: usize| unsafe { order.wrapping_add(position).read() };
    for (low, high) in network::pairs(v.len()) {
        let (a, b) = (get(low), get(high));
        let a_first = std::ptr::from_ref(a) < std::ptr::from_ref(b);
        let (earlier, later) =
            (select_unpredictable(a_first, a, b), select_unpredictable(a_first, b, a));
        let inverted = is_less(later, earlier);
        let lesser = select_unpredictable(inverted, later, earlier);
        let greater = select_unpredictable(inverted, earlier, later);
        for (position, element) in [(low, lesser), (high, greater)] {
            // SAFETY: the network's positions are below `v.len()`.
            unsafe { order.wrapping_add(position).write(element) };
        }
    }
    for position in 0..v.len() {
        // SAFETY: the caller's promise.
        unsafe { out.wrapping_add(position).copy_from_nonoverlapping(get(position), 1) };
    }
}

/// Sorts at most [`MAX_LEN`] elements, moving each only twice. Needs stack room for that many.
#[inline(never)]
pub(crate) fn sort_through_stack<T>(v: &mut [T], is_less: &impl IsLess<T>) {
    assert!(v.len() <= MAX_LEN);
    let mut room = MaybeUninit::<[T; MAX_LEN]>::uninit();
    let room = room.as_mut_ptr().cast::<T>();
    // SAFETY: there is room for `v`, by the assertion.
    unsafe { copy_sorted(v, room, is_less) };
    // SAFETY: the room holds each element of `v` once.
    unsafe { v.as_mut_ptr().copy_from_nonoverlapping(room, v.len()) };
}
