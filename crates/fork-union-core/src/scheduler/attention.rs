//! When not to take work. Moving a job to another core costs from 200 ns to over a microsecond,
//! depending on how far apart the cores are, and even looking at an offer takes its cache line from
//! the owner. These rules change speed only.
//!
//! The owner of a share is the one who can tell whether moving it paid. It records a *regret* at the
//! seat's door if it took the share back at once, or waited for it nearly as long as its own half took:
//! offering it cost the rest. A thread that sees regrets stays aloof for a while, and the owner runs
//! both halves from its cache.

use std::ops::Range;

use crate::state::desk::Door;
use crate::sys::clock::{self, Moment};
use crate::sys::spin::{Spin, Step};

/// A stolen job this short would have ended sooner with its owner.
const TINY_JOB_NANOS: u64 = 300;

/// A job this long is worth moving between any two cores.
const LONG_JOB_NANOS: u64 = 3_000;

/// The longest that a thread ignores offers, and so the most that a large loop loses after tiny ones.
/// It takes about as long a run of tiny ones to get there.
const MAX_ALOOF_NANOS: u64 = 24_000;

/// How long a thread lets tiny tasks pile up, since each theft stalls their spawner.
const TRICKLE_NANOS: u64 = 3_500;

/// The shares of an even loop end about this close together, so stealing from one any sooner would
/// only move data out of the cache where the next loop wants it.
const GRACE_NANOS: u64 = if clock::RUNS && !cfg!(miri) { 1_000 } else { 0 };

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
    /// How long to ignore offers next time. It grows while they keep being tiny.
    aloof_nanos: u64,
    regrets: usize,
    /// The count when the last job ended.
    earlier_regrets: usize,
}

impl Attention {
    #[inline]
    pub(super) fn watch(&mut self, step: Step, door: &Door, spin: &mut Spin) -> Watch {
        let was_aloof = self.watch < Watch::Inbox;
        let lasts = match self.watch {
            Watch::Broadcasts => TRICKLE_NANOS,
            Watch::Queues => self.aloof_nanos,
            // This thread began its share after the caller did, so the others have mostly ended.
            _ => TINY_JOB_NANOS,
        };
        let is_over = || step == Step::Sleep || Moment::now().nanos_since(self.since) >= lasts;
        if self.watch < Watch::AllOffers && step > Step::Poll && is_over() {
            self.watch = Watch::AllOffers;
            door.set_ignored(false);
        }
        if self.watch >= Watch::Inbox && door.regrets() != self.regrets {
            self.regrets = door.regrets();
            // The pool is in use, so sleeping would only cost its caller a wake-up.
            spin.reset();
            if !was_aloof && step < Step::Sleep {
                self.back_off(door);
            }
        }
        self.watch
    }

    #[inline]
    pub(super) fn after_job(&mut self, door: &Door, began: Moment, was_share: bool) {
        self.since = Moment::now();
        self.watch = if was_share { Watch::Inbox } else { Watch::AllOffers };
        match self.since.nanos_since(began) {
            LONG_JOB_NANOS.. => self.aloof_nanos = 0,
            ..TINY_JOB_NANOS if !was_share => self.back_off(door),
            _ if self.regrets == self.earlier_regrets => self.aloof_nanos /= 2,
            _ => {}
        }
        self.earlier_regrets = self.regrets;
    }

    pub(super) fn after_trickle(&mut self) {
        (self.watch, self.since) = (Watch::Broadcasts, Moment::now());
    }

    fn back_off(&mut self, door: &Door) {
        self.aloof_nanos = (self.aloof_nanos * 2 + 50).min(MAX_ALOOF_NANOS);
        // A tiny loop or two between large ones should not delay the next.
        if self.aloof_nanos > TINY_JOB_NANOS {
            (self.watch, self.since) = (Watch::Queues, Moment::now());
            door.set_ignored(true);
        }
    }
}

/// Waits for a share that another thread took, and calls `help` if that outlasts the grace period.
/// Judges the move, if it is known when the owner's own half ran.
#[inline]
pub(super) fn await_share(
    door: &Door,
    own_half: Option<Range<Moment>>,
    is_done: impl Fn() -> bool,
    help: impl Fn(),
) {
    let began = own_half.as_ref().map_or_else(Moment::now, |own| own.end);
    let mut waited = Moment::now().nanos_since(began);
    while !is_done() {
        if waited >= GRACE_NANOS {
            help();
        }
        waited = Moment::now().nanos_since(began);
    }
    if own_half.is_some_and(|own| {
        own.end.nanos_since(own.start) < waited * 3 / 2 && waited < LONG_JOB_NANOS
    }) {
        door.note_regret();
    }
}
