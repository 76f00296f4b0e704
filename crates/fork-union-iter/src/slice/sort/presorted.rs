//! Shortcuts for input that is already in order, or nearly so.

use std::sync::atomic::{AtomicBool, Ordering};

use super::pieces::{self, fork, min_sort_fork};
use super::{IsLess, raw};

/// The shortest slice for which one comparison an element repays a fork.
const MIN_SCAN_FORK: usize = 4096;

/// Looking for order in shorter slices costs random input dearly, so it takes a reason.
pub(super) const MIN_BLIND_LOOK_LEN: usize = 256;

/// How much order a slice had.
#[derive(PartialEq)]
pub(super) enum Found {
    /// It ascended or strictly descended, and is now sorted.
    Sorted,
    /// Only its start did.
    OrderedStart,
    /// Not even its start did.
    Disorder,
}

/// Sorts `v` stably if it is tiny or already in order, and says whether it did.
pub(super) fn finish_if_easy<T: Send>(v: &mut [T], is_less: &impl IsLess<T>) -> bool {
    /// Up to this length, setting up a sort costs more than it saves.
    const TINY_LEN: usize = 20;

    if size_of::<T>() == 0 {
        return true;
    }
    if v.len() <= TINY_LEN {
        raw::insertion_sort(v, is_less);
        return true;
    }
    finish_if_monotonic(v, is_less) == Found::Sorted
}

/// Sorts `v` if it ascends or strictly descends. Otherwise leaves it as it is.
#[inline(never)]
pub(super) fn finish_if_monotonic<T: Send>(v: &mut [T], is_less: &impl IsLess<T>) -> Found {
    /// Few random slices start with this many elements in order.
    const START_LEN: usize = 6;

    let [first, second, ..] = &*v else { return Found::Sorted };
    let descends = is_less(second, first);
    let start_len = START_LEN.min(v.len());
    if has_turn(&v[1..start_len], descends, is_less) {
        return Found::Disorder;
    }
    let turned = AtomicBool::new(false);
    find_turn(&mut v[start_len - 1..], descends, &turned, is_less);
    if turned.into_inner() {
        return Found::OrderedStart;
    }
    if descends {
        pieces::reverse(v);
    }
    Found::Sorted
}

/// Whether `v` starts and ends with equal elements, which is a reason to look for order in it.
#[inline]
pub(super) fn ends_tie<T>(v: &[T], is_less: &impl IsLess<T>) -> bool {
    // One branch, which random input always takes the same way.
    matches!(v, [first, .., last] if is_less(first, last) == is_less(last, first))
}

/// Whether `v` is long enough to tell, and none of a few stretches across it is in order.
pub(super) fn seems_shuffled<T>(v: &[T], is_less: &impl IsLess<T>) -> bool {
    const STRETCHES: usize = 8;
    /// So long that it is rarely in order by chance, even with two distinct keys.
    const STRETCH_LEN: usize = 12;

    let stride = v.len() / STRETCHES;
    stride >= STRETCH_LEN
        && (0..STRETCHES)
            .map(|index| &v[index * stride..][..STRETCH_LEN])
            .all(|stretch| has_turn(stretch, is_less(&stretch[1], &stretch[0]), is_less))
}

/// Whether two neighbours in `v` go against the direction `descends`.
#[inline(never)]
fn has_turn<T>(v: &[T], descends: bool, is_less: &impl IsLess<T>) -> bool {
    if descends {
        any_neighbours(v, |pair| !is_less(&pair[1], &pair[0]))
    } else {
        any_neighbours(v, |pair| is_less(&pair[1], &pair[0]))
    }
}

/// `v.windows(2).any(test)`, unrolled, since for simple elements the loop costs more than the test.
fn any_neighbours<T>(mut v: &[T], test: impl Fn(&[T]) -> bool) -> bool {
    const BLOCK: usize = 8;

    while let Some(block) = v.first_chunk::<{ BLOCK + 1 }>() {
        if block.windows(2).any(&test) {
            return true;
        }
        v = &v[BLOCK..];
    }
    v.windows(2).any(test)
}

/// A parallel [`has_turn`] that answers by setting `turned`.
///
/// Relaxed is enough: the flag publishes no data, and `fork` orders it before the final read.
fn find_turn<T: Send>(v: &mut [T], descends: bool, turned: &AtomicBool, is_less: &impl IsLess<T>) {
    if turned.load(Ordering::Relaxed) {
        return;
    }
    let (mid, is_short) = (v.len() / 2, v.len() < MIN_SCAN_FORK);
    if has_turn(if is_short { v } else { &v[mid - 1..=mid] }, descends, is_less) {
        turned.store(true, Ordering::Relaxed);
    } else if !is_short {
        let (low, high) = v.split_at_mut(mid);
        let search = |half| find_turn(half, descends, turned, is_less);
        fork(|| search(low), || search(high));
    }
}

/// Says whether `v` seems mostly in order, after reversing it if it seems mostly to descend.
pub(super) fn align_with_trend<T: Send>(v: &mut [T], is_less: &impl IsLess<T>) -> bool {
    /// Evenly spaced elements that tell the trend.
    const PROBES: usize = 16;
    /// How many of the probes may go against the trend.
    const STRAY_PROBES: usize = 2;

    let stride = v.len() / PROBES;
    if stride < 4 {
        return false;
    }
    let probe = |index: usize| &v[index * stride];
    let descents = (1..PROBES).filter(|&index| is_less(probe(index), probe(index - 1))).count();
    let descends = descents >= PROBES - 1 - STRAY_PROBES;
    if descends {
        pieces::reverse(v);
    }
    descends || descents <= STRAY_PROBES
}

/// Moves an ascending subsequence of `v` to the front and returns its length, or zero if it leaves
/// too many outliers. Equal elements do not keep their order.
pub(super) fn separate_outliers<T>(v: &mut [T], is_less: &impl IsLess<T>) -> usize {
    /// Outliers tolerated on top of a third of the elements seen.
    const SLACK: usize = 32;

    // Of two elements out of order either may be the outlier, so both are set aside.
    let mut kept = 0;
    for next in 0..v.len() {
        if kept == 0 || !is_less(&v[next], &v[kept - 1]) {
            v.swap(kept, next);
            kept += 1;
        } else if next - kept > SLACK + next / 3 {
            return 0;
        } else {
            kept -= 1;
        }
    }
    kept
}

/// Merges the sorted `v[mid..]`, which should be the shorter, into the sorted `v[..mid]`.
pub(super) fn merge_in_place<T: Send>(v: &mut [T], mid: usize, is_less: &impl IsLess<T>) {
    if mid == 0 || mid == v.len() {
        return;
    }
    let (len, pivot) = (v.len(), mid.midpoint(v.len()));
    let low_mid = v[..mid].partition_point(|element| !is_less(&v[pivot], element));
    pieces::rotate(&mut v[low_mid..=pivot], mid - low_mid);
    let (low, rest) = v.split_at_mut(low_mid + pivot - mid);
    let low = || merge_in_place(low, low_mid, is_less);
    let high = || merge_in_place(&mut rest[1..], mid - low_mid, is_less);
    pieces::fork_if(len >= 4 * min_sort_fork::<T>(), low, high);
}
