//! The ring of items in flight.
//!
//! # State
//!
//! An item's *position* is its number in the source. Four counters of positions only grow:
//!
//! | Counter | Items before it | Advanced by |
//! |---|---|---|
//! | `pushed` | Have entered the ring | Whoever holds the source |
//! | `claimed` | Are in some thread's *bite* | Any mapper, a bite at a time |
//! | `swept` | Have been started | A mapper that finds no bite, one at a time |
//! | `released` | Have been consumed | The consumer |
//!
//! A bite only keeps threads off each other's cache lines. An item belongs to whoever takes it from
//! its slot, so the rest of a bite never has to wait behind a slow item.
//!
//! # Memory orderings
//!
//! Each slot's lock publishes its contents. `pushed` and `released` are `SeqCst`, because a thread
//! that goes idle says so and then reads them, while their writers look for idle threads
//! afterwards. The other two are `Relaxed`: a stale value is too low, and costs a wasted look.

use std::mem;
use std::ops::Range;
#[cfg(target_has_atomic = "64")]
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::Result as Outcome;

use crossbeam_utils::CachePadded;
#[cfg(not(target_has_atomic = "64"))]
use portable_atomic::AtomicU64;

/// Enough items to spread the cache miss of a claim thinly.
const LONGEST_BITE: u64 = 8;

enum Slot<T, U> {
    /// Unused, or its item is being mapped.
    Empty,
    Item(T),
    Done(Outcome<U>),
}

pub(super) struct Window<T, U> {
    /// A power of two of them, at least `len`.
    slots: Box<[Mutex<Slot<T, U>>]>,
    len: u64,
    mappers: u64,
    pushed: CachePadded<AtomicU64>,
    claimed: CachePadded<AtomicU64>,
    swept: CachePadded<AtomicU64>,
    released: CachePadded<AtomicU64>,
}

impl<T, U> Window<T, U> {
    /// A ring for `len` items in flight, which up to `mappers` threads share.
    pub(super) fn new(len: usize, mappers: usize) -> Self {
        Self {
            slots: (0..len.next_power_of_two()).map(|_| Mutex::new(Slot::Empty)).collect(),
            len: len as u64,
            mappers: mappers as u64,
            pushed: CachePadded::default(),
            claimed: CachePadded::default(),
            swept: CachePadded::default(),
            released: CachePadded::default(),
        }
    }

    /// The positions that may be pushed now.
    pub(super) fn room(&self) -> Range<u64> {
        self.pushed.load(SeqCst)..self.released.load(SeqCst) + self.len
    }

    /// Whether nothing is in flight.
    pub(super) fn is_empty(&self) -> bool {
        self.pushed.load(SeqCst) <= self.released.load(SeqCst)
    }

    /// Whether some item is in nobody's bite.
    pub(super) fn has_unclaimed(&self) -> bool {
        self.claimed.load(Relaxed) < self.pushed.load(SeqCst)
    }

    /// Adds what the source gave, at the first position of [`room`](Self::room).
    pub(super) fn push(&self, position: u64, item: Outcome<T>) {
        *self.slot(position) = item.map_or_else(|payload| Slot::Done(Err(payload)), Slot::Item);
        self.push_taken(position);
    }

    /// The same for an item that the caller keeps, and will [`finish`](Self::finish).
    pub(super) fn push_taken(&self, position: u64) {
        self.pushed.store(position + 1, SeqCst);
    }

    /// Takes an item to map: from `bite`, else from a new one, else from another thread's.
    pub(super) fn take_item(&self, bite: &mut Range<u64>) -> Option<(u64, T)> {
        loop {
            for position in &mut *bite {
                let mut slot = self.slot(position);
                match mem::replace(&mut *slot, Slot::Empty) {
                    Slot::Item(item) => return Some((position, item)),
                    other => *slot = other,
                }
            }
            *bite = self.claim().or_else(|| self.sweep())?;
        }
    }

    fn claim(&self) -> Option<Range<u64>> {
        let pushed = self.pushed.load(SeqCst);
        let end = |start: u64| start + ((pushed - start) / self.mappers).clamp(1, LONGEST_BITE);
        let advance = |start| (start < pushed).then(|| end(start));
        let start = update(&self.claimed, advance)?;
        Some(start..end(start))
    }

    fn sweep(&self) -> Option<Range<u64>> {
        let (released, claimed) = (self.released.load(SeqCst), self.claimed.load(Relaxed));
        let advance = |swept: u64| Some(swept.max(released) + 1).filter(|&end| end <= claimed);
        let start = update(&self.swept, advance)?.max(released);
        Some(start..start + 1)
    }

    /// Stores the outcome of the item taken at `position`.
    pub(super) fn finish(&self, position: u64, outcome: Outcome<U>) {
        *self.slot(position) = Slot::Done(outcome);
    }

    pub(super) fn is_done(&self, position: u64) -> bool {
        matches!(*self.slot(position), Slot::Done(_))
    }

    pub(super) fn take_outcome(&self, position: u64) -> Option<Outcome<U>> {
        let mut slot = self.slot(position);
        match mem::replace(&mut *slot, Slot::Empty) {
            Slot::Done(outcome) => return Some(outcome),
            other => *slot = other,
        }
        None
    }

    /// Makes room in place of the items before `position`.
    pub(super) fn release(&self, position: u64) {
        self.released.store(position, SeqCst);
    }

    pub(super) fn in_flight(&self) -> Range<u64> {
        self.released.load(SeqCst)..self.pushed.load(SeqCst)
    }

    fn slot(&self, position: u64) -> MutexGuard<'_, Slot<T, U>> {
        let slot = &self.slots[position as usize & (self.slots.len() - 1)];
        slot.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Returns the earlier value, unless `change` declines.
#[allow(deprecated, reason = "portable-atomic has no `try_update`")]
fn update(counter: &AtomicU64, change: impl FnMut(u64) -> Option<u64>) -> Option<u64> {
    counter.fetch_update(Relaxed, Relaxed, change).ok()
}
