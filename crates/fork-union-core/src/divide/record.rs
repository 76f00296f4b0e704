//! Which loops have lately been brief, so that they need not be cut finely again.
//!
//! Finding out what a loop's items cost takes a few hundred nanoseconds, which is most of a short
//! loop's time. But programs run the same loops over and over. So each thread keeps a track record
//! of the loops that it begins, by the address of their code.
//! It decides how finely a loop is cut only where the cuts cannot show in the result.

use std::cell::Cell;

use crate::scheduler::Seat;
use crate::sys::clock::{self, Moment};

/// Evening out a loop this short saves less than moving its pieces costs.
const BRIEF_NANOS: u64 = 4_000;

/// A sleeping pool is this many times slower to help, so longer loops count as brief there.
const COLD_FACTOR: u64 = 5;

/// About what a brief loop pays for being cut finely. One that surprises is cut finely until it has
/// paid as much as the surprise can have cost, so a loop of erratic cost is hardly ever trusted.
const CAUTION_NANOS: u64 = 500;

/// Loops that collide in the table only forget each other.
const ENTRIES: usize = 64;

#[derive(Clone, Copy)]
struct Entry {
    site: usize,
    /// The most items that a brief run has had.
    brief_len: u32,
    /// How many more brief runs it takes to be trusted again.
    doubt: u32,
}

const BLANK: Entry = Entry { site: 0, brief_len: 0, doubt: 0 };

thread_local!(static TABLE: [Cell<Entry>; ENTRIES] = const { [const { Cell::new(BLANK) }; ENTRIES] });

/// What a loop can save if it is known to be brief.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stake {
    Nothing,
    /// It offers only shares anyway, and need wake nobody for them.
    WakeUp,
    /// That, and the offers of its pieces.
    Offers,
}

/// What a loop's earlier runs say of this one. Runs that find the pool asleep are *cold*, and have
/// a record of their own.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outlook {
    /// No record could change its plan.
    Untracked,
    Unknown,
    /// It will be over too soon for cutting its shares to pay.
    Brief,
    ColdUnknown,
    ColdBrief,
    /// Cold, brief and not part of a burst, so that waking a thread would not pay either.
    Lone,
}

impl Outlook {
    #[inline]
    pub(super) fn is_brief(self) -> bool {
        matches!(self, Self::Brief | Self::ColdBrief | Self::Lone)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    /// The address of the loop's code.
    pub(super) site: usize,
    pub(super) len: usize,
}

impl Run {
    /// Looks the loop up, and tells the time if it is tracked.
    #[inline]
    pub(super) fn begin(self, seat: &Seat<'_>, stake: Stake) -> (Outlook, Moment) {
        let scheduler = seat.scheduler;
        let outlook = if !clock::RUNS || stake == Stake::Nothing {
            Outlook::Untracked
        } else if scheduler.is_cold(seat.index) {
            match self.cold().is_likely_brief() {
                true if scheduler.rely_on_sentry() => Outlook::Lone,
                true => Outlook::ColdBrief,
                false => Outlook::ColdUnknown,
            }
        } else if stake == Stake::WakeUp {
            Outlook::Untracked
        } else if self.is_likely_brief() {
            Outlook::Brief
        } else {
            Outlook::Unknown
        };
        (outlook, if outlook == Outlook::Untracked { Moment::default() } else { Moment::now() })
    }

    /// Takes what [`begin`](Self::begin) returned. A run that `had_help` with a single item in
    /// progress is no sign of brevity: that item may have been waiting for the others.
    #[inline]
    pub(super) fn end(self, outlook: Outlook, began: Moment, had_help: bool) {
        let nanos = || Moment::now().nanos_since(began);
        match outlook {
            Outlook::Untracked => {}
            Outlook::Unknown | Outlook::Brief => self.took(nanos(), had_help),
            _ => self.cold().took(nanos() / COLD_FACTOR, had_help),
        }
    }

    fn cold(self) -> Self {
        Self { site: !self.site, ..self }
    }

    #[inline]
    fn with_entry<R>(self, body: impl FnOnce(&Cell<Entry>) -> R) -> R {
        let hash = (self.site as u32).wrapping_mul(0x9E37_79B9) >> (u32::BITS - ENTRIES.ilog2());
        TABLE.with(|table| body(&table[hash as usize]))
    }

    #[inline]
    fn is_likely_brief(self) -> bool {
        let Entry { site, brief_len, doubt } = self.with_entry(Cell::get);
        site == self.site && self.len <= brief_len as usize && doubt == 0
    }

    #[inline]
    fn took(self, nanos: u64, had_help: bool) {
        self.with_entry(|cell| {
            let mut entry = Some(cell.get()).filter(|e| e.site == self.site).unwrap_or(BLANK);
            let len = u32::try_from(self.len).unwrap_or(u32::MAX);
            if nanos <= BRIEF_NANOS && !had_help {
                entry.brief_len = entry.brief_len.max(len);
                entry.doubt = entry.doubt.saturating_sub(1);
            } else if nanos > BRIEF_NANOS && len <= entry.brief_len {
                entry.doubt = entry.doubt.max((nanos / CAUTION_NANOS).try_into().unwrap_or(!0));
            } else {
                return;
            }
            cell.set(Entry { site: self.site, ..entry });
        });
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    const RUN: Run = Run { site: 0x1000, len: 500 };

    #[test]
    fn a_loop_is_trusted_only_up_to_a_length_at_which_it_was_brief() {
        assert!(!RUN.is_likely_brief());
        RUN.took(1, true);
        assert!(!RUN.is_likely_brief());
        RUN.took(BRIEF_NANOS, false);
        let (shorter, longer) = (Run { len: 499, ..RUN }, Run { len: 501, ..RUN });
        longer.took(1_000_000, false);
        assert!(RUN.is_likely_brief() && shorter.is_likely_brief());
        assert!(!longer.is_likely_brief());
        assert!((1..=10_000).all(|other| !Run { site: RUN.site + other, ..RUN }.is_likely_brief()));
    }

    #[test]
    fn a_surprise_is_paid_off_in_careful_runs() {
        RUN.took(100, false);
        RUN.took(1_000 * CAUTION_NANOS, false);
        for _ in 0..1_000 {
            assert!(!RUN.is_likely_brief());
            RUN.took(100, false);
        }
        assert!(RUN.is_likely_brief());
    }
}
