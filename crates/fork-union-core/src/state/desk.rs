//! What other threads can see of one seat.
//!
//! # Memory orderings
//! Taking a seat acquires and leaving it releases, which hands everything that only the holder
//! writes from one holder to the next. Taking is `SeqCst` because a look at the inbox follows, and
//! giving back because a look for work left behind does.

use crossbeam_utils::CachePadded;

use super::offers::{Ring, Slot};
use super::queue::Queue;
use super::sleepers::Bed;
use crate::sys::sync::{Acquire, AtomicBool, AtomicU64, AtomicUsize, Relaxed, Release, SeqCst};

/// Nobody is running work here. The seat's thread is idle or asleep.
const FREE: usize = 0;
/// The seat's own thread is running work.
const OCCUPIED: usize = 1;
/// A caller has borrowed the seat.
const LENT: usize = 2;
/// Lent, and work has appeared that found no thread to wake.
const MISSED: usize = 3;

#[derive(Default)]
pub(crate) struct Desk {
    pub(crate) door: CachePadded<Door>,
    pub(crate) offers: CachePadded<Ring>,
    pub(crate) queue: Queue,
    pub(crate) tally: CachePadded<Tally>,
    pub(crate) bed: Bed,
}

/// The one line that a fork writes and an idle thread polls.
#[derive(Default)]
pub(crate) struct Door {
    holder: AtomicUsize,
    /// A share of a loop, offered to this seat first.
    pub(crate) inbox: Slot,
    /// How many shares were not worth moving here. A hint, so it is Relaxed and may miscount.
    regrets: AtomicUsize,
    /// Whether the seat's thread is ignoring its inbox. Also a Relaxed hint.
    is_ignored: AtomicBool,
    /// Work that the seat's borrower must leave to the seat's own thread.
    pub(crate) errand: Slot,
}

/// Counts that only the seat's holder advances.
#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) broadcasts_read: Count,
    pub(crate) detached_started: Count,
    pub(crate) detached_finished: Count,
}

#[derive(Default)]
pub(crate) struct Count(AtomicU64);

impl Count {
    #[inline]
    pub(crate) fn get(&self) -> u64 {
        self.0.load(Acquire) // Pairs with `advance`.
    }

    #[inline]
    pub(crate) fn advance(&self) {
        self.0.store(self.0.load(Relaxed) + 1, Release);
    }
}

impl Door {
    #[inline]
    pub(crate) fn regrets(&self) -> usize {
        // Hints would only multiply the cases that a model explores.
        if cfg!(loom) { 0 } else { self.regrets.load(Relaxed) }
    }

    #[inline]
    pub(crate) fn note_regret(&self) {
        self.regrets.store(self.regrets().wrapping_add(1), Relaxed);
    }

    #[inline]
    pub(crate) fn is_ignored(&self) -> bool {
        !cfg!(loom) && self.is_ignored.load(Relaxed)
    }

    #[inline]
    pub(crate) fn set_ignored(&self, is_ignored: bool) {
        if self.is_ignored() != is_ignored {
            self.is_ignored.store(is_ignored, Relaxed);
        }
    }

    #[inline]
    pub(crate) fn is_free(&self) -> bool {
        self.holder.load(SeqCst) == FREE
    }

    /// Takes the seat for its own thread.
    #[inline]
    pub(crate) fn try_occupy(&self) -> bool {
        self.holder.compare_exchange(FREE, OCCUPIED, SeqCst, Relaxed).is_ok()
    }

    /// Undoes `try_occupy`. The thread is awake and will look for work itself.
    #[inline]
    pub(crate) fn vacate(&self) {
        self.holder.store(FREE, Release);
    }

    #[inline]
    pub(crate) fn try_borrow(&self) -> bool {
        self.is_free() && self.holder.compare_exchange(FREE, LENT, SeqCst, Relaxed).is_ok()
    }

    /// Undoes `try_borrow`, and tells whether the seat was missed meanwhile.
    #[inline]
    pub(crate) fn give_back(&self) -> bool {
        self.holder.swap(FREE, SeqCst) == MISSED
    }

    /// Asks a borrower to look for work when it leaves. False if the seat is free after all.
    pub(crate) fn mark_missed(&self) -> bool {
        self.holder.load(SeqCst) == MISSED
            || self.holder.compare_exchange(LENT, MISSED, SeqCst, SeqCst) != Err(FREE)
    }
}
