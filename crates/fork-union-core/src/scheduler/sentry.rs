//! Sparing a lone, brief loop the wake-up that would cost more than the loop and come too late.
//!
//! Such a loop may skip it only while one sleeper stands *sentry*: it sleeps with a time limit, and
//! wakes a thread for any work that it finds. So a loop that is not brief after all gets help late,
//! but gets it. A loop that could have used a sentry asks for one, and one that nobody relies on
//! stands down.
//!
//! # Memory orderings
//! An offer is a `SeqCst` write, and its owner then reads the post with a `SeqCst` load. A sentry
//! leaves the post, issues a `SeqCst` fence and looks for work. One of the two must see the other.
//! Asking for a sentry and the time of the last loop only steer speed, and are Relaxed.

use std::time::Duration;

use super::Scheduler;
use crate::state::job::Origin;
use crate::sys::clock::Moment;
use crate::sys::sync::{AtomicU64, AtomicUsize, Relaxed, SeqCst, park_timeout};

/// The longest that help can be late. Each round costs the sentry about ten microseconds.
const ROUND: Duration = Duration::from_millis(4);

/// Enough to last from one frame to the next at twenty a second.
const MOST_IDLE_ROUNDS: u32 = 16;

/// A loop that follows another this closely is part of a burst, which does repay a wake-up.
const BURST_NANOS: u64 = 200_000;

const VACANT: usize = 0;
const ASKED_FOR: usize = 1;
const STAFFED: usize = 2;

#[derive(Default)]
pub(super) struct Post {
    state: AtomicUsize,
    /// When a loop last relied on the sentry.
    relied_on: AtomicU64,
}

impl Post {
    #[inline]
    pub(super) fn is_staffed(&self) -> bool {
        self.state.load(SeqCst) == STAFFED
    }
}

impl Scheduler {
    /// Whether there are threads besides that of `seat`, and all are asleep for want of work.
    #[inline]
    pub(crate) fn is_cold(&self, seat: usize) -> bool {
        // A thread also sleeps while its seat is lent, and callers take the lowest seats.
        self.idle.any_but(seat)
            && self.desks[usize::from(seat == 0)].door.is_free()
            && self.idle.count_but(seat) == self.threads() - 1
    }

    /// Whether a brief loop that is beginning in a cold pool should leave waking to a sentry.
    #[cold]
    pub(crate) fn rely_on_sentry(&self) -> bool {
        let Post { state, relied_on } = &*self.sentry;
        _ = state.compare_exchange(VACANT, ASKED_FOR, Relaxed, Relaxed);
        let now = Moment::now();
        now.nanos_since(Moment(relied_on.swap(now.0, Relaxed))) >= BURST_NANOS
    }

    /// The start of the sleep of `seat`'s thread, if a sentry has been asked for.
    pub(super) fn stand_sentry(&self, seat: usize) {
        let Post { state, relied_on } = &*self.sentry;
        if state.load(Relaxed) != ASKED_FOR
            || state.compare_exchange(ASKED_FOR, STAFFED, Relaxed, Relaxed).is_err()
        {
            return;
        }
        let look = || {
            if self.has_work_after_fence() {
                self.wake_idle(Origin::NONE);
            }
        };
        let mut idle_rounds = 0;
        while idle_rounds < MOST_IDLE_ROUNDS && self.idle.contains(seat) {
            let before = relied_on.load(Relaxed);
            park_timeout(ROUND);
            look();
            idle_rounds = if relied_on.load(Relaxed) == before { idle_rounds + 1 } else { 0 };
        }
        state.store(VACANT, Relaxed);
        look();
    }
}
