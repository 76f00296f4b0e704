//! Linear passes over a slice, shared among threads.

use std::sync::atomic::{AtomicBool, Ordering};

use super::IsLess;
use crate::runtime::fork;

/// The shortest slice whose sorting repays a fork.
pub(super) const MIN_SORT_FORK: usize = 256;

/// The shortest slice for which one comparison an element repays a fork.
pub(super) const MIN_PASS_FORK: usize = 2048;

/// The fewest bytes whose copying repays a fork.
const MIN_COPY_FORK: usize = 64 << 10;

/// Calls `visit` on matching pieces of two slices of one length.
pub(super) fn zip<A: Send, B: Send>(
    a: &mut [A],
    b: &mut [B],
    visit: &(impl Fn(&mut [A], &mut [B]) + Sync),
) {
    if size_of_val(a) < MIN_COPY_FORK || a.len() < 2 {
        return visit(a, b);
    }
    let (a_low, a_high) = a.split_at_mut(a.len() / 2);
    let (b_low, b_high) = b.split_at_mut(a_low.len());
    fork(|| zip(a_low, b_low, visit), || zip(a_high, b_high, visit));
}

/// Swaps `front`, first to last, with `back`, last to first.
fn swap_mirrored<T: Send>(front: &mut [T], back: &mut [T]) {
    if size_of_val(front) < MIN_COPY_FORK || front.len() < 2 {
        return front.iter_mut().zip(back.iter_mut().rev()).for_each(|(a, b)| std::mem::swap(a, b));
    }
    let (front_outer, front_inner) = front.split_at_mut(front.len() / 2);
    let (back_inner, back_outer) = back.split_at_mut(back.len() - front_outer.len());
    fork(|| swap_mirrored(front_outer, back_outer), || swap_mirrored(front_inner, back_inner));
}

/// Sorts `v` and returns true if it ascends or strictly descends. Otherwise leaves it as it is.
pub(super) fn finish_if_monotonic<T: Send>(v: &mut [T], is_less: &impl IsLess<T>) -> bool {
    /// How many elements to look at before involving other threads.
    const HEAD: usize = 8;

    let [first, second, ..] = &*v else { return true };
    let descends = is_less(second, first);
    let head = HEAD.min(v.len());
    if v[1..head].windows(2).any(|pair| is_less(&pair[1], &pair[0]) != descends) {
        return false;
    }
    let mut turned = AtomicBool::new(false);
    find_turn(&mut v[head - 1..], descends, &turned, is_less);
    let monotonic = !*turned.get_mut();
    if monotonic && descends {
        let (front, back) = v.split_at_mut(v.len() / 2);
        swap_mirrored(front, back);
    }
    monotonic
}

/// Sets `turned` if two neighbours in `v` go against the direction `descends`.
///
/// Relaxed is enough: the flag publishes no data, and `fork` orders it before the final read.
fn find_turn<T: Send>(v: &mut [T], descends: bool, turned: &AtomicBool, is_less: &impl IsLess<T>) {
    /// Neighbours compared without a branch, which lets simple comparisons vectorize.
    const BLOCK: usize = 16;

    if turned.load(Ordering::Relaxed) {
        return;
    }
    let turns = |pair: &[T]| is_less(&pair[1], &pair[0]) != descends;
    let found = if v.len() < 2 * MIN_PASS_FORK {
        let mut rest = &*v;
        while let Some(block) = rest.first_chunk::<{ BLOCK + 1 }>()
            && !block.windows(2).fold(false, |found, pair| found | turns(pair))
        {
            rest = &rest[BLOCK..];
        }
        rest.len() > BLOCK || rest.windows(2).any(turns)
    } else {
        let mid = v.len() / 2;
        let found = turns(&v[mid - 1..]);
        if !found {
            let (low, high) = v.split_at_mut(mid);
            let search = |half| find_turn(half, descends, turned, is_less);
            fork(|| search(low), || search(high));
        }
        found
    };
    if found {
        turned.store(true, Ordering::Relaxed);
    }
}
