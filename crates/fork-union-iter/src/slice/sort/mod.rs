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
mod quicksort;
mod raw;

use network::{MAX_LEN, stable_order};
use pieces::finish_if_monotonic;
use raw::{Keyed, Run};

/// A strict "comes before" test that threads can share.
trait IsLess<T>: Fn(&T, &T) -> bool + Sync {}

impl<T, F: Fn(&T, &T) -> bool + Sync> IsLess<T> for F {}

/// Sorts `v`, keeping equal elements in order. Allocates room for one copy of `v` at most.
pub(super) fn stable<T: Send>(v: &mut [T], is_less: impl Fn(&T, &T) -> bool + Sync) {
    if size_of::<T>() == 0 || finish_if_monotonic(v, &is_less) {
        return;
    }
    if v.len() <= MAX_LEN {
        return network::sort_indirectly(v, &is_less);
    }
    let merge_grain = v.len() / (2 * crate::current_num_threads());
    Run::with_spare_room(v, |run| merge_sort(run, merge_grain, &is_less));
}

/// Sorts `v` in place, without allocating.
pub(super) fn unstable<T: Send>(v: &mut [T], is_less: impl Fn(&T, &T) -> bool + Sync) {
    if size_of::<T>() != 0 {
        quicksort::sort(v, &is_less);
    }
}

/// Sorts `v` by `key`, keeping equal elements in order. Calls `key` once for each element.
pub(super) fn by_cached_key<T: Send, K: Ord + Send>(v: &mut [T], key: impl Fn(&T) -> K + Sync) {
    if v.len() < 2 {
        return;
    }
    // The first test is a constant, so most key types compile only one of the two sorts.
    if size_of::<(K, u32)>() < size_of::<(K, usize)>() && u32::try_from(v.len()).is_ok() {
        Keyed::<T, K, u32>::new(v, key).sort();
    } else {
        Keyed::<T, K, usize>::new(v, key).sort();
    }
}

/// Sorts `run`. Merges longer than `merge_grain` are shared among threads.
fn merge_sort<T: Send>(run: &mut Run<'_, T>, merge_grain: usize, is_less: &impl IsLess<T>) {
    /// Below this length, looking for order costs random input more than it saves ordered input.
    const MIN_SCAN_LEN: usize = 64;

    let v = run.as_mut_slice();
    if v.len() <= 16 {
        let order = stable_order(v, is_less);
        run.rearrange(&order);
        return;
    }
    let sort_half = |half: &mut Run<'_, T>| {
        let v = half.as_mut_slice();
        if v.len() < MIN_SCAN_LEN || !finish_if_monotonic(v, is_less) {
            merge_sort(half, merge_grain, is_less);
        }
    };
    run.sort_halves_and_merge(sort_half, merge_grain, is_less);
}
