//! When not to take work. Moving a job and its data to another core costs a few hundred nanoseconds,
//! and even looking at an offer takes its cache line from the owner. These rules change speed only.

use crate::state::desk::Door;
use crate::sys::clock::Moment;
use crate::sys::spin::{Spin, Step};

/// A job this short ends sooner if its owner takes it back than if it crosses to another core.
const TINY_JOB_NANOS: u64 = 300;

/// The longest that a thread ignores offers, and so the most that a large loop loses after tiny ones.
const MAX_ALOOF_NANOS: u64 = 4_000;

/// The shares of an even loop end about this close together, so stealing from one any sooner would
/// only move data out of the cache where the next loop wants it.
const GRACE_NANOS: u64 = if cfg!(any(loom, miri)) { 0 } else { 1_000 };

/// What an idle thread looks at. Each level includes those before it.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Watch {
    Broadcasts,
    Queues,
    Inbox,
    #[default]
    AllOffers,
}

#[derive(Default)]
pub(super) struct Attention {
    watch: Watch,
    /// When `watch` was last lowered.
    since: Moment,
    /// How long to ignore offers next time. It doubles with each tiny job in a row.
    aloof_nanos: u64,
    withdrawn: usize,
}

impl Attention {
    #[inline]
    pub(super) fn watch(&mut self, step: Step, door: &Door, spin: &mut Spin) -> Watch {
        let was_aloof = self.watch < Watch::Inbox;
        let lasts = match self.watch {
            Watch::Broadcasts => MAX_ALOOF_NANOS,
            Watch::Queues => self.aloof_nanos,
            // This thread began its share after the caller did, so the others have mostly ended.
            _ => TINY_JOB_NANOS,
        };
        let is_over = || step == Step::Sleep || Moment::now().nanos_since(self.since) >= lasts;
        if self.watch < Watch::AllOffers && step > Step::Poll && is_over() {
            self.watch = Watch::AllOffers;
        }
        if self.watch >= Watch::Inbox && door.withdrawn() != self.withdrawn {
            self.withdrawn = door.withdrawn();
            // The pool is in use, so sleeping would only cost its caller a wake-up.
            spin.reset();
            if !was_aloof && step < Step::Sleep {
                // A share came and went while this thread was watching.
                self.after_tiny_job(Moment::now());
            }
        }
        self.watch
    }

    #[inline]
    pub(super) fn after_job(&mut self, began: Moment, was_share: bool) {
        self.since = Moment::now();
        self.watch = if was_share { Watch::Inbox } else { Watch::AllOffers };
        match self.since.nanos_since(began) / TINY_JOB_NANOS {
            0 => self.after_tiny_job(self.since),
            // Cache misses can make a tiny job look like this.
            1 | 2 => self.aloof_nanos /= 2,
            _ => self.aloof_nanos = 0,
        }
    }

    /// Lets tiny tasks pile up, since each theft stalls their spawner.
    pub(super) fn after_trickle(&mut self) {
        (self.watch, self.since) = (Watch::Broadcasts, Moment::now());
    }

    fn after_tiny_job(&mut self, now: Moment) {
        self.aloof_nanos = (self.aloof_nanos * 2 + 50).min(MAX_ALOOF_NANOS);
        // A tiny loop or two between large ones should not delay the next.
        if self.aloof_nanos > TINY_JOB_NANOS {
            (self.watch, self.since) = (Watch::Queues, now);
        }
    }
}

/// Waits out the grace period for a share that another thread is running, and tells whether it ended.
#[inline]
pub(super) fn ends_soon(is_done: impl Fn() -> bool) -> bool {
    let began = Moment::now();
    while (1..=GRACE_NANOS).contains(&(Moment::now().nanos_since(began) + 1)) {
        if is_done() {
            return true;
        }
    }
    false
}
