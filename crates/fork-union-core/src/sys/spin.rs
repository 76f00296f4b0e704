//! The rhythm of a thread with nothing to do: spin, then yield, then sleep.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::clock::{self, Moment};
use super::sync::thread;

/// Reading the clock and other seats costs a few pauses, so it is done once in this many.
const POLLS_PER_LOOK: u32 = if cfg!(miri) { 1 } else { 8 };

/// A yield takes a fraction of this, so a thread with a core to itself stays responsive, and one
/// that shares its core wastes little of it.
const NANOS_BETWEEN_YIELDS: u64 = 4_000;

/// The same for a thread whose last yield ran another of its kind, which is probably waiting again.
const NANOS_BETWEEN_TURNS: u64 = 400;

/// A yield that lasts longer gave the core to a thread that keeps it, and should not be repeated soon.
const LONGEST_TURN_NANOS: u64 = 50_000;

thread_local!(static TAKES_TURNS: Cell<bool> = const { Cell::new(false) });

/// How hard to look for work next.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Step {
    /// Only at the words that this thread is waiting on.
    Poll,
    /// Also at work that other threads offer to anyone.
    Look,
    /// Also at work meant for other threads, which have had their chance.
    Sweep,
    /// Everywhere, and sleep if there is none.
    Sleep,
}

pub(crate) struct Spin {
    limit: Duration,
    polls: u32,
    last_yield: Option<Moment>,
    first_yield: Option<Instant>,
}

impl Spin {
    #[inline]
    pub(crate) fn new(limit: Duration) -> Self {
        Self { limit, polls: 0, last_yield: None, first_yield: None }
    }

    /// Starts over, after work was found.
    #[inline]
    pub(crate) fn reset(&mut self) {
        *self = Self::new(self.limit);
    }

    /// Lets a moment pass.
    #[inline]
    pub(crate) fn pause(&mut self) -> Step {
        if self.limit.is_zero() || !clock::RUNS {
            return Step::Sleep;
        }
        std::hint::spin_loop();
        self.polls += 1;
        if self.polls < POLLS_PER_LOOK {
            return Step::Poll;
        }
        self.polls = 0;
        let now = Moment::now();
        let interval = if TAKES_TURNS.get() { NANOS_BETWEEN_TURNS } else { NANOS_BETWEEN_YIELDS };
        if now.nanos_since(*self.last_yield.get_or_insert(now)) < interval {
            return Step::Look;
        }
        self.give_way()
    }

    #[cold]
    fn give_way(&mut self) -> Step {
        if self.first_yield.get_or_insert_with(Instant::now).elapsed() >= self.limit {
            return Step::Sleep;
        }
        let before = Moment::now();
        thread::yield_now();
        let after = *self.last_yield.insert(Moment::now());
        TAKES_TURNS.set(was_a_turn(after.nanos_since(before)));
        Step::Sweep
    }
}

/// Whether a yield of this length ran another thread, briefly.
fn was_a_turn(nanos: u64) -> bool {
    /// What a yield costs when nothing else runs, which differs widely between systems. Relaxed, as
    /// it only steers speed.
    static QUICKEST: AtomicU64 = AtomicU64::new(LONGEST_TURN_NANOS);
    let quickest = QUICKEST.load(Relaxed);
    if nanos < quickest {
        QUICKEST.store(nanos, Relaxed);
    }
    (2 * quickest + 500..LONGEST_TURN_NANOS).contains(&nanos)
}
