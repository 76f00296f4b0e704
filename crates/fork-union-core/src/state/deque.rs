//! The jobs that one thread has on offer: a stack of slots, one for each fork that it is inside.
//!
//! The owner pushes and pops at the top. A thief may take any slot, and only reads until it does.
//!
//! # State
//! Each push gives its slot a new *ticket*. The owner alone writes `offer`: the ticket, and whether
//! it is `OPEN` and `PUBLIC`. Both sides write `claim`, and whoever first makes it `TAKEN` for that
//! ticket has the job. Tickets are not reused, so a late thief can take nothing.
//!
//! # Memory orderings
//! The first few slots are *public*: the owner pops them with a swap of `claim`, and a thief needs
//! one compare-and-swap. Deeper ones are *private*, and cost the owner plain stores:
//!
//! | Owner, to pop | Thief, to take |
//! |---|---|
//! | Closes `offer` | Writes the ticket to `claim` |
//! | Light fence | Heavy fence |
//! | Reads `claim`, and swaps it only if it finds the ticket | Reads `offer`, and goes on only if it is still open |
//!
//! The heavy fence is slow, so a thief first asks the owner to make the slot public at its next push or pop.
//!
//! `offer` releases the job to thieves. A thief reads `job` and `frame` before its compare-and-swap,
//! which releases those reads to the owner's swap, so the owner's next push cannot show in them.

use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use crossbeam_utils::CachePadded;

use super::frame::{AtomicFrame, Frame};
use super::job::{Claimed, Header};
use crate::sys::barrier;
use crate::sys::sync::{
    AcqRel, Acquire, AtomicPtr, AtomicU64, Mutex, Relaxed, Release, SeqCst, fence,
};

/// How many slots are always public for each doubling of the seats, and how many more become so
/// when a thief asks.
const PUBLIC_SLOTS: usize = if cfg!(loom) { 1 } else { 4 };
const SLOTS_AT_A_TIME: usize = if cfg!(loom) { 3 } else { 32 };

// The bits of `offer`.
const OPEN: u64 = 1;
const PUBLIC: u64 = 2;
const KIND_SHIFT: u32 = 2;
// The bits of `claim`.
const TAKEN: u64 = 1;
// In `offer` the seat that it is meant for, and in `claim` the thief's. One more than the index, or 0.
const SEAT_SHIFT: u32 = 4;
// Both words hold the ticket above these bits. At a push a nanosecond, a slot's tickets would last
// for over a day, and a thief would have to stand still for all of that to mistake one.
const BELOW_TICKET: u64 = (1 << 17) - 1;

/// What a job is to a thread that waits for something else.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// Half of a `join`. It may run it as a last resort.
    Half,
    /// Half of a fork inside one parallel operation, such as a sort. It never runs it.
    Part,
    /// A piece of a loop, which runs in the loop's frame. It never runs it.
    Piece,
}

/// A job's [`Kind`], and the seat that it is meant for, if any.
#[derive(Clone, Copy)]
pub(crate) struct Label(u64);

impl Label {
    #[inline(always)]
    pub(crate) const fn new(kind: Kind) -> Self {
        Self((kind as u64) << KIND_SHIFT)
    }

    #[inline(always)]
    pub(crate) fn share_for(seat: usize) -> Self {
        Self(Self::new(Kind::Piece).0 | (seat as u64 + 1) << SEAT_SHIFT)
    }

    #[inline(always)]
    pub(crate) fn kind(self) -> Kind {
        match self.0 >> KIND_SHIFT & 3 {
            0 => Kind::Half,
            1 => Kind::Part,
            _ => Kind::Piece,
        }
    }

    #[inline(always)]
    pub(crate) fn addressee(self) -> Option<usize> {
        seat_in(self.0)
    }
}

#[inline(always)]
fn seat_in(word: u64) -> Option<usize> {
    (((word & BELOW_TICKET) >> SEAT_SHIFT) as usize).checked_sub(1)
}

#[inline(always)]
fn same_ticket(a: u64, b: u64) -> bool {
    a ^ b <= BELOW_TICKET
}

/// Where thieves ask for a slot to be made public. Relaxed: a request that is lost only costs time.
type Request = Arc<CachePadded<AtomicPtr<Slot>>>;

