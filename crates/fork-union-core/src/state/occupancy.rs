//! Whether a seat is taken, and by whom.
//!
//! Taking a seat acquires what its last occupant released by leaving. `MISSED` is ordered by the
//! fences of the sleep protocol.

use crate::sys::sync::{AcqRel, Acquire, AtomicUsize, Relaxed, Release};

const TAKEN: usize = 1;
/// Set while work waits that the seat's own thread would have been woken for, had the seat been free.
const MISSED: usize = 2;

#[derive(Default)]
pub(crate) struct Occupancy(AtomicUsize);

impl Occupancy {
    #[inline]
    pub(crate) fn is_free(&self) -> bool {
        self.0.load(Relaxed) == 0
    }

    #[inline]
    pub(crate) fn try_take(&self) -> bool {
        self.is_free() && self.0.compare_exchange(0, TAKEN, Acquire, Relaxed).is_ok()
    }

    /// Frees the seat for its own thread, which is awake and so has missed nothing.
    #[inline]
    pub(crate) fn vacate(&self) {
        // Loom, unlike any machine, lets a concurrent mark outlive a plain store.
        if cfg!(loom) { _ = self.0.swap(0, Release) } else { self.0.store(0, Release) }
    }

    /// Frees the seat for any other thread, and tells whether it was [missed](Self::mark_missed).
    #[inline]
    pub(crate) fn give_back(&self) -> bool {
        self.0.swap(0, AcqRel) & MISSED != 0
    }

    /// Has the occupant look for work as it leaves. False if the seat is free.
    pub(crate) fn mark_missed(&self) -> bool {
        !self.is_free() && self.0.compare_exchange(TAKEN, TAKEN | MISSED, AcqRel, Relaxed) != Err(0)
    }
}
