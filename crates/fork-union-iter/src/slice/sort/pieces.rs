//! Linear passes over a slice, shared among threads.

/// Whether moving a `T` costs less than working out that it can stay.
pub(super) const fn moves_cheaply<T>() -> bool {
    size_of::<T>() <= 32
}

/// The shortest slice whose sorting repays a fork, and carrying half of it to another core's cache.
pub(super) const fn min_sort_fork<T>() -> usize {
    if moves_cheaply::<T>() { 256 } else { 2048 }
}

/// The fewest bytes whose copying repays a fork.
const MIN_COPY_FORK: usize = 64 << 10;

/// Runs both tasks, perhaps in parallel.
///
/// A sort forks in many places, and never for little work, so all share one compiled copy of the fork.
#[inline]
pub(super) fn fork(a: impl FnOnce() + Send, b: impl FnOnce() + Send) {
    #[inline(never)]
    fn fork_erased(a: &mut (dyn FnMut() + Send), b: &mut (dyn FnMut() + Send)) {
        crate::runtime::fork(a, b);
    }

    fn erase(task: impl FnOnce() + Send) -> impl FnMut() + Send {
        let mut task = Some(task);
        move || task.take().map_or((), |task| task())
    }

    fork_erased(&mut erase(a), &mut erase(b));
}

/// Runs both tasks, in parallel only if they are `worth_it`.
#[inline]
pub(super) fn fork_if(worth_it: bool, a: impl FnOnce() + Send, b: impl FnOnce() + Send) {
    if worth_it {
        fork(a, b);
    } else {
        a();
        b();
    }
}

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

pub(super) fn reverse<T: Send>(v: &mut [T]) {
    if size_of_val(v) < 2 * MIN_COPY_FORK {
        return v.reverse();
    }
    let (front, back) = v.split_at_mut(v.len() / 2);
    swap_mirrored(front, back);
}

/// Moves the first `mid` elements of `v` to its end.
pub(super) fn rotate<T: Send>(v: &mut [T], mid: usize) {
    // Reversing moves everything twice, which takes more than two threads to repay.
    if size_of_val(v) < 4 * MIN_COPY_FORK || crate::current_num_threads() <= 2 {
        return v.rotate_left(mid);
    }
    let (front, back) = v.split_at_mut(mid);
    fork(|| reverse(front), || reverse(back));
    reverse(v);
}
