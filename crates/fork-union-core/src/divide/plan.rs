//! Following a plan: where to cut a part of a loop next, and whom to offer the right side.

use super::Grain;
use super::pace::{MAX_GROWTH, Pace};
use super::span;
use crate::scheduler::Offer;

pub(super) const UNINDEXED_PIECES: usize = 4;

/// How a loop may save on offers.
#[derive(Clone, Copy)]
pub(super) enum Thrift {
    None,
    /// Its thread has other work on offer, so bites grow without a ceiling.
    Nested,
    /// It is brief, so the pieces of a fixed tree are not offered, only its shares.
    Brief,
}

/// What a plan's `amount` means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// The number of pieces in each share.
    PerShare,
    /// The number of pieces in all.
    Total,
    /// The size of the next bite.
    Bite,
    /// The size of the bite that this is the rest after.
    AfterBite,
    /// The size of the first bite of each half.
    HalveThenBite,
    /// Nothing: this is a bite.
    Whole,
}

/// Some bits of a plan: where they start, and how many they are.
#[derive(Clone, Copy)]
struct Field(u32, u32);

/// The shares that a part covers.
const FIRST_SHARE: Field = Field(0, 16);
const SHARES: Field = Field(16, 16);
/// The seat that began the loop. It runs share 0, so its own share goes to seat 0.
const CALLER: Field = Field(32, 16);
const RULE: Field = Field(48, 8);
const THRIFT: Field = Field(56, 3);
/// Whether nobody need be woken for the shares.
const IS_HUSHED: Field = Field(59, 1);
const GRAIN: Field = Field(60, 3);
const HAS_LIMITS: Field = Field(63, 1);

/// What remains to be decided for a part of a loop.
///
/// Packed by hand, since only a pair of integers travels in registers. A struct of small fields is
/// written field by field and read whole, which stalls the processor at every call.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    amount: usize,
    fields: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// How many items go to the left.
    pub(super) at: usize,
    pub(super) left: Plan,
    pub(super) right: Plan,
    pub(super) offer: Option<Offer>,
}

/// The plan for a whole loop, before it is packed.
pub(super) struct Outline {
    pub(super) rule: Rule,
    pub(super) amount: usize,
    pub(super) shares: usize,
    pub(super) caller: usize,
    pub(super) thrift: Thrift,
    pub(super) is_hushed: bool,
    pub(super) grain: Grain,
    pub(super) has_limits: bool,
}

impl From<Outline> for Plan {
    #[inline(always)]
    fn from(outline: Outline) -> Self {
        Self { amount: outline.amount, fields: 0 }
            .with(RULE, outline.rule as usize)
            .with(SHARES, outline.shares)
            .with(CALLER, outline.caller)
            .with(THRIFT, outline.thrift as usize)
            .with(IS_HUSHED, outline.is_hushed.into())
            .with(GRAIN, outline.grain as usize)
            .with(HAS_LIMITS, outline.has_limits.into())
    }
}

impl Plan {
    #[inline(always)]
    fn get(self, Field(start, width): Field) -> usize {
        (self.fields >> start) as usize & ((1 << width) - 1)
    }

    #[inline(always)]
    fn with(self, Field(start, width): Field, value: usize) -> Self {
        let others = self.fields & !(((1 << width) - 1) << start);
        Self { fields: others | (value as u64) << start, ..self }
    }

    #[inline(always)]
    fn is(self, rule: Rule) -> bool {
        self.get(RULE) == rule as usize
    }

    #[inline(always)]
    fn ruled(self, rule: Rule, amount: usize) -> Self {
        Self { amount, ..self.with(RULE, rule as usize) }
    }

    #[inline(always)]
    fn has(self, thrift: Thrift) -> bool {
        self.get(THRIFT) == thrift as usize
    }

    #[inline(always)]
    fn has_grain(self, grain: Grain) -> bool {
        self.get(GRAIN) == grain as usize
    }

    /// Whether `len` items under this plan are plainly one piece. `cut` has the last word.
    #[inline(always)]
    pub(super) fn is_whole(self, len: usize) -> bool {
        self.is(Rule::Whole)
            || (self.is_spent() && !self.has_limits())
            || (len <= 1 && !self.has_grain(Grain::Unindexed))
    }

