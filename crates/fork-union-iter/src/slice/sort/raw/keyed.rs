//! Sorting by keys that are computed once.

use std::mem::MaybeUninit;

use super::super::network::{Position, permute};
use super::super::{pieces, quicksort};

/// A slice, and for each of its elements one entry: a key and the element's position.
pub(crate) struct Keyed<'a, T, K, P> {
    elements: &'a mut [T],
    entries: Vec<(K, P)>,
}

/// The start of a slice whose elements are each copied out by one thread.
struct Source<T>(*const T);

// SAFETY: an element is only moved through this pointer, by one thread, which `Send` allows.
unsafe impl<T: Send> Sync for Source<T> {}

impl<T> Source<T> {
    fn at(&self, position: usize) -> *const T {
        self.0.wrapping_add(position)
    }
}

impl<'a, T: Send, K: Ord + Send, P: Position> Keyed<'a, T, K, P> {
    pub(crate) fn new(elements: &'a mut [T], key: impl Fn(&T) -> K + Sync) -> Self {
        assert!(P::new(elements.len()).get() == elements.len(), "the position type is too narrow");
        let entries = elements.iter().enumerate().map(|(at, x)| (key(x), P::new(at))).collect();
        Self { elements, entries }
    }

    /// Sorts the slice by key, and equal keys by position.
    pub(crate) fn sort(mut self) {
        // "Less, or equal and earlier" as arithmetic, since a branch on equal keys mispredicts.
        quicksort::sort(&mut self.entries, &|a, b| (a.0.cmp(&b.0) as i8) < i8::from(a.1 < b.1));
        if size_of::<T>() <= size_of::<(K, P)>() && !std::mem::needs_drop::<K>() {
            self.gather_through_entries();
        } else {
            permute(self.elements, &mut self.entries, |entry| &mut entry.1);
        }
    }

    /// Overwrites each entry with the element it names, then copies all of them back. Unlike
    /// following the permutation's cycles, both passes are parallel. An element must fit in an entry.
    fn gather_through_entries(mut self) {
        let len = self.entries.len();
        // SAFETY: the entries stay in the spare capacity, and the first pass drops each one.
        unsafe { self.entries.set_len(0) };
        let slots = &mut self.entries.spare_capacity_mut()[..len];
        let source = Source(self.elements.as_ptr());
        pieces::zip(slots, &mut vec![(); len], &|slots, _| {
            for slot in slots {
                // SAFETY: the slot still holds its entry, which nothing else will drop.
                let (_, position) = unsafe { slot.assume_init_read() };
                // SAFETY: the position is in the slice, and an element fits in a slot.
                unsafe { copy_unaligned::<T>(source.at(position.get()), slot.as_mut_ptr().cast()) };
            }
        });
        pieces::zip(slots, self.elements, &|slots, elements| {
            for (slot, element) in slots.iter().zip(elements) {
                // SAFETY: sorting only permutes the entries, so the slots hold each element once.
                // No user code runs before all of them are back.
                unsafe { copy_unaligned::<T>(slot.as_ptr().cast(), element) };
            }
        });
    }
}

/// # Safety
///
/// Both are valid for `size_of::<T>()` bytes and do not overlap.
unsafe fn copy_unaligned<T>(from: *const T, to: *mut T) {
    let (from, to) = (from.cast::<MaybeUninit<u8>>(), to.cast::<MaybeUninit<u8>>());
    // SAFETY: the caller's promise.
    unsafe { to.copy_from_nonoverlapping(from, size_of::<T>()) };
}
