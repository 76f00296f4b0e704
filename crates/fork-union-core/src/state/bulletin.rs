//! Broadcasts: one numbered sequence that every seat works through in the same order, so that two
//! broadcasts with barriers cannot wait for each other.
//!
//! # State
//! A blocking broadcast normally goes *express*: it is written on the line that idle threads poll,
//! and they report on a counter for each [`SEATS_PER_COUNTER`] seats. The express place holds one
//! broadcast. Nested, concurrent and detached ones go to a backlog.
//!
//! # Memory orderings
//! Posting stores `posted` last, which releases the notice to `posted()`. Arriving releases a seat's
//! effects, and its reading of the notice, to `express_is_done`. Both writes are `SeqCst`, as a check
//! for sleepers follows.

use std::collections::VecDeque;
use std::mem::transmute;
use std::sync::Arc;

use crossbeam_utils::CachePadded;

use super::desk::Count;
use super::frame::FrameId;
use super::ticket::{Kind, Ticket};
use crate::sys::sync::{
    Acquire, AtomicBool, AtomicU64, Mutex, Relaxed, Release, SeqCst, UnsafeCell,
};
use crate::sys::unwind::Payload;

/// Few enough that no counter is contended, and enough that the broadcaster reads few of them.
const SEATS_PER_COUNTER: usize = 16;

/// So few seats report on the line that they poll, which then crosses between cores only twice.
const SEATS_ON_FRONT: usize = 2;

/// What every seat runs. It takes the seat's index.
type Body = dyn Fn(usize) + Send + Sync;

/// Who waits for a broadcast, and who may run it.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    /// A `Group`, if `kind` is `Scoped`.
    pub(crate) frame: FrameId,
    pub(crate) kind: Kind,
    /// Whether a caller on a borrowed seat must leave it to the seat's own thread.
    pub(crate) own_threads: bool,
    /// The seat of the thread that waits for an express broadcast. It knows when its own part is
    /// done, so it is counted as arrived from the start.
    pub(crate) waiter: Option<u16>,
}

/// One seat's part of a broadcast.
pub(crate) struct Notice {
    pub(crate) terms: Terms,
    /// An express notice's is never finished: the seat's arrival takes the place of that.
    ticket: Ticket,
    body: Carried,
}

enum Carried {
    Express(Borrowed),
    Backlog(Arc<Body>),
}

/// How to report that a seat's part has run.
#[must_use]
pub(crate) enum Receipt {
    /// With [`Bulletin::arrive`].
    Express(Terms),
    Backlog(Ticket),
}

impl Notice {
    /// Runs the part. Like [`Ticket::run`], it returns a panic that no group takes.
    #[inline]
    pub(crate) fn run(self, seat: usize) -> (Option<Payload>, Receipt) {
        let Self { terms, ticket, body } = self;
        match body {
            Carried::Express(body) => {
                // SAFETY: the broadcaster keeps the body alive until this seat has used its receipt.
                (ticket.run(|| unsafe { &*body.0 }(seat)), Receipt::Express(terms))
            }
            // The closure owns the body, so what that borrows is let go of before the ticket is finished.
            Carried::Backlog(body) => (ticket.run(move || body(seat)), Receipt::Backlog(ticket)),
        }
    }
}

#[derive(Clone, Copy)]
struct Borrowed(*const (dyn Fn(usize) + Sync));

// SAFETY: it stands for a reference to something `Sync`.
unsafe impl Send for Borrowed {}

/// A number of broadcasts that this thread has seen posted.
#[derive(Clone, Copy)]
pub(crate) struct Posted(u64);

impl Posted {
    #[inline]
    pub(crate) fn exceeds(self, read: &Count) -> bool {
        read.get() < self.0
    }
}

struct Entry {
    number: u64,
    terms: Terms,
    body: Arc<Body>,
    unread_by: usize,
}

struct Front {
    posted: AtomicU64,
    /// The number of the broadcast in `express`.
    express_number: AtomicU64,
    express: UnsafeCell<Option<(Terms, Borrowed)>>,
    /// The counter of a pool of at most [`SEATS_ON_FRONT`].
    arrivals: AtomicU64,
}

// SAFETY: `express` is written only while the express place is free, and read only by seats that
// have yet to arrive for the broadcast in it.
unsafe impl Sync for Front {}

#[derive(Default)]
struct Back {
    backlog: VecDeque<Entry>,
    express_rounds: u64,
}

pub(crate) struct Bulletin {
    front: CachePadded<Front>,
    back: CachePadded<(Mutex<Back>, AtomicBool)>,
    /// They only grow, so that nobody has to reset them.
    arrivals: Box<[CachePadded<AtomicU64>]>,
    seats: usize,
}

impl Bulletin {
    pub(crate) fn new(seats: usize) -> Self {
        let front = Front {
            posted: AtomicU64::new(0),
            express_number: AtomicU64::new(u64::MAX),
            express: UnsafeCell::new(None),
            arrivals: AtomicU64::new(0),
        };
        let arrivals = (0..seats.div_ceil(SEATS_PER_COUNTER)).map(|_| Default::default()).collect();
        Self { front: front.into(), back: Default::default(), arrivals, seats }
    }

