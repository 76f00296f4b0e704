//! Where a job waits for whoever comes first: a thief, or its owner taking it back.
//!
//! # State
//! A slot is one word: empty, a job, or a *pinned* job. Whoever empties it has the job to itself, so
//! a late thread never sees a finished one. A thief that may not run just anything pins the job to
//! read its lineage, which keeps the owner from taking it back and freeing it meanwhile.
//!
//! # Memory orderings
//! Filling a slot and unpinning it release. Claiming, pinning and taking back acquire. Filling is
//! also `SeqCst`, because the owner's check for sleepers follows it.

use std::ptr::{self, NonNull};

use super::job::{Claimed, Header, JobRef};
use super::wanted::{Miss, Wanted};
use crate::sys::sync::{Acquire, AtomicPtr, AtomicUsize, Relaxed, Release, SeqCst, thread};

const EMPTY: *mut Header = ptr::null_mut();
const PINNED: usize = 1;

#[derive(Default)]
pub(crate) struct Slot(AtomicPtr<Header>);

impl Slot {
    /// A hint, unless it follows a fence.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.load(Relaxed) == EMPTY
    }

    /// Offers `job` unless the slot is in use.
    ///
    /// # Safety
    /// The job stays alive and unrun until it is taken back or marked done.
    #[inline]
    pub(crate) unsafe fn offer(&self, job: JobRef) -> bool {
        self.0.compare_exchange(EMPTY, job.0.as_ptr(), SeqCst, Relaxed).is_ok()
    }

    /// Withdraws `job`, unless a thief has it.
    #[inline]
    pub(crate) fn take_back(&self, job: JobRef) -> bool {
        let job = job.0.as_ptr();
        // Relaxed: a job that is gone comes back through its own flag.
        while self.0.load(Relaxed).addr() & !PINNED == job.addr() {
            match self.0.compare_exchange(job, EMPTY, Acquire, Relaxed) {
                Ok(_) => return true,
                Err(pinned) if pinned.addr() == job.addr() | PINNED => thread::yield_now(),
                Err(_) => break,
            }
        }
        false
    }

    #[inline]
    pub(crate) fn claim(&self, wanted: Wanted) -> Result<Claimed, Miss> {
        // SeqCst: a thread that has just taken its seat must see a share offered while it was free.
        let seen = self.0.load(SeqCst);
        if seen == EMPTY {
            return Err(Miss::Nothing);
        }
        if seen.addr() & PINNED != 0 {
            return Err(Miss::Contended);
        }
        let takes_any = matches!(wanted, Wanted::Anything);
        let next = if takes_any { EMPTY } else { seen.map_addr(|address| address | PINNED) };
        // Use what the exchange read: `seen` may point to an earlier job at the same address.
        let job = self.0.compare_exchange(seen, next, Acquire, Relaxed).ok().and_then(NonNull::new);
        let job = JobRef(job.ok_or(Miss::Contended)?);
        if takes_any {
            return Ok(Claimed(job));
        }
        // SAFETY: this thread has pinned the job.
        let is_wanted = unsafe { job.is_wanted(wanted) };
        self.0.store(if is_wanted { EMPTY } else { job.0.as_ptr() }, Release);
        if is_wanted { Ok(Claimed(job)) } else { Err(Miss::Nothing) }
    }
}

/// The most untaken offers that a seat has at once. Other threads then have plenty to take, so
/// further offers wait, or are not made at all.
pub(crate) const MOST_OFFERS: usize = if cfg!(loom) { 2 } else { 6 };

const SLOTS: usize = MOST_OFFERS.next_power_of_two();

/// A seat's offers to anyone. Nested forks use the slots in turn, and thieves take the oldest offer
/// first, so a look at one slot tells whether that many are still there.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Ring {
    slots: [Slot; SLOTS],
    /// How many forks have an offer here, taken or not. Only the seat's holder writes it, and thieves
    /// read it as a hint, so it is Relaxed.
    depth: AtomicUsize,
}

impl Ring {
    /// The slot of the offer made `levels` forks ago. That of the next offer, for 0.
    #[inline]
    fn slot(&self, levels: usize) -> &Slot {
        &self.slots[self.depth.load(Relaxed).wrapping_sub(levels) % SLOTS]
    }

    /// Whether the latest `count` offers are untaken.
    #[inline]
    pub(crate) fn has_untaken(&self, count: usize) -> bool {
        !self.slot(count).is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.iter().filter(|slot| !slot.is_empty()).count()
    }

    /// Offers `job` unless the ring is full. A successful push is undone by [`pop`](Self::pop).
    ///
    /// # Safety
    /// As for [`Slot::offer`].
    #[inline]
    pub(crate) unsafe fn push(&self, job: JobRef) -> Option<&Slot> {
        let slot = self.slot(0);
        if !slot.is_empty() || self.has_untaken(MOST_OFFERS) {
            return None;
        }
        self.depth.store(self.depth.load(Relaxed) + 1, Relaxed);
        // Only the holder fills these slots, so an empty one stays empty.
        slot.0.store(job.0.as_ptr(), SeqCst);
        Some(slot)
    }

    #[inline]
    pub(crate) fn pop(&self) {
        self.depth.store(self.depth.load(Relaxed) - 1, Relaxed);
    }

    /// The slots from the oldest offer, which is usually the largest, to the latest.
    pub(crate) fn oldest_first(&self) -> impl DoubleEndedIterator<Item = &Slot> {
        let (newer, older) = self.slots.split_at(self.depth.load(Relaxed) % SLOTS);
        older.iter().chain(newer)
    }
}
