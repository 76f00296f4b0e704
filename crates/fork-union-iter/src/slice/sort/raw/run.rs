//! Elements that move back and forth between a slice and spare room as a merge sort proceeds.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::slice;

use super::super::IsLess;
use super::super::pieces::{self, min_sort_fork};
use super::merge::Merge;
use super::small;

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

    /// Lends each half to `sort_half`, then merges the two in pieces of about `grain` elements.
    pub(crate) fn sort_halves_and_merge(
        &mut self,
        sort_half: impl Fn(&mut Run<'_, T>) + Sync,
        grain: usize,
        is_less: &impl IsLess<T>,
    ) {
        // While the halves exist they answer for the elements, and dropping `self` does nothing.
        self.move_to(false);
        let (len, mid) = (self.len, self.len / 2);
        let mut left = Run { len: mid, ..*self };
        let (full, empty) = (self.full.wrapping_add(mid), self.empty.wrapping_add(mid));
        let mut right = Run { full, empty, len: len - mid, ..*self };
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