    #[inline]
    pub(crate) fn posted(&self) -> Posted {
        Posted(self.front.posted.load(SeqCst))
    }

    /// Posts a broadcast if the express place is free, and returns the new count and its round.
    ///
    /// # Safety
    /// `body` and the group in `terms` stay alive until that round [is done](Self::express_is_done)
    /// and the waiter's own part has run.
    #[inline]
    pub(crate) unsafe fn post_express(
        &self,
        terms: Terms,
        body: &(dyn Fn(usize) + Sync),
    ) -> Option<(Posted, u64)> {
        // SAFETY: only the lifetime changes, and the contract covers every use.
        let body = Borrowed(unsafe {
            transmute::<&(dyn Fn(usize) + Sync), *const (dyn Fn(usize) + Sync)>(body)
        });
        let (back, in_use) = &*self.back;
        let mut back = back.lock();
        // Pairs with `free_express`.
        if in_use.load(Acquire) {
            return None;
        }
        // Relaxed, here and below: the lock orders posters, and `posted` publishes to readers.
        in_use.store(true, Relaxed);
        back.express_rounds += 1;
        let number = self.front.posted.load(Relaxed);
        // SAFETY: the place is free, so every seat has finished reading it.
        unsafe { self.front.express.for_writing().write(Some((terms, body))) };
        self.front.express_number.store(number, Relaxed);
        if let Some(seat) = terms.waiter {
            let arrived = self.counter(usize::from(seat) / SEATS_PER_COUNTER);
            arrived.store(arrived.load(Relaxed) + 1, Relaxed);
        }
        self.front.posted.store(number + 1, SeqCst);
        Some((Posted(number + 1), back.express_rounds))
    }

    /// # Safety
    /// The frame in `terms` counts one task for each seat, and what `body` borrows outlives them.
    pub(crate) unsafe fn post(&self, terms: Terms, body: Arc<dyn Fn(usize) + Send + Sync + '_>) {
        // SAFETY: only the lifetime changes, and each seat drops its share before it is counted out.
        let body = unsafe { transmute::<Arc<dyn Fn(usize) + Send + Sync + '_>, Arc<Body>>(body) };
        let mut back = self.back.0.lock();
        let number = self.front.posted.load(Relaxed); // The lock orders posters.
        back.backlog.push_back(Entry { number, terms, body, unread_by: self.seats });
        self.front.posted.store(number + 1, SeqCst);
    }

    /// A seat's next part among `posted`. `read` is that seat's count, and the caller holds the seat.
    #[inline]
    pub(crate) fn read(&self, read: &Count, posted: Posted) -> Option<Notice> {
        let number = posted.exceeds(read).then(|| read.get())?;
        // Relaxed: if this broadcast is express, its number stays until this seat has run it.
        let (terms, body) = if self.front.express_number.load(Relaxed) == number {
            // SAFETY: nobody writes the place before then.
            let express = unsafe { *self.front.express.for_reading() };
            let (terms, body) = express.expect("the notice is written before its number");
            (terms, Carried::Express(body))
        } else {
            self.read_backlog(number)
        };
        read.advance();
        // SAFETY: the poster waits for one part a seat, and the count gives this seat's out once.
        Some(Notice { terms, ticket: unsafe { Ticket::new(terms.frame, terms.kind) }, body })
    }

    fn read_backlog(&self, number: u64) -> (Terms, Carried) {
        let backlog = &mut self.back.0.lock().backlog;
        let index = backlog.partition_point(|entry| entry.number < number);
        let entry = &mut backlog[index];
        let notice = (entry.terms, Carried::Backlog(Arc::clone(&entry.body)));
        entry.unread_by -= 1;
        if entry.unread_by == 0 {
            // Seats read in order, so all earlier entries are gone.
            backlog.pop_front();
            if backlog.is_empty() {
                backlog.shrink_to(SEATS_PER_COUNTER);
            }
        }
        notice
    }

    #[inline]
    fn counter(&self, index: usize) -> &AtomicU64 {
        if self.seats <= SEATS_ON_FRONT { &self.front.arrivals } else { &self.arrivals[index] }
    }

    #[inline]
    fn seats_on(&self, counter: usize) -> u64 {
        (self.seats - counter * SEATS_PER_COUNTER).min(SEATS_PER_COUNTER) as u64
    }

    /// Reports that `seat` has run the express broadcast, and tells whether it may be the last.
    #[inline]
    pub(crate) fn arrive(&self, seat: usize) -> bool {
        let counter = seat / SEATS_PER_COUNTER;
        (self.counter(counter).fetch_add(1, SeqCst) + 1).is_multiple_of(self.seats_on(counter))
    }

    #[inline]
    pub(crate) fn express_is_done(&self, round: u64) -> bool {
        let is_complete = |index| self.counter(index).load(Acquire) == round * self.seats_on(index);
        (0..self.arrivals.len()).all(is_complete)
    }

    /// Frees the express place, once its broadcast is done.
    #[inline]
    pub(crate) fn free_express(&self) {
        self.back.1.store(false, Release); // Passes the seats' arrivals on to `post_express`.
    }
}
