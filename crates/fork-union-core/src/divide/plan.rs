//! Deciding where to cut and whom to offer the right side. It knows no item type, so it is compiled once.

use super::Grain;
use super::pace::{MAX_GROWTH, Pace};
use super::span;
use crate::scheduler::{Offer, Seat};

const FIXED_PIECES_PER_THREAD: usize = 16;
const UNINDEXED_PIECES_PER_THREAD: usize = 8;

/// While a larger piece is still on offer, so few pieces of so few items run without being offered.
const QUIET_PIECES: usize = 4;
const QUIET_LEN: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    /// No further cut.
    Whole,
    /// `amount` even pieces for each seat.
    PerSeat,
    /// `amount` even pieces in all.
    Total,
    /// Up to `amount` pieces for each seat, cut wherever the work chooses.
    Unindexed,
    /// Bites, the next of `amount` items.
    Bite,
    /// What is left after a bite of `amount` items.
    AfterBite,
    /// Two halves, each in bites.
    HalveThenBite,
}

/// What remains to be decided for a part of a loop. Small, since it travels with every offer.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) len: usize,
    amount: usize,
    /// The shares that this part covers.
    first_share: u16,
    shares: u16,
    /// The seat that began the loop. It runs share 0, so its own share goes to seat 0.
    caller: u16,
    rule: Rule,
}

#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) left: Plan,
    pub(super) right: Plan,
    pub(super) offer: Option<Offer>,
}

impl Plan {
    #[inline]
    pub(super) fn new(seat: &Seat<'_>, grain: Grain, len: usize, min: usize) -> Self {
        let threads = seat.scheduler.threads();
        let (rule, amount) = match (grain, seat.scheduler.settings.fixed_pieces) {
            (Grain::Fixed, Some(pieces)) => (Rule::Total, pieces),
            (Grain::Unindexed, _) if threads == 1 => (Rule::Whole, 1),
            (Grain::Unindexed, _) => (Rule::Unindexed, UNINDEXED_PIECES_PER_THREAD),
            (Grain::Fixed, None) if threads > 1 => (Rule::PerSeat, FIXED_PIECES_PER_THREAD),
            (Grain::Adaptive, _) if threads > 1 => (Rule::Bite, 1),
            _ => (Rule::PerSeat, 1),
        };
        let most_pieces = if min > 1 { len / min } else { len };
        let shares = match rule {
            Rule::Whole | Rule::Unindexed => threads,
            // Nobody is idle, and whoever becomes so halves what it steals.
            Rule::Bite if seat.has_spare_work() => 1,
            Rule::Total => threads.min(amount).min(most_pieces),
            _ => threads.min(most_pieces),
        };
        let amount = if rule == Rule::Total { amount.min(most_pieces) } else { amount };
        Self { len, amount, first_share: 0, shares: shares as u16, caller: seat.index as u16, rule }
    }

    #[inline(always)]
    pub(super) fn is_whole(&self) -> bool {
        self.rule == Rule::Whole
    }

    #[inline(always)]
    pub(super) fn follows_bite(&self) -> bool {
        self.rule == Rule::AfterBite
    }

    /// The plan for a rest that came back after its bite.
    pub(super) fn next_bite(self, pace: &mut Pace) -> Self {
        Self { amount: pace.next(self.amount, self.len), rule: Rule::Bite, ..self }
    }

    /// The plan for a right side that is about to run by itself.
    #[inline]
    pub(super) fn resumed(self, is_stolen: bool) -> Self {
        let (rule, amount) = match self.rule {
            Rule::Unindexed if is_stolen => (Rule::Unindexed, UNINDEXED_PIECES_PER_THREAD),
            Rule::AfterBite if is_stolen => (Rule::HalveThenBite, 1),
            // The bite has panicked or is yielding. Growing keeps the number of either small.
            Rule::AfterBite => (Rule::Bite, self.amount.saturating_mul(MAX_GROWTH)),
            _ => return self,
        };
        Self { rule, amount, ..self }
    }

    /// [`cut`](Self::cut) as a call, which keeps it out of the code for each kind of item.
    #[inline(never)]
    pub(super) fn cut_out_of_line(
        &self,
        seat: &Seat<'_>,
        limits: (usize, usize),
        pace: &mut Pace,
    ) -> Option<Cut> {
        self.cut(seat, limits, pace)
    }

    #[inline(always)]
    pub(super) fn cut(
        &self,
        seat: &Seat<'_>,
        (min, max): (usize, usize),
        pace: &mut Pace,
    ) -> Option<Cut> {
        let (len, min) = (self.len, min.max(1));
        let (mut left, mut right, mut offer) = (*self, *self, Some(Offer::Piece));
        if self.shares > 1 {
            left.shares = self.shares.div_ceil(2);
            right.shares -= left.shares;
            right.first_share += left.shares;
            let share = right.first_share;
            offer = Some(Offer::Share(if share == self.caller { 0 } else { share }));
        }
        let at = match self.rule {
            _ if self.shares > 1 && self.rule != Rule::Total => {
                span::halve(len, self.shares.into())
            }
            Rule::PerSeat | Rule::Total | Rule::Unindexed if self.amount > 1 => {
                left.amount = span::front_half(self.amount);
                right.amount -= left.amount;
                let is_small = self.amount <= QUIET_PIECES && len < QUIET_LEN && self.shares <= 1;
                if is_small && self.rule != Rule::Unindexed && seat.has_spare_work() {
                    offer = None;
                }
                span::halve(len, self.amount)
            }
            Rule::PerSeat | Rule::Total if len > max => span::front_half(len),
            Rule::HalveThenBite => {
                (left.rule, right.rule) = (Rule::Bite, Rule::Bite);
                span::front_half(len)
            }
            Rule::Bite => {
                let bite = span::bite(len, self.amount, min, max)?;
                pace.start(len);
                (left.rule, right.rule, right.amount) = (Rule::Whole, Rule::AfterBite, bite);
                bite
            }
            _ => return None,
        };
        if self.rule != Rule::Unindexed {
            (left.len, right.len) = (at, len - at);
            if left.len.min(right.len) < min {
                return None;
            }
            for side in [&mut left, &mut right] {
                let is_even = matches!(side.rule, Rule::PerSeat | Rule::Total);
                if side.len == 1
                    || (is_even && side.amount <= 1 && side.shares <= 1 && side.len <= max)
                {
                    side.rule = Rule::Whole;
                }
            }
        }
        Some(Cut { left, right, offer })
    }
}
