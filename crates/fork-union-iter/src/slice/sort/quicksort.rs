//! The unstable sort: quicksort, with networks at the leaves and heapsort against bad pivots.

use std::hint::select_unpredictable;

use super::pieces::{fork, min_sort_fork, moves_cheaply};
use super::presorted::{self, Found, MIN_BLIND_LOOK_LEN, finish_if_monotonic};
use super::{IsLess, network, partition, raw};

/// A parallel partition compares half as much again as a serial one, and moves more.
const MIN_CHUNKS: usize = 4;

/// Bounds the sample, which grows with the square of the chunks, to a 256th of the slice.
const ROOT_PER_CHUNK: usize = 32;

/// What a part of the slice may spend.
#[derive(Clone, Copy)]
struct Budget {
    /// Levels of partitioning left before heapsort takes over.
    levels: u32,
    /// One thread's share of the whole slice.
    share: usize,
}

/// Sorts `v` in place, without allocating.
pub(crate) fn unstable<T: Send>(v: &mut [T], is_less: impl Fn(&T, &T) -> bool + Sync) {
    if presorted::finish_if_easy(v, &is_less) {
        return;
    }
    // Taking outliers aside shifts all the other elements, which large ones do not repay.
    let separate = presorted::align_with_trend(v, &is_less) && moves_cheaply::<T>();
    let sorted_len = if separate { presorted::separate_outliers(v, &is_less) } else { 0 };
    sort(&mut v[sorted_len..], &is_less);
    presorted::merge_in_place(v, sorted_len, &is_less);
}

fn sort<T: Send>(v: &mut [T], is_less: &impl IsLess<T>) {
    let share = (v.len() / crate::current_num_threads()).max(1);
    quicksort(v, None, Budget { levels: level_limit(v.len()), share }, is_less);
}

/// Only bad pivots need more levels of partitioning than this.
#[inline]
pub(super) fn level_limit(len: usize) -> u32 {
    2 * (len | 1).ilog2()
}

/// Sorts `v`. `floor` is an earlier pivot that no element of `v` is less than.
fn quicksort<'a, T: Send>(
    mut v: &'a mut [T],
    mut floor: Option<&'a mut T>,
    mut budget: Budget,
    is_less: &impl IsLess<T>,
) {
    loop {
        // Order survives a partition of large elements. Small ones may still turn out all equal.
        let look = !moves_cheaply::<T>()
            || v.len() >= MIN_BLIND_LOOK_LEN
            || presorted::ends_tie(v, is_less);
        let found = if look { finish_if_monotonic(v, is_less) } else { Found::Disorder };
        if found == Found::Sorted {
            return;
        }
        if v.len() <= network::MAX_LEN {
            return sort_leaf(v, found, is_less);
        }
        if budget.levels == 0 {
            return heapsort(v, is_less);
        }
        budget.levels -= 1;

        let chunks = chunk_count(v.len(), budget.share);
        let pivot =
            if chunks > 1 { sample_pivot(v, chunks, is_less) } else { choose_pivot(v, is_less) };

        // A pivot equal to the floor is the least element: one pass puts all its equals in place.
        let is_least = floor.as_deref().is_some_and(|floor| !is_less(floor, &v[pivot]));
        let mid = if is_least {
            partition::around(v, pivot, chunks, &|element, pivot| !is_less(pivot, element))
        } else {
            partition::around(v, pivot, chunks, is_less)
        };

        let (left, rest) = v.split_at_mut(mid);
        let (pivot, right) = rest.split_first_mut().expect("the pivot is in the slice");
        if !is_least {
            if left.len().min(right.len()) >= min_sort_fork::<T>() / 2 {
                fork(
                    || quicksort(left, floor, budget, is_less),
                    || quicksort(right, Some(pivot), budget, is_less),
                );
                return;
            }
            quicksort(left, floor, budget, is_less);
        }
        (v, floor) = (right, Some(pivot));
    }
}