/// On a cache line of its own, so that a thread can poll the one that its share arrives in.
#[repr(align(64))]
pub(crate) struct Slot {
    offer: AtomicU64,
    claim: AtomicU64,
    job: AtomicPtr<Header>,
    frame: AtomicFrame,
    /// Stored with Release, and valid for as long as the deque.
    next: AtomicPtr<Slot>,
    /// Only for the owner.
    previous: AtomicPtr<Slot>,
    request: Request,
    position: u32,
    seat: u16,
    /// Whether a push may be private, which also means that `next` is there.
    is_private: bool,
}

impl Slot {
    #[inline]
    fn next(&self) -> Option<&Self> {
        // SAFETY: all slots of a deque are freed together.
        unsafe { self.next.load(Acquire).as_ref() }
    }

    /// The index of the seat whose deque it is in.
    pub(crate) fn seat(&self) -> usize {
        self.seat.into()
    }

    /// Whether there are so many slots before it that looking through them again would be slow.
    pub(crate) fn is_far_up(&self) -> bool {
        self.position as usize >= SLOTS_AT_A_TIME
    }

    /// A number that changes whenever the owner pushes at this slot and a little above.
    pub(crate) fn activity(&self) -> u64 {
        let mut sum = 0_u64;
        for slot in std::iter::successors(Some(self), |slot| slot.next()).take(SLOTS_AT_A_TIME) {
            let offer = slot.offer.load(Relaxed);
            sum = sum.wrapping_add(offer & !BELOW_TICKET);
            if offer & OPEN == 0 {
                break;
            }
        }
        sum
    }

    /// The jobs that nobody has taken, from this slot up.
    #[inline]
    pub(crate) fn offers(&self) -> impl Iterator<Item = Offer<'_>> {
        let slots = std::iter::successors(Some(self), |slot| slot.next());
        let read = slots.map(|slot| Offer { slot, word: slot.offer.load(Acquire) });
        let open = read.take_while(|offer| offer.word & OPEN != 0);
        open.filter(|offer| !offer.is_taken())
    }
}

/// A job as a thief saw it. It may be gone by now.
#[derive(Clone, Copy)]
pub(crate) struct Offer<'a> {
    pub(crate) slot: &'a Slot,
    word: u64,
}

impl Offer<'_> {
    #[inline]
    pub(crate) fn label(self) -> Label {
        Label(self.word & BELOW_TICKET)
    }

    #[inline]
    pub(crate) fn frame(self) -> Frame {
        self.slot.frame.get()
    }

    #[inline]
    pub(crate) fn is_taken(self) -> bool {
        self.is_taken_by(self.slot.claim.load(Relaxed))
    }

    #[inline]
    fn is_taken_by(self, claim: u64) -> bool {
        same_ticket(claim, self.word) && claim & TAKEN != 0
    }

    /// The same offer as it is now, if it still stands.
    #[inline]
    pub(crate) fn again(self) -> Option<Self> {
        let now = Self { word: self.slot.offer.load(Acquire), ..self };
        (same_ticket(now.word, self.word) && now.word & OPEN != 0).then_some(now)
    }

    #[inline]
    pub(crate) fn is_public(self) -> bool {
        self.word & PUBLIC != 0
    }

    pub(crate) fn ask_to_publish(self) {
        self.slot.request.store(ptr::from_ref(self.slot).cast_mut(), Relaxed);
    }

    /// Takes the job for seat `thief`, with the frame that it was offered from. `own` is the thief's
    /// own deque, whose slots need no fence.
    #[inline]
    pub(crate) fn take(self, thief: usize, own: &Owner<'_>) -> Option<(Claimed, Frame)> {
        let (slot, ticket) = (self.slot, self.word & !BELOW_TICKET);
        // A claim of a later ticket releases that ticket's offer, which the next line then finds.
        let mut claim = slot.claim.load(Acquire);
        let offer = self.again().filter(|offer| !offer.is_taken_by(claim))?;
        let (job, frame) = (slot.job.load(Relaxed), self.frame());
        if !offer.is_public() {
            slot.claim.compare_exchange(claim, ticket, Release, Relaxed).ok()?;
            claim = ticket;
            (own.owns(slot) || barrier::heavy()).then(|| self.again())??;
        }
        let taken = ticket | (thief as u64 + 1) << SEAT_SHIFT | TAKEN;
        slot.claim.compare_exchange(claim, taken, AcqRel, Relaxed).ok()?;
        // SAFETY: the owner will find the claim, and then waits for the job's latch.
        Some((unsafe { Claimed::new(NonNull::new(job)?) }, frame))
    }
}

