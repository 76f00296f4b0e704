//! The rhythm of a thread with nothing to do: spin, offering its core now and then, and then sleep.

use std::cell::Cell;
use std::time::Duration;

use crate::state::latch::Event;
use crate::sys::clock::{self, Moment};
use crate::sys::sync::{per_thread, spin_loop, thread};

/// About what it costs to move a job to another core and its result back. Less work is not worth
/// moving, and a thread that wants to know whether an offer will last watches it for this long.
pub(super) const MOVE_NANOS: u64 = 1_000;

/// The time between two sweeps. Each comes with a `sched_yield`, which takes a fraction of this.
pub(super) const SWEEP_NANOS: u64 = 4_000;

/// How long a waiting thread idles before it turns to unrelated work.
pub(super) const PATIENCE_NANOS: u64 = 1_000_000;

/// How long an isolated thread idles before it runs a broadcast that its own work seems not to need.
/// If the work does need it, that is late by this much.
pub(super) const ISOLATED_PATIENCE_NANOS: u64 = 100 * PATIENCE_NANOS;

/// A yield that lasts longer has forfeited a time slice.
const SLICE_NANOS: u64 = PATIENCE_NANOS / 2;
const LONGEST_SLICE_NANOS: u64 = 32 * SLICE_NANOS;

/// After that, a thread sleeps rather than yields for as long again. If it soon loses another slice,
/// the machine is busy, and it abstains for this many times as long.
const ABSTINENCE: u64 = 64;

/// Reading the clock costs about as much as a pause, so it is done once in this many.
const POLLS_PER_READING: u32 = if cfg!(miri) { 1 } else { 4 };

/// How often the spin time can be halved.
const MOST_HALVINGS: u8 = 4;

/// How hard to look for work next.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Step {
    /// Only where it is expected.
    Poll,
    /// Also at a few other seats.
    Look,
    /// At some more, and also at shares that are meant for other seats.
    Sweep,
    /// Everywhere, and sleep if there is none.
    Last,
}

/// What a thread is spinning for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wake {
    /// Any work.
    Worker,
    /// The end of its own work. A thief that looks too soon only delays that.
    Caller,
}

/// What a thread has learned from its earlier spins.
struct Habits {
    /// For each [`Wake`], how many spins in a row have ended in a long sleep.
    failures: [Cell<u8>; 2],
    /// A bit for each of its last few yields that ran another thread for a moment. The two then take
    /// turns on one core, and spinning only holds the other up. The OS may decline a single yield.
    turns: Cell<u8>,
    /// When its last long yield ended, and for how many nanoseconds it then does not yield.
    abstinence: Cell<(Moment, u64)>,
    was_call_long: Cell<bool>,
}

per_thread! {
    static HABITS: Habits = Habits {
        failures: [Cell::new(0), Cell::new(0)],
        turns: Cell::new(0),
        abstinence: Cell::new((Moment::ZERO, 0)),
        was_call_long: Cell::new(false),
    };
}

impl Habits {
    fn abstains(&self, now: Moment) -> bool {
        let (since, length) = self.abstinence.get();
        now.nanos_since(since) < length
    }

    fn learn_from_yield(&self, began: Moment, ended: Moment) {
        let (took, (since, length)) = (ended.nanos_since(began), self.abstinence.get());
        let was_turn = (SWEEP_NANOS / 2..SLICE_NANOS).contains(&took);
        self.turns.set(self.turns.get() << 1 & 0b110 | u8::from(was_turn));
        if took >= SLICE_NANOS {
            let is_repeated = began.nanos_since(since) / 2 < length;
            // A process that was stopped has lost far more than a slice.
            let lost = took.min(LONGEST_SLICE_NANOS);
            self.abstinence.set((ended, if is_repeated { ABSTINENCE * lost } else { lost }));
        }
    }
}

pub(super) struct Spin {
    limit: u64,
    purpose: Wake,
    polls: u32,
    began: Moment,
    /// Nanoseconds after `began`.
    next_look: u64,
    next_sweep: u64,
}

impl Spin {
    #[inline]
    pub(super) fn new(limit: Duration, purpose: Wake) -> Self {
        let limit = if clock::RUNS { limit.as_nanos().try_into().unwrap_or(u64::MAX) } else { 0 };
        Self { limit, purpose, polls: 0, began: Moment::ZERO, next_look: 0, next_sweep: 0 }
    }

    #[inline]
    pub(super) fn restart(&mut self) {
        self.polls = 0;
    }

