//! Elements that move back and forth between a slice and spare room as a stable sort proceeds.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::slice;

use super::super::IsLess;
use super::super::pieces::{self, min_sort_fork};
use super::merge::Merge;
use super::{small, spread};

/// A stretch of the slice, and as much spare room. All its elements are in one or the other, and
/// dropping it brings them home.
///
/// Other modules only ever borrow a run, under a lifetime of its own, so they can neither leak it
/// nor swap it with another.
pub(crate) struct Run<'a, T> {
    /// Where the elements are.
    full: *mut T,
    /// The other place.
    empty: *mut T,
    len: usize,
    /// Whether `full` is the spare room.
    away: bool,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: a run has sole access to both its places, like two `&mut [T]`.
unsafe impl<T: Send> Send for Run<'_, T> {}

impl<T: Send> Run<'_, T> {
    /// Lends all of `v` to `sort` as one run.
    pub(crate) fn with_spare_room(v: &mut [T], sort: impl FnOnce(&mut Run<'_, T>)) {
        assert!(size_of::<T>() != 0, "a merge tells elements apart by address");
        let mut spare = Vec::with_capacity(v.len());
        let (full, empty) = (v.as_mut_ptr(), spare.as_mut_ptr());
        let mut run = Run { full, empty, len: v.len(), away: false, borrow: PhantomData };
        sort(&mut run);
        run.move_to(false);
    }

    pub(crate) fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: `full` holds `len` elements, and the slice borrows the run.
        unsafe { slice::from_raw_parts_mut(self.full, self.len) }
    }

    /// Sorts a run of at most `network::MAX_LEN` elements.
    pub(crate) fn sort_by_network(&mut self, is_less: &impl IsLess<T>) {
        let out = self.empty;
        // SAFETY: the other place has room for the run, and `flip` gives up the originals.
        unsafe { small::copy_sorted(self.as_mut_slice(), out, is_less) };
        self.flip();
    }

    /// Moves the elements that `goes_left(element, pivot)` accepts to the front, keeping the order on
    /// both sides, and returns how many they are.
    pub(crate) fn partition(
        &mut self,
        pivot: usize,
        pivot_goes_left: bool,
        goes_left: &impl IsLess<T>,
    ) -> usize {
        let room = self.empty;
        // SAFETY: the other place has room for the run.
        unsafe { spread::partition(self.as_mut_slice(), room, pivot, pivot_goes_left, goes_left) }
    }

    /// Lends the elements from `mid` on to `sort`, and with `left_too` also those before.
    pub(crate) fn sort_parts(
        &mut self,
        mid: usize,
        left_too: bool,
        sort: impl Fn(&mut Run<'_, T>) + Sync,
    ) {
        let (mut left, mut right) = self.parts(mid);
        let is_shared = left_too && left.len.min(right.len) >= min_sort_fork::<T>() / 2;
        // Each part goes home as it is dropped, while it is still in its sorter's cache.
        let sort = &sort;
        pieces::fork_if(
            is_shared,
            move || {
                if left_too {
                    sort(&mut left)
                }
            },
            move || sort(&mut right),
        );
    }

    /// The elements before and from `mid`. The two answer for them, and the run must not be used
    /// until both are home or forgotten.
    fn parts(&mut self, mid: usize) -> (Self, Self) {
        // At home, dropping `self` does nothing.
        self.move_to(false);
        let len = self.len.checked_sub(mid).expect("a run is cut within its length");
        let (full, empty) = (self.full.wrapping_add(mid), self.empty.wrapping_add(mid));
        (Run { len: mid, ..*self }, Run { full, empty, len, ..*self })
    }

    /// Lends each half to `sort_half`, then merges the two in pieces of about `grain` elements.
    pub(crate) fn sort_halves_and_merge(
        &mut self,
        sort_half: impl Fn(&mut Run<'_, T>) + Sync,
        grain: usize,
        is_less: &impl IsLess<T>,
    ) {
        let (len, mid) = (self.len, self.len / 2);
        let (mut left, mut right) = self.parts(mid);
        pieces::fork_if(
            len >= min_sort_fork::<T>(),
            || sort_half(&mut left),
            || sort_half(&mut right),
        );

        let in_order = !is_less(&right.as_mut_slice()[0], &left.as_mut_slice()[mid - 1]);
        if left.away != right.away {
            // Either way, the result ends at home.
            left.move_to(!in_order);
            right.move_to(!in_order);
        }
        if left.away {
            self.flip();
        }
        std::mem::forget((left, right));
        if !in_order {
            // SAFETY: `full` holds both halves, `empty` is as long, and the run is borrowed.
            unsafe { Merge::new(self.full, mid, len, self.empty) }.run(grain, is_less);
            self.flip();
        }
    }

    #[inline]
    fn move_to(&mut self, away: bool) {
        if self.away == away {
            return;
        }
        let [full, empty] = [self.full, self.empty].map(|place| {
            // SAFETY: the two places are distinct, `len` long, and the run's alone.
            unsafe { slice::from_raw_parts_mut(place.cast::<MaybeUninit<T>>(), self.len) }
        });
        pieces::zip(full, empty, &|from, to| {
            // SAFETY: `zip` gives pieces of one length from the two places.
            unsafe { to.as_mut_ptr().copy_from_nonoverlapping(from.as_ptr(), from.len()) };
        });
        self.flip();
    }

    /// Records that every element has been copied to the other place.
    fn flip(&mut self) {
        (self.full, self.empty, self.away) = (self.empty, self.full, !self.away);
    }
}

impl<T> Drop for Run<'_, T> {
    fn drop(&mut self) {
        if self.away {
            // SAFETY: the spare room holds all `len` elements, and `empty` is their home.
            unsafe { self.empty.copy_from_nonoverlapping(self.full, self.len) };
        }
    }
}