/// A slot to look at first. Its loads acquire what its stores release.
#[derive(Default)]
pub(crate) struct Hint(AtomicPtr<Slot>);

impl Hint {
    #[inline]
    pub(crate) fn get(&self) -> Option<&Slot> {
        // SAFETY: `set` is given only slots that outlive the hint's use.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    /// Leaves the cache line shared if nothing changes.
    ///
    /// # Safety
    /// `slot` belongs to the same pool as the hint, so that they are freed together.
    #[inline]
    pub(crate) unsafe fn set(&self, slot: &Slot) {
        let slot = ptr::from_ref(slot).cast_mut();
        if self.0.load(Relaxed) != slot {
            self.0.store(slot, Release);
        }
    }
}

pub(crate) struct Deque {
    first: NonNull<Slot>,
    request: Request,
    /// Slots are added and never removed. A vector's items stay in place when it is moved.
    chunks: Mutex<Vec<Vec<Slot>>>,
    seat: u16,
    /// The position of the first private slot, if there may be any.
    first_private: Option<usize>,
}

// SAFETY: `first` points into `chunks`, and slots are `Sync`.
unsafe impl Send for Deque {}
// SAFETY: as for `Send`.
unsafe impl Sync for Deque {}

impl Deque {
    /// For a pool of `seats`. `allows_private` is what [`barrier::register`] returned.
    pub(crate) fn new(seat: usize, seats: usize, allows_private: bool) -> Self {
        // A heavy fence stops every thread, and more threads steal from further up.
        let public = PUBLIC_SLOTS * seats.ilog2().max(1) as usize;
        Self::with_private(seat, allows_private.then_some(public))
    }

    fn with_private(seat: usize, first_private: Option<usize>) -> Self {
        let (request, chunks, seat) = (Request::default(), Mutex::default(), seat as u16);
        let mut deque = Self { first: NonNull::dangling(), request, chunks, seat, first_private };
        deque.first = deque.add_chunk();
        deque
    }

    /// An empty deque for the same seat.
    pub(crate) fn another(&self) -> Self {
        Self::with_private(self.seat.into(), self.first_private)
    }

    #[cold]
    fn add_chunk(&self) -> NonNull<Slot> {
        let mut chunks = self.chunks.lock();
        let start = chunks.len() * SLOTS_AT_A_TIME;
        let end = start + SLOTS_AT_A_TIME;
        chunks.push(Vec::from_iter((start..end).map(|position| Slot {
            offer: AtomicU64::new(0),
            claim: AtomicU64::new(0),
            job: AtomicPtr::new(ptr::null_mut()),
            frame: AtomicFrame::default(),
            next: AtomicPtr::new(ptr::null_mut()),
            previous: AtomicPtr::new(ptr::null_mut()),
            request: Arc::clone(&self.request),
            position: position as u32,
            seat: self.seat,
            is_private:
                self.first_private.is_some_and(|first| (first..end - 1).contains(&position)),
        })));
        let slots = &chunks[chunks.len() - 1];
        let before = chunks.iter().rev().nth(1).and_then(|chunk| chunk.last());
        for (slot, next) in
            before.into_iter().chain(slots).zip(&slots[usize::from(before.is_none())..])
        {
            next.previous.store(ptr::from_ref(slot).cast_mut(), Relaxed);
            slot.next.store(ptr::from_ref(next).cast_mut(), Release);
        }
        NonNull::from(&slots[0])
    }

    #[inline]
    pub(crate) fn first(&self) -> &Slot {
        // SAFETY: it points into `chunks`.
        unsafe { self.first.as_ref() }
    }

    /// Whether the owner may be pushing without a real fence. It cannot start to before it has
    /// opened the last public slot, with one.
    pub(crate) fn is_deep(&self) -> bool {
        let slots = std::iter::successors(Some(self.first()), |slot| slot.next());
        let is_open = |slot: &&Slot| slot.offer.load(Relaxed) & OPEN != 0;
        self.first_private.is_some_and(|first| slots.take_while(is_open).nth(first - 1).is_some())
    }

