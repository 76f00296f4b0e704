//! Parallel sorts: a merge sort where equal elements keep their order, and a quicksort in place.
//!
//! The standard library's sorts cannot serve as leaves, because they may panic on an inconsistent
//! order, such as floats with NaN. These sorts keep four promises whatever the comparator does:
//!
//! - They finish in O(n log n) comparisons and raise no panic of their own.
//! - The slice ends with each of its elements exactly once, even after a panic.
//! - What a comparator changes through interior mutability is kept.
//! - No two threads look at one element at the same time, so elements need not be `Sync`.

mod network;
mod partition;
mod pieces;
mod presorted;
mod quicksort;
mod raw;

use crate::runtime::fork;
use presorted::{Found, MIN_BLIND_LOOK_LEN, finish_if_monotonic};
use raw::{Run, sort_keyed};

/// A strict "comes before" test that threads can share.
trait IsLess<T>: Fn(&T, &T) -> bool + Sync {}

impl<T, F: Fn(&T, &T) -> bool + Sync> IsLess<T> for F {}

/// Sorts `v`, keeping equal elements in order. Allocates room for one copy of `v` at most.
pub(super) fn stable<T: Send>(v: &mut [T], is_less: impl Fn(&T, &T) -> bool + Sync) {
    if !finish_if_easy(v, &is_less) {
        let merge_grain = v.len() / (2 * crate::current_num_threads());
        Run::with_spare_room(v, |run| merge_sort(run, true, merge_grain, &is_less));
    }
}

/// Sorts `v` in place, without allocating.
pub(super) fn unstable<T: Send>(v: &mut [T], is_less: impl Fn(&T, &T) -> bool + Sync) {
    if finish_if_easy(v, &is_less) {
        return;
    }
    // Taking outliers aside shifts all the other elements, which large ones do not repay.
    let separate = presorted::align_with_trend(v, &is_less) && pieces::moves_cheaply::<T>();
    let sorted_len = if separate { presorted::separate_outliers(v, &is_less) } else { 0 };
    quicksort::sort(&mut v[sorted_len..], &is_less);
    presorted::merge_in_place(v, sorted_len, &is_less);
}

/// Sorts `v` by `key`, keeping equal elements in order. Calls `key` once for each element.
pub(super) fn by_cached_key<T: Send, K: Ord + Send>(v: &mut [T], key: impl Fn(&T) -> K + Sync) {
    if v.len() < 2 {
        return;
    }
    // The first test is a constant, so most key types compile only one of the two sorts.
    if size_of::<(K, u32)>() < size_of::<(K, usize)>() && u32::try_from(v.len()).is_ok() {
        sort_keyed::<T, K, u32>(v, key);
    } else {
        sort_keyed::<T, K, usize>(v, key);
    }
}

/// Sorts pairs of a key and a position.
///
/// Comparing keys alone, and positions afterwards, is cheaper than comparing pairs, and lets the
/// quicksort skip over equal keys.
fn sort_entries<K: Ord + Send, P: Ord + Send>(entries: &mut [(K, P)]) {
    unstable(entries, |a, b| a.0 < b.0);
    sort_ties(entries);
}

/// Sorts each group of equal keys by position.
fn sort_ties<K: Ord + Send, P: Ord + Send>(entries: &mut [(K, P)]) {
    let sort_group = |group: &mut [(K, P)]| unstable(group, |a, b| a.1 < b.1);
    if entries.len() < 4 * pieces::min_sort_fork::<(K, P)>() {
        let groups = entries.chunk_by_mut(|a, b| a.0 >= b.0);
        return groups.filter(|group| group.len() > 1).for_each(sort_group);
    }
    let mid = entries.len() / 2;
    let key = &entries[mid].0;
    let start = entries[..mid].partition_point(|entry| entry.0 < *key);
    let end = mid + 1 + entries[mid + 1..].partition_point(|entry| entry.0 <= *key);
    let (rest, high) = entries.split_at_mut(end);
    let (low, group) = rest.split_at_mut(start);
    fork(|| fork(|| sort_ties(low), || sort_group(group)), || sort_ties(high));
}

/// Sorts `v` stably if it is tiny or already in order, and says whether it did.
fn finish_if_easy<T: Send>(v: &mut [T], is_less: &impl IsLess<T>) -> bool {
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

/// Sorts `run`. Merges longer than `grain` are shared among threads.
fn merge_sort<T: Send>(
    run: &mut Run<'_, T>,
    saw_order: bool,
    grain: usize,
    is_less: &impl IsLess<T>,
) {
    let len = run.as_mut_slice().len();
    if len <= network::MAX_LEN {
        return run.sort_by_network(is_less);
    }
    let look = saw_order || len >= MIN_BLIND_LOOK_LEN;
    let sort_half = |half: &mut Run<'_, T>| {
        let v = half.as_mut_slice();
        match if look { finish_if_monotonic(v, is_less) } else { Found::Disorder } {
            Found::Sorted => {}
            found => merge_sort(half, found == Found::OrderedStart, grain, is_less),
        }
    };
    run.sort_halves_and_merge(sort_half, grain, is_less);
}
