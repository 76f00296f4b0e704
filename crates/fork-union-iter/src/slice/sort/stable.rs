//! The stable sort: a merge sort that skips what is already in order, over stretches that a stable
//! quicksort takes where they show no order at all.

use super::pieces::moves_cheaply;
use super::presorted::{self, Found, MIN_BLIND_LOOK_LEN, finish_if_monotonic};
use super::quicksort::{choose_pivot, level_limit};
use super::raw::Run;
use super::{IsLess, network};

/// Sorts `v`, keeping equal elements in order. Allocates room for one copy of `v` at most.
pub(crate) fn stable<T: Send>(v: &mut [T], is_less: impl Fn(&T, &T) -> bool + Sync) {
    if !presorted::finish_if_easy(v, &is_less) {
        let share = v.len().div_ceil(crate::current_num_threads());
        Run::with_spare_room(v, |run| merge_sort(run, true, Some(share), &is_less));
    }
}

/// Sorts `run`. A partition is one thread's work, so only a thread's `share` of the slice may go
/// to the quicksort, and nothing if there is none. Longer merges are shared among threads.
///
/// `saw_order` says that the run may start in order, which makes its halves worth scanning.
fn merge_sort<T: Send>(
    run: &mut Run<'_, T>,
    saw_order: bool,
    share: Option<usize>,
    is_less: &impl IsLess<T>,
) {
    let v = run.as_mut_slice();
    let len = v.len();
    if len <= network::MAX_LEN {
        return run.sort_by_network(is_less);
    }
    if const { moves_cheaply::<T>() } && Some(len) <= share && presorted::seems_shuffled(v, is_less)
    {
        return quicksort(run, level_limit(len), is_less);
    }
    let look = saw_order || len >= MIN_BLIND_LOOK_LEN;
    let sort_half = |half: &mut Run<'_, T>| {
        let v = half.as_mut_slice();
        match if look { finish_if_monotonic(v, is_less) } else { Found::Disorder } {
            Found::Sorted => {}
            found => merge_sort(half, found == Found::OrderedStart, share, is_less),
        }
    };
    run.sort_halves_and_merge(sort_half, share.unwrap_or(len) / 2, is_less);
}

/// Faster than merging, since its comparisons do not wait for each other, and equal elements drop
/// out early. After `levels` partitions, merging takes over.
fn quicksort<T: Send>(run: &mut Run<'_, T>, levels: u32, is_less: &impl IsLess<T>) {
    let v = run.as_mut_slice();
    if v.len() <= network::MAX_LEN || levels == 0 {
        return merge_sort(run, false, None, is_less);
    }
    if presorted::ends_tie(v, is_less) && finish_if_monotonic(v, is_less) == Found::Sorted {
        return;
    }
    let pivot = choose_pivot(v, is_less);
    let sort = |part: &mut Run<'_, T>| quicksort(part, levels - 1, is_less);
    match run.partition(pivot, false, is_less) {
        // The pivot is the least element, and has not moved. One pass puts all its equals in place.
        0 => {
            let equal = run.partition(pivot, true, &|element, pivot| !is_less(pivot, element));
            run.sort_parts(equal, false, sort);
        }
        less => run.sort_parts(less, true, sort),
    }
}