    #[inline(always)]
    fn is_spent(self) -> bool {
        self.get(SHARES) <= 1
            && self.amount <= 1
            && (self.is(Rule::PerShare) || self.is(Rule::Total))
    }

    #[inline(always)]
    pub(super) fn has_limits(self) -> bool {
        self.get(HAS_LIMITS) != 0
    }

    #[inline(always)]
    pub(super) fn follows_bite(self) -> bool {
        self.is(Rule::AfterBite)
    }

    /// The plan for `len` items that came back after their bite.
    pub(super) fn next_bite(self, len: usize, pace: &mut Pace) -> Self {
        self.ruled(Rule::Bite, pace.next(self.amount, len))
    }

    /// The plan for a right side that is about to run by itself.
    #[inline(always)]
    pub(super) fn resumed(self, is_stolen: bool) -> Self {
        if is_stolen {
            // It has lasted until another thread came, so more may be woken.
            self.with(IS_HUSHED, 0).stolen()
        } else if self.follows_bite() {
            // The bite has panicked or is yielding. Growing keeps the number of either small, and
            // halving keeps the stack shallow.
            self.ruled(Rule::HalveThenBite, self.amount.saturating_mul(MAX_GROWTH))
        } else {
            self
        }
    }

    #[inline(always)]
    fn stolen(self) -> Self {
        if self.follows_bite() {
            self.ruled(Rule::HalveThenBite, 1).with(THRIFT, Thrift::None as usize)
        } else if self.has_grain(Grain::Unindexed) {
            Self { amount: UNINDEXED_PIECES, ..self }
        } else {
            self
        }
    }

    /// Cuts `len` items that are not [`is_whole`](Self::is_whole).
    #[inline(always)]
    pub(super) fn cut(
        self,
        len: usize,
        (min, max): (usize, usize),
        pace: &mut Pace,
    ) -> Option<Cut> {
        let cut = if self.get(SHARES) > 1 {
            self.between_shares(len)
        } else if self.is_spent() && len <= max {
            return None;
        } else if self.is(Rule::Bite) {
            let at = span::bite(len, self.amount, min.max(1), max)?;
            pace.start(len, self.has(Thrift::Nested));
            let (left, right) = (self.ruled(Rule::Whole, 0), self.ruled(Rule::AfterBite, at));
            Cut { at, left, right, offer: Some(Offer::Piece) }
        } else if self.is(Rule::HalveThenBite) {
            let half = self.ruled(Rule::Bite, self.amount);
            Cut { at: span::front_half(len), left: half, right: half, offer: Some(Offer::Piece) }
        } else {
            let is_quiet = self.has(Thrift::Brief) && self.has_grain(Grain::Fixed) && len <= max;
            Cut { offer: (!is_quiet).then_some(Offer::Piece), ..self.between_pieces(len) }
        };
        (self.has_grain(Grain::Unindexed) || cut.at.min(len - cut.at) >= min).then_some(cut)
    }

    #[inline]
    fn between_shares(self, len: usize) -> Cut {
        let shares = self.get(SHARES);
        let Cut { at, left, right, .. } = match self.is(Rule::Total) {
            true => self.between_pieces(len),
            false => Cut { at: span::halve(len, shares), left: self, right: self, offer: None },
        };
        let front = span::front_half(shares);
        let share = self.get(FIRST_SHARE) + front;
        let seat = if share == self.get(CALLER) { 0 } else { share as u16 };
        Cut {
            at,
            left: left.with(SHARES, front),
            right: right.with(SHARES, shares - front).with(FIRST_SHARE, share),
            offer: Some(if self.get(IS_HUSHED) != 0 {
                Offer::HushedShare(seat)
            } else {
                Offer::Share(seat)
            }),
        }
    }

    /// One piece is halved too, since it comes here only if it is longer than allowed.
    #[inline(always)]
    fn between_pieces(self, len: usize) -> Cut {
        let pieces = self.amount.max(2);
        let front = span::front_half(pieces);
        let (left, right) =
            (Self { amount: front, ..self }, Self { amount: pieces - front, ..self });
        Cut { at: span::halve(len, pieces), left, right, offer: None }
    }
}