    /// # Safety
    /// Owners take turns. Whenever this one begins to use the deque, that is empty, and every other
    /// owner's use of it has happened before.
    #[inline]
    pub(crate) unsafe fn owner(&self) -> Owner<'_> {
        Owner { deque: self, request: &self.request, top: Cell::new(self.first()) }
    }
}

/// The pushing and popping end of a deque.
pub(crate) struct Owner<'a> {
    deque: &'a Deque,
    request: &'a AtomicPtr<Slot>,
    /// The first free slot.
    top: Cell<&'a Slot>,
}

impl<'a> Owner<'a> {
    #[inline]
    pub(crate) fn deque(&self) -> &'a Deque {
        self.deque
    }

    /// Whether a job is on offer. Thieves take the oldest first, so it looks only at the newest.
    #[inline]
    pub(crate) fn has_offer(&self) -> bool {
        // SAFETY: all slots of a deque are freed together.
        let newest = unsafe { self.top.get().previous.load(Relaxed).as_ref() };
        newest.is_some_and(|slot| slot.offers().next().is_some())
    }

    pub(crate) fn owns(&self, slot: &Slot) -> bool {
        Arc::ptr_eq(&slot.request, &self.deque.request)
    }

    /// Offers a job. What follows is ordered after it as by a `SeqCst` fence, to any thread that
    /// issues a heavy one whenever the deque [is deep](Deque::is_deep).
    ///
    /// # Safety
    /// The job has not run. The caller pops the slot, after all later ones, and if the job was
    /// stolen keeps it alive until its latch is down.
    #[inline(always)]
    pub(crate) unsafe fn push(&self, job: NonNull<Header>, frame: Frame, label: Label) -> &'a Slot {
        let slot = self.top.get();
        slot.job.store(job.as_ptr(), Relaxed);
        slot.frame.set(frame);
        let offer = (slot.offer.load(Relaxed) | BELOW_TICKET).wrapping_add(1) | label.0 | OPEN;
        if slot.is_private && label.addressee().is_none() && self.request.load(Relaxed).is_null() {
            slot.offer.store(offer, Release);
            // SAFETY: a private slot is not the last of its chunk.
            self.top.set(unsafe { &*slot.next.load(Relaxed) });
            barrier::light();
        } else {
            self.push_public(slot, offer);
        }
        slot
    }

    #[inline(never)]
    fn push_public(&self, slot: &'a Slot, offer: u64) {
        if slot.next().is_none() {
            self.deque.add_chunk();
        }
        self.top.set(slot.next().unwrap_or(slot));
        slot.offer.store(offer | PUBLIC, Release);
        if !self.request.load(Relaxed).is_null() {
            self.publish_requested();
        }
        fence(SeqCst);
    }

    #[cold]
    fn publish_requested(&self) {
        // SAFETY: thieves ask only for slots of this deque, all of which its owner has seen.
        let Some(first) = (unsafe { self.request.swap(ptr::null_mut(), Relaxed).as_ref() }) else {
            return;
        };
        for offer in first.offers().take(PUBLIC_SLOTS) {
            offer.slot.offer.store(offer.word | PUBLIC, Release);
        }
    }

    /// Closes the latest push, which returned `slot`. An error is the seat that has taken the job.
    #[inline(always)]
    pub(crate) fn pop(&self, slot: &'a Slot) -> Result<(), usize> {
        self.top.set(slot);
        let offer = slot.offer.load(Relaxed);
        slot.offer.store(offer & !OPEN, Relaxed);
        if offer & PUBLIC == 0 {
            barrier::light();
            if !same_ticket(slot.claim.load(Relaxed), offer) && self.request.load(Relaxed).is_null()
            {
                return Ok(());
            }
        }
        self.pop_public(slot, offer)
    }

    #[inline(never)]
    fn pop_public(&self, slot: &Slot, offer: u64) -> Result<(), usize> {
        if !self.request.load(Relaxed).is_null() {
            self.publish_requested();
        }
        let claim = slot.claim.swap(offer & !BELOW_TICKET | TAKEN, AcqRel);
        seat_in(claim).filter(|_| same_ticket(claim, offer)).map_or(Ok(()), Err)
    }
}
