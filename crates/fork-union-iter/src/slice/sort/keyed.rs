//! Sorting by keys that are computed once.

use std::iter::successors;
use std::mem::MaybeUninit;

use super::pieces::{self, fork};
use super::presorted::{Found, finish_if_monotonic};
use super::quicksort::unstable;
use crate::prelude::*;

/// A position in a slice, stored in as few bytes as the slice's length allows.
trait Position: Copy + Ord + Send {
    fn new(position: usize) -> Self;
    fn get(self) -> usize;
}

macro_rules! positions {
    ($($int:ty),*) => {$(
        impl Position for $int {
            #[inline]
            fn new(position: usize) -> Self {
                position as Self
            }

            #[inline]
            fn get(self) -> usize {
                self as usize
            }
        }
    )*};
}

positions!(u32, usize);

/// The start of a slice whose elements are each copied out by one thread.
struct Source<T>(*const T);

// SAFETY: an element is only moved through this pointer, by one thread, which `Send` allows.
unsafe impl<T: Send> Sync for Source<T> {}

impl<T> Source<T> {
    fn at(&self, position: usize) -> *const T {
        self.0.wrapping_add(position)
    }
}

/// Sorts `v` by `key`, keeping equal elements in order. Calls `key` once for each element.
pub(crate) fn by_cached_key<T: Send, K: Ord + Send>(v: &mut [T], key: impl Fn(&T) -> K + Sync) {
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

/// `P` must be wide enough for every position in `v`.
fn sort_keyed<T: Send, K: Ord + Send, P: Position>(v: &mut [T], key: impl Fn(&T) -> K + Sync) {
    let entry = |(position, element): (usize, &mut T)| (key(element), P::new(position));
    let mut entries: Vec<(K, P)> = v.par_iter_mut().enumerate().map(entry).collect();
    // Comparing keys alone is cheaper than comparing pairs, and lets the quicksort skip equal keys.
    let by_key = |a: &(K, P), b: &(K, P)| a.0 < b.0;
    if finish_if_monotonic(&mut entries, &by_key) != Found::Sorted {
        unstable(&mut entries, by_key);
        sort_ties(&mut entries);
    } else if entries[0].1.get() == 0 {
        // The keys ascended, so nothing moves.
        return;
    }
    if size_of::<T>() <= size_of::<(K, P)>() && !std::mem::needs_drop::<K>() {
        // SAFETY: an element fits, and sorting has only permuted the entries.
        unsafe { gather(v, entries) };
    } else {
        permute(v, &mut entries);
    }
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

/// Moves to each position of `v` the element that its entry names.
///
/// Positions settle from first to last, which suits the cache far better than following cycles.
/// Each evicts an element and leaves its forwarding address in the entry.
fn permute<T, K, P: Position>(v: &mut [T], entries: &mut [(K, P)]) {
    for settled in 0..v.len() {
        let trail = successors(Some(entries[settled].1), |at| Some(entries[at.get()].1));
        let source = trail.map(P::get).find(|&at| at >= settled).expect("the trail is endless");
        v.swap(settled, source);
        entries[settled].1 = P::new(source);
    }
}

/// A parallel [`permute`]: overwrites each entry with the element it names, then copies all back.
///
/// # Safety
///
/// An element fits in an entry, and the entries name each position of `v` once.
unsafe fn gather<T: Send, K: Send, P: Position>(v: &mut [T], mut entries: Vec<(K, P)>) {
    // SAFETY: this only stops the vector from dropping the entries.
    unsafe { entries.set_len(0) };
    let slots = &mut entries.spare_capacity_mut()[..v.len()];
    let source = Source(v.as_ptr());
    pieces::zip(slots, &mut vec![(); v.len()], &|slots, _| {
        for slot in slots {
            // SAFETY: the slot still holds its entry.
            let position = unsafe { slot.assume_init_ref() }.1.get();
            // SAFETY: the position is in the slice, and an element fits in a slot.
            unsafe { copy_unaligned::<T>(source.at(position), slot.as_mut_ptr().cast()) };
        }
    });
    pieces::zip(slots, v, &|slots, elements| {
        for (slot, element) in slots.iter().zip(elements) {
            // SAFETY: the slots hold each element once, and no user code runs before all are back.
            unsafe { copy_unaligned::<T>(slot.as_ptr().cast(), element) };
        }
    });
}

/// # Safety
///
/// Both are valid for `size_of::<T>()` bytes and do not overlap.
unsafe fn copy_unaligned<T>(from: *const T, to: *mut T) {
    let (from, to) = (from.cast::<MaybeUninit<u8>>(), to.cast::<MaybeUninit<u8>>());
    // SAFETY: the caller's promise.
    unsafe { to.copy_from_nonoverlapping(from, size_of::<T>()) };
}