fn sort_leaf<T>(v: &mut [T], found: Found, is_less: &impl IsLess<T>) {
    /// The largest element that swaps as cheaply as a pointer to it.
    const MAX_DIRECT: usize = 16;
    /// The largest element of which a leaf's worth may go on the stack.
    const MAX_STACKED: usize = 256;

    if size_of::<T>() <= MAX_DIRECT {
        raw::sort_by_network(v, is_less);
    } else if size_of::<T>() <= MAX_STACKED && found == Found::Disorder {
        raw::sort_through_stack(v, is_less);
    } else {
        raw::insertion_sort(v, is_less);
    }
}

/// How many threads should partition `len` elements.
#[inline]
fn chunk_count(len: usize, share: usize) -> usize {
    if len / MIN_CHUNKS < share || len < (MIN_CHUNKS * ROOT_PER_CHUNK).pow(2) {
        return 1;
    }
    (len / share).min(max_chunks(len))
}

/// The most chunks for which a sample of `len` elements has close enough pivots.
#[inline]
pub(super) fn max_chunks(len: usize) -> usize {
    len.isqrt() / ROOT_PER_CHUNK
}

/// Sorts a sample for `chunks` chunks to the front of `v`, and returns the position of its median.
fn sample_pivot<T: Send>(v: &mut [T], chunks: usize, is_less: &impl IsLess<T>) -> usize {
    // With this many, a quarter of one chunk is expected to fall between the stand-in pivots.
    let sample_len = 4 * chunks * chunks + 1;
    sort_sample(v, sample_len, is_less);
    sample_len / 2
}

/// Sorts a scattered sample to the front of `v`.
#[inline(never)]
pub(super) fn sort_sample<T: Send>(v: &mut [T], sample_len: usize, is_less: &impl IsLess<T>) {
    let stride = v.len() / sample_len;
    for index in 0..sample_len {
        v.swap(index, index * stride + scatter(v.len() + index, stride));
    }
    sort(&mut v[..sample_len], is_less);
}

/// A number below `bound` that looks random, so that samples do not fall in step with a pattern.
#[inline]
fn scatter(seed: usize, bound: usize) -> usize {
    let hash = (seed as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((u128::from(hash) * bound as u128) >> u64::BITS) as usize
}

/// The position of a likely median. Longer slices repay more samples.
pub(super) fn choose_pivot<T>(v: &[T], is_less: &impl IsLess<T>) -> usize {
    let levels = (v.len().ilog2().saturating_sub(4) / 3).min(5);
    median_of_thirds(v, 0, v.len(), levels, is_less)
}

/// Takes a median of three `levels + 1` times over, within `len` elements from `start`.
fn median_of_thirds<T>(
    v: &[T],
    start: usize,
    len: usize,
    levels: u32,
    is_less: &impl IsLess<T>,
) -> usize {
    let third = len / 3;
    let starts = [start, start + third, start + 2 * third];
    let [a, b, c] = match levels {
        0 => starts.map(|start| start + scatter(start + v.len(), third)),
        _ => starts.map(|start| median_of_thirds(v, start, third, levels - 1, is_less)),
    };
    let b_below_a = is_less(&v[b], &v[a]);
    let outer = select_unpredictable(is_less(&v[c], &v[a]) == b_below_a, c, a);
    select_unpredictable(is_less(&v[c], &v[b]) == b_below_a, b, outer)
}

#[cold]
fn heapsort<T>(v: &mut [T], is_less: &impl IsLess<T>) {
    for root in (0..v.len() / 2).rev() {
        sift_down(v, root, is_less);
    }
    for end in (1..v.len()).rev() {
        v.swap(0, end);
        sift_down(&mut v[..end], 0, is_less);
    }
}

#[inline(never)]
fn sift_down<T>(heap: &mut [T], mut parent: usize, is_less: &impl IsLess<T>) {
    while parent < heap.len() / 2 {
        let mut child = 2 * parent + 1;
        child += usize::from(child + 1 < heap.len() && is_less(&heap[child], &heap[child + 1]));
        if !is_less(&heap[parent], &heap[child]) {
            return;
        }
        heap.swap(parent, child);
        parent = child;
    }
}
