//! Ways to move the elements that belong left of a pivot to the front of a slice.
//!
//! Each takes `goes_left(element, pivot)` and returns how many elements went left.

use std::ops::Range;

use super::pieces::{self, fork};
use super::{IsLess, raw};

/// Partitions `v` around `v[pivot]`, which ends between the two sides.
///
/// More than one chunk means that `v` starts with a sorted sample whose median is the pivot.
pub(super) fn around<T: Send>(
    v: &mut [T],
    pivot: usize,
    chunks: usize,
    goes_left: &impl IsLess<T>,
) -> usize {
    if chunks > 1 {
        return parallel(v, pivot, chunks, &|v, pivot| serial(v, pivot, goes_left));
    }
    v.swap(0, pivot);
    let (pivot, rest) = v.split_at_mut(1);
    let mid = serial(rest, &pivot[0], goes_left);
    v.swap(0, mid);
    mid
}

pub(super) fn serial<T>(v: &mut [T], pivot: &T, goes_left: &impl IsLess<T>) -> usize {
    if pieces::moves_cheaply::<T>() {
        raw::partition_by_sweep(v, pivot, goes_left)
    } else {
        by_blocks(v, pivot, goes_left)
    }
}

/// Notes the misplaced elements of a block at each end as bits, then swaps them in pairs.
#[inline(never)]
fn by_blocks<T>(v: &mut [T], pivot: &T, goes_left: &impl IsLess<T>) -> usize {
    const BLOCK: usize = u64::BITS as usize;
    let push = |bits: u64, bit: bool| bits << 1 | u64::from(bit);
    let pop = |bits: &mut u64| {
        let offset = bits.trailing_zeros() as usize;
        *bits &= *bits - 1;
        offset
    };

    // `v[low..high]` is unread. Bit `i` stands for `v[left_base + i]` or `v[right_base - i]`.
    let (mut low, mut high) = (0, v.len());
    let (mut left_bits, mut left_base, mut right_bits, mut right_base) = (0, 0, 0, 0);
    while low < high {
        if left_bits == 0 {
            let len = BLOCK.min(high - low);
            left_bits = v[low..low + len].iter().rfold(0, |b, x| push(b, !goes_left(x, pivot)));
            (left_base, low) = (low, low + len);
        } else {
            let len = BLOCK.min(high - low);
            right_bits = v[high - len..high].iter().fold(0, |b, x| push(b, goes_left(x, pivot)));
            (right_base, high) = (high - 1, high - len);
        }
        while left_bits != 0 && right_bits != 0 {
            v.swap(left_base + pop(&mut left_bits), right_base - pop(&mut right_bits));
        }
    }

    // One block may still hold misplaced elements. They cross the boundary, outermost first.
    let mid = low + right_bits.count_ones() as usize - left_bits.count_ones() as usize;
    if left_bits != 0 {
        let block = u64::MAX >> (BLOCK - (low - left_base));
        right_bits = (!left_bits & block).reverse_bits() >> (BLOCK - (low - left_base));
        right_base = low - 1;
    } else if right_bits != 0 {
        let block = u64::MAX >> (BLOCK - (right_base + 1 - low));
        left_bits = (!right_bits & block).reverse_bits() >> (BLOCK - (right_base + 1 - low));
        left_base = low;
    }
    while left_bits != 0 && right_bits != 0 {
        let (left, right) = (left_base + pop(&mut left_bits), right_base - pop(&mut right_bits));
        if left >= mid {
            break;
        }
        v.swap(left, right);
    }
    mid
}

/// [`serial`] with its comparison erased, so that sorts of one element type share the code below.
type Serial<'a, T> = dyn Fn(&mut [T], &T) -> usize + Sync + 'a;

/// Partitions `v` in `chunks` parallel chunks. `v[..=2 * pivot]` is a sorted sample.
///
/// Threads cannot share the pivot, which may not be `Sync`. Each borrows two of its neighbours in
/// the sample instead: an element left of the lower one is left of the pivot, and likewise on the
/// right. Only the few elements between the two meet the pivot itself.
#[inline(never)]
fn parallel<T: Send>(v: &mut [T], pivot: usize, chunks: usize, serial: &Serial<'_, T>) -> usize {
    let (sample, rest) = v.split_at_mut(2 * pivot + 1);
    let (below, above) = sample.split_at_mut(pivot);
    let group = |chunk: &mut [T], below: Option<&T>, above: Option<&T>| {
        let (below, above) = below.zip(above).expect("each chunk has both pivots");
        let left = serial(chunk, below);
        left..left + serial(&mut chunk[left..], above)
    };
    let unsure =
        bracket(rest, chunks, &mut below[pivot - chunks..], &mut above[1..=chunks], &group);
    let left = unsure.start + serial(&mut rest[unsure], &above[0]);
    exchange(&mut v[pivot + 1..], pivot, left);
    v.swap(pivot, pivot + left);
    pivot + left
}

/// Groups one chunk by its lower and its upper pivot, and returns where the unsure elements are.
type Group<'a, T> = dyn Fn(&mut [T], Option<&T>, Option<&T>) -> Range<usize> + Sync + 'a;

/// Groups `v` into left, unsure and right elements, in `chunks` parallel chunks, and returns where
/// the unsure ones are. `below` and `above` each have a pivot for every chunk, or are empty.
pub(super) fn bracket<T: Send>(
    v: &mut [T],
    chunks: usize,
    below: &mut [T],
    above: &mut [T],
    group: &Group<'_, T>,
) -> Range<usize> {
    if chunks == 1 {
        return group(v, below.first(), above.first());
    }
    let (half, mid) = (chunks / 2, v.len() / chunks * (chunks / 2));
    let (v_a, v_b) = v.split_at_mut(mid);
    let (below_a, below_b) = below.split_at_mut(below.len() / 2);
    let (above_a, above_b) = above.split_at_mut(above.len() / 2);
    let (mut a, mut b) = (0..0, 0..0);
    fork(
        || a = bracket(v_a, half, below_a, above_a, group),
        || b = bracket(v_b, chunks - half, below_b, above_b, group),
    );
    let (right_a, left_b) = (mid - a.end, b.start);
    exchange(&mut v[a.end..], right_a, left_b);
    exchange(&mut v[a.start..], a.len(), left_b);
    exchange(&mut v[a.end + left_b..], right_a, b.len());
    a.start + b.start..a.end + b.end
}

/// Makes the two groups at the start of `v` change places. The order within a group is lost.
#[inline(never)]
pub(super) fn exchange<T: Send>(v: &mut [T], first_len: usize, second_len: usize) {
    let moved = first_len.min(second_len);
    let (front, back) = v[..first_len + second_len].split_at_mut(first_len.max(second_len));
    pieces::zip(&mut front[..moved], back, &<[T]>::swap_with_slice);
}
