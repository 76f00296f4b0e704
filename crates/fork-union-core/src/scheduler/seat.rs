//! One of a pool's N places to run, and everything that other threads look for there.

#[cfg(not(all(test, loom)))]
use std::sync::OnceLock;

use crossbeam_utils::CachePadded;

use super::execute::Work;
use super::sleep::Sleepers;
use crate::state::broadcasts::Cursor;
use crate::state::deque::{Deque, Hint};
use crate::state::occupancy::Occupancy;
use crate::state::queue::Queue;
use crate::state::tenancy::Tenancy;
#[cfg(all(test, loom))]
use crate::sys::model::OnceLock;
use crate::sys::sync::{Acquire, AtomicBool, AtomicUsize, Relaxed, Release};

pub(super) struct Seat {
    pub(super) occupancy: CachePadded<Occupancy>,
    /// Where this seat's next job is likely to be offered.
    pub(super) hint: CachePadded<Hint>,
    /// For the thread that took the seat.
    pub(super) deque: Deque,
    pub(super) deputy_deques: DeputyDeques,
    pub(super) queue: Queue,
    pub(super) progress: CachePadded<Progress>,
    pub(super) tenancy: CachePadded<Tenancy<Work>>,
    pub(super) sleepers: CachePadded<Sleepers>,
}

/// What the seat's occupants have done so far. Relaxed: the seat passes it from one to the next.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) spawns: AtomicUsize,
    /// Whether one has posted a broadcast since the seat last took a turn, and after how many spawns.
    pub(super) has_posted: AtomicBool,
    pub(super) spawns_at_post: AtomicUsize,
    pub(super) broadcasts: Cursor,
    /// How many of them are in a yield and hold a lock.
    pub(super) yields_under_lock: AtomicUsize,
}

impl Seat {
    pub(super) fn new(index: usize, seats: usize, allows_private: bool) -> Self {
        Self {
            occupancy: CachePadded::default(),
            hint: CachePadded::default(),
            deque: Deque::new(index, seats, allows_private),
            deputy_deques: DeputyDeques::default(),
            queue: Queue::default(),
            progress: CachePadded::default(),
            tenancy: CachePadded::default(),
            sleepers: CachePadded::default(),
        }
    }

    /// Every deque that may hold an offer.
    #[inline]
    pub(super) fn deques(&self) -> impl Iterator<Item = &Deque> {
        let first =
            self.deputy_deques.first.get().filter(|_| self.deputy_deques.in_use.load(Relaxed) > 0);
        let others = std::iter::successors(first, |link| link.next.get());
        std::iter::once(&self.deque).chain(others.map(|link| &link.deque))
    }
}

/// A deque for each deputy on the seat, since tenants do not leave in the order they came.
#[derive(Default)]
pub(super) struct DeputyDeques {
    first: OnceLock<Box<Link>>,
    /// Relaxed: the fence after a deque's first push publishes it.
    in_use: AtomicUsize,
}

struct Link {
    deque: Deque,
    /// Passes the deque from one deputy to the next, with Release and Acquire.
    is_in_use: AtomicBool,
    next: OnceLock<Box<Link>>,
}

impl DeputyDeques {
    /// Calls `body` with an empty deque like `model`, which nobody else uses meanwhile.
    pub(super) fn with_one<R>(&self, model: &Deque, body: impl FnOnce(&Deque) -> R) -> R {
        let new = || {
            Box::new(Link {
                deque: model.another(),
                is_in_use: AtomicBool::new(false),
                next: OnceLock::new(),
            })
        };
        let mut link = self.first.get_or_init(new);
        while link.is_in_use.swap(true, Acquire) {
            link = link.next.get_or_init(new);
        }
        self.in_use.fetch_add(1, Relaxed);
        let result = body(&link.deque);
        self.in_use.fetch_sub(1, Relaxed);
        link.is_in_use.store(false, Release);
        result
    }
}
