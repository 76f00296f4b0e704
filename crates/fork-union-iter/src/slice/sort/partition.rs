//! Ways to move the elements that belong left of a pivot to the front of a slice.
//!
//! Each takes `goes_left(element, pivot)` and returns how many elements went left.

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

fn serial<T>(v: &mut [T], pivot: &T, goes_left: &impl IsLess<T>) -> usize {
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
    let [left, unsure, _] =
        bracket(rest, &mut below[pivot - chunks..], &mut above[1..=chunks], serial);
    let left = left + serial(&mut rest[left..left + unsure], &above[0]);
    exchange(&mut v[pivot + 1..], pivot, left);
    v.swap(pivot, pivot + left);
    pivot + left
}

/// Groups `v` into left, unsure and right elements, one chunk to each pair of stand-in pivots.
/// Returns the three lengths.
fn bracket<T: Send>(
    v: &mut [T],
    below: &mut [T],
    above: &mut [T],
    serial: &Serial<'_, T>,
) -> [usize; 3] {
    if let ([below], [above]) = (&*below, &*above) {
        let left = serial(v, below);
        let unsure = serial(&mut v[left..], above);
        return [left, unsure, v.len() - left - unsure];
    }
    let half = below.len() / 2;
    let (v_a, v_b) = v.split_at_mut(v.len() / below.len() * half);
    let (below_a, below_b) = below.split_at_mut(half);
    let (above_a, above_b) = above.split_at_mut(half);
    let mut groups = [[0; 3]; 2];
    let [a, b] = &mut groups;
    fork(
        || *a = bracket(v_a, below_a, above_a, serial),
        || *b = bracket(v_b, below_b, above_b, serial),
    );
    let [[left_a, unsure_a, right_a], [left_b, unsure_b, right_b]] = groups;
    exchange(&mut v[left_a + unsure_a..], right_a, left_b);
    exchange(&mut v[left_a..], unsure_a, left_b);
    exchange(&mut v[left_a + left_b + unsure_a..], right_a, unsure_b);
    [left_a + left_b, unsure_a + unsure_b, right_a + right_b]
}

/// Makes the two groups at the start of `v` change places. The order within a group is lost.
#[inline(never)]
fn exchange<T: Send>(v: &mut [T], first_len: usize, second_len: usize) {
    let moved = first_len.min(second_len);
    let (front, back) = v[..first_len + second_len].split_at_mut(first_len.max(second_len));
    pieces::zip(&mut front[..moved], back, &<[T]>::swap_with_slice);
}
