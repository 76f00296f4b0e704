//! Offers that found their ring full, and move into it as thieves make room.
//!
//! Only the seat's holder uses the list. Forks nest, and the oldest offer always moves first, so
//! every offer in the ring is older than all that wait, and the ring's slots stay in stack order.

use std::cell::Cell;
use std::ptr;

use super::job::JobRef;
use super::offers::{Ring, Slot};

/// One fork's offer to anyone, on that fork's stack.
pub(crate) struct Entry {
    pub(crate) job: JobRef,
    /// Where in the ring it has been put, if anywhere.
    slot: Cell<*const Slot>,
    /// Its neighbours in the list. Each is valid only if this is not that end of the list.
    older: Cell<*const Entry>,
    newer: Cell<*const Entry>,
}

impl Entry {
    #[inline(always)]
    pub(crate) fn new(job: JobRef) -> Self {
        Self { job, slot: Cell::default(), older: Cell::default(), newer: Cell::default() }
    }

    /// # Safety
    /// As for [`Ring::push`].
    #[inline(always)]
    unsafe fn put_in(&self, ring: &Ring) -> bool {
        // SAFETY: the contract is the same.
        unsafe { ring.push(self.job) }.inspect(|&slot| self.slot.set(slot)).is_some()
    }
}

/// Both ends are null, or both are entries that are waiting.
#[derive(Default)]
pub(crate) struct Waitlist {
    oldest: Cell<*const Entry>,
    newest: Cell<*const Entry>,
}

impl Waitlist {
    /// Puts `entry` in `ring`, or else in the list. Tells whether the ring has gained any offer.
    ///
    /// # Safety
    /// The entry stays in place, and its job as [`Slot::offer`] demands, until it is passed to
    /// [`leave`](Self::leave). Entries leave latest first, and all calls pass the same ring.
    #[inline(always)]
    pub(crate) unsafe fn enter(&self, entry: &Entry, ring: &Ring) -> bool {
        // SAFETY: by the contract.
        if self.oldest.get().is_null() && unsafe { entry.put_in(ring) } {
            return true;
        }
        entry.older.set(self.newest.replace(entry));
        // SAFETY: the ends of the list are alive.
        match unsafe { entry.older.get().as_ref() } {
            Some(older) => older.newer.set(entry),
            None => self.oldest.set(entry),
        }
        // SAFETY: it is the same ring.
        unsafe { self.advance(ring) }
    }

    /// Forgets `entry`, and returns its slot if it got one. The job may still be in there.
    ///
    /// # Safety
    /// It is the latest entry that has entered and not left.
    #[inline(always)]
    pub(crate) unsafe fn leave<'r>(&self, entry: &Entry, ring: &'r Ring) -> Option<&'r Slot> {
        // SAFETY: the slot is part of the ring.
        let slot = unsafe { entry.slot.get().as_ref() };
        if slot.is_some() {
            ring.pop();
        } else if ptr::eq(self.oldest.get(), entry) {
            self.clear();
        } else {
            self.newest.set(entry.older.get());
        }
        slot
    }

    /// Moves the oldest entries into `ring` while it has room, and tells whether there were any.
    ///
    /// # Safety
    /// It is the ring that they entered with.
    pub(crate) unsafe fn advance(&self, ring: &Ring) -> bool {
        let first = self.oldest.get();
        // SAFETY: the ends of the list are alive.
        while let Some(oldest) = unsafe { self.oldest.get().as_ref() }
            // SAFETY: `enter` was promised as much.
            && unsafe { oldest.put_in(ring) }
        {
            if ptr::eq(oldest, self.newest.get()) {
                self.clear();
            } else {
                self.oldest.set(oldest.newer.get());
            }
        }
        self.oldest.get() != first
    }

    #[inline]
    fn clear(&self) {
        self.oldest.set(ptr::null());
        self.newest.set(ptr::null());
    }
}