    pub(super) fn is_half_spent(&self) -> bool {
        let failures = HABITS.with(|habits| habits.failures[self.purpose as usize].get());
        self.elapsed() >= (self.limit >> failures) / 2
    }

    #[inline]
    pub(super) fn elapsed(&self) -> u64 {
        if self.polls < POLLS_PER_READING { 0 } else { Moment::now().nanos_since(self.began) }
    }

    /// Has [`elapsed`](Self::elapsed) count from now, if it is not counting yet.
    pub(super) fn start_clock(&mut self) {
        if self.polls < POLLS_PER_READING {
            (self.polls, self.began) = (POLLS_PER_READING, Moment::now());
            (self.next_look, self.next_sweep) = (0, between_yields());
        }
    }

    /// Lets a moment pass.
    #[inline]
    pub(super) fn pause(&mut self) -> Step {
        if self.limit == 0 {
            self.start_clock();
            return Step::Last;
        }
        spin_loop();
        self.polls = self.polls.wrapping_add(1);
        if self.polls.is_multiple_of(POLLS_PER_READING) { self.read_clock() } else { Step::Poll }
    }

    fn read_clock(&mut self) -> Step {
        let now = Moment::now();
        let between_looks = if self.purpose == Wake::Worker { 0 } else { MOVE_NANOS };
        if self.polls == POLLS_PER_READING {
            (self.began, self.next_look, self.next_sweep) = (now, between_looks, between_yields());
        }
        let elapsed = now.nanos_since(self.began);
        if elapsed >= self.next_sweep {
            self.sweep(now, elapsed)
        } else if elapsed >= self.next_look {
            self.next_look = elapsed + between_looks;
            Step::Look
        } else {
            Step::Poll
        }
    }

    #[cold]
    fn sweep(&mut self, now: Moment, elapsed: u64) -> Step {
        let failures = HABITS.with(|habits| habits.failures[self.purpose as usize].get());
        let is_spent = elapsed >= self.limit >> failures;
        let Some(after) = (!is_spent).then(|| try_yield(now)).flatten() else { return Step::Last };
        self.next_sweep = after.nanos_since(self.began).saturating_add(between_yields());
        Step::Sweep
    }

    /// Starts over after a sleep, and returns how long it was idle. The next spin is shorter, unless the
    /// full spin time would about have covered this gap.
    pub(super) fn wake_up(&mut self) -> u64 {
        let idle = self.elapsed();
        self.restart();
        HABITS.with(|habits| {
            let failures = &habits.failures[self.purpose as usize];
            failures.set(if idle / 2 < self.limit {
                0
            } else {
                MOST_HALVINGS.min(failures.get() + 1)
            });
        });
        idle
    }
}

/// Yields and returns the time afterwards, unless this thread abstains.
fn try_yield(now: Moment) -> Option<Moment> {
    (!HABITS.with(|habits| habits.abstains(now))).then_some(())?;
    thread::yield_now();
    let after = Moment::now();
    HABITS.with(|habits| habits.learn_from_yield(now, after));
    Some(after)
}

/// Yields, and tells whether another thread has lately been using this core in turn.
pub(super) fn offer_core() -> bool {
    clock::RUNS && try_yield(Moment::now()).is_some() && takes_turns()
}

pub(super) fn takes_turns() -> bool {
    HABITS.with(|habits| habits.turns.get() != 0)
}

fn between_yields() -> u64 {
    if takes_turns() { SWEEP_NANOS / 16 } else { SWEEP_NANOS }
}

/// The clock of a call that this thread has handed over.
pub(super) struct Watch(Moment);

impl Watch {
    #[inline]
    pub(super) fn start() -> Self {
        Self(Moment::now())
    }

    /// Spins without yielding, and tells whether `end` has happened. It gives up sooner if this
    /// thread's last call was long.
    pub(super) fn sees(&self, end: &impl Event, limit: Duration) -> bool {
        let was_long = HABITS.with(|habits| habits.was_call_long.replace(false));
        let nanos = if was_long { MOVE_NANOS } else { SWEEP_NANOS };
        while !end.has_happened() {
            if !clock::RUNS || self.elapsed() >= limit.as_nanos().min(nanos.into()) as u64 {
                return false;
            }
            spin_loop();
        }
        true
    }

    /// For a call whose end it did not see.
    pub(super) fn stop(self) {
        HABITS.with(|habits| habits.was_call_long.set(self.elapsed() >= 2 * SWEEP_NANOS));
    }

    fn elapsed(&self) -> u64 {
        Moment::now().nanos_since(self.0)
    }
}
