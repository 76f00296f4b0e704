//! The stable sort: a merge sort with networks at the leaves, which skips what is already in order.

use super::presorted::{Found, MIN_BLIND_LOOK_LEN, finish_if_easy, finish_if_monotonic};
use super::raw::Run;
use super::{IsLess, network};

/// Sorts `v`, keeping equal elements in order. Allocates room for one copy of `v` at most.
pub(crate) fn stable<T: Send>(v: &mut [T], is_less: impl Fn(&T, &T) -> bool + Sync) {
    if !finish_if_easy(v, &is_less) {
        let merge_grain = v.len() / (2 * crate::current_num_threads());
        Run::with_spare_room(v, |run| merge_sort(run, true, merge_grain, &is_less));
    }
}

/// Sorts `run`. Merges longer than `grain` are shared among threads.
///
/// `saw_order` says that the run starts in order, which makes its halves worth scanning.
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
