//! Deciding where to cut and whom to offer the right side. The grain is a constant wherever these
//! are inlined, so each loop keeps only its own few lines.

use super::Grain;
use super::pace::{MAX_GROWTH, Pace};
use super::span;
use crate::scheduler::{Offer, Seat};

/// Enough to even out a skewed loop, at about 10 ns a piece.
const FEWEST_FIXED_PIECES: usize = 4;
const MOST_FIXED_PIECES: usize = 16;
/// A share gets more than the fewest pieces only if each keeps this many items.
const ITEMS_PER_EXTRA_PIECE: usize = 4096;

const UNINDEXED_PIECES: usize = 4;

/// What a loop's earlier runs say of this one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outlook {
    Unknown,
    /// It will be over too soon for cutting its shares to pay.
    Brief,
    /// Likewise, but its result depends on the cuts. They stay, and only the shares are offered.
    BriefOnFixedTree,
}

/// What a plan's `amount` means.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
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

/// What remains to be decided for a part of a loop. It fits two registers.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    amount: usize,
    /// The shares that this part covers.
    first_share: u16,
    shares: u16,
    /// The seat that began the loop. It runs share 0, so its own share goes to seat 0.
    caller: u16,
    rule: Rule,
    /// Whether few offers will do. Bites then grow without a ceiling, since their thread has other
    /// work on offer, and fixed pieces are not offered, since they are brief.
    is_quiet: bool,
}

pub(super) struct Cut {
    /// How many items go to the left.
    pub(super) at: usize,
    pub(super) left: Plan,
    pub(super) right: Plan,
    pub(super) offer: Option<Offer>,
}

impl Plan {
    pub(super) fn new(
        seat: &Seat<'_>,
        grain: Grain,
        len: usize,
        (min, max): (usize, usize),
        outlook: Outlook,
    ) -> Self {
        let threads = seat.scheduler.threads();
        let most_pieces = if min > 1 { len / min } else { len };
        let is_brief = outlook == Outlook::Brief;
        let is_nested = (grain == Grain::Adaptive || is_brief) && seat.has_spare_work();
        let (rule, amount) = match (grain, seat.scheduler.settings.fixed_pieces) {
            _ if is_brief => (Rule::PerShare, if is_nested { 2 } else { 1 }),
            (Grain::Fixed, Some(pieces)) => (Rule::Total, pieces.min(most_pieces)),
            _ if threads == 1 => (Rule::PerShare, 1),
            (Grain::Shares, _) => (Rule::PerShare, 1),
            (Grain::Fixed, None) => (Rule::PerShare, fixed_pieces(len, threads)),
            // The limits leave no choice of size, so there is nothing to time.
            (Grain::Adaptive, _) if max <= min => (Rule::PerShare, 1),
            (Grain::Adaptive, _) => (Rule::Bite, 1),
            (Grain::Unindexed, _) => (Rule::PerShare, UNINDEXED_PIECES),
        };
        let shares = match grain {
            Grain::Unindexed => threads,
            // Nobody is idle, and whoever becomes so halves what it steals.
            _ if is_nested => 1,
            _ => threads.min(if rule == Rule::Total { amount } else { most_pieces }),
        };
        let (shares, caller) = (shares as u16, seat.index as u16);
        let is_quiet =
            if grain == Grain::Adaptive { is_nested } else { outlook == Outlook::BriefOnFixedTree };
        Self { amount, first_share: 0, shares, caller, rule, is_quiet }
    }

    /// Whether `len` items under this plan are plainly one piece. `cut` has the last word.
    #[inline(always)]
    pub(super) fn is_whole(self, grain: Grain, len: usize, max: usize) -> bool {
        let is_spent = self.shares <= 1 && self.amount <= 1;
        match grain {
            Grain::Shares => self.shares <= 1,
            Grain::Fixed => len <= 1 || (is_spent && len <= max),
            Grain::Adaptive => {
                len <= 1
                    || self.rule == Rule::Whole
                    || (self.rule == Rule::PerShare && is_spent && len <= max)
            }
            Grain::Unindexed => is_spent,
        }
    }

    #[inline(always)]
    pub(super) fn follows_bite(self, grain: Grain) -> bool {
        grain == Grain::Adaptive && self.rule == Rule::AfterBite
    }

    /// The plan for `len` items that came back after their bite.
    pub(super) fn next_bite(self, len: usize, pace: &mut Pace) -> Self {
        Self { amount: pace.next(self.amount, len), rule: Rule::Bite, ..self }
    }

    /// The plan for a right side that is about to run by itself.
    #[inline(always)]
    pub(super) fn resumed(self, grain: Grain, is_stolen: bool) -> Self {
        match (self.follows_bite(grain), is_stolen) {
            (true, true) => Self { rule: Rule::HalveThenBite, amount: 1, is_quiet: false, ..self },
            // The bite has panicked or is yielding. Growing keeps the number of either small, and
            // halving keeps the stack shallow.
            (true, false) => Self {
                rule: Rule::HalveThenBite,
                amount: self.amount.saturating_mul(MAX_GROWTH),
                ..self
            },
            (false, true) if grain == Grain::Unindexed => Self { amount: UNINDEXED_PIECES, ..self },
            (false, _) => self,
        }
    }

    /// Cuts `len` items that are not [`is_whole`](Self::is_whole).
    #[inline(always)]
    pub(super) fn cut(
        self,
        grain: Grain,
        len: usize,
        (min, max): (usize, usize),
        pace: &mut Pace,
    ) -> Option<Cut> {
        let cut = match (grain, self.rule) {
            (Grain::Shares, _) => self.between_shares(len),
            _ if self.shares > 1 => self.between_shares_out_of_line(len),
            (Grain::Adaptive, Rule::Bite) => {
                let at = span::bite(len, self.amount, min.max(1), max)?;
                pace.start(len, self.is_quiet);
                let right = Self { rule: Rule::AfterBite, amount: at, ..self };
                Cut {
                    at,
                    left: Self { rule: Rule::Whole, ..self },
                    right,
                    offer: Some(Offer::Piece),
                }
            }
            (Grain::Adaptive, Rule::HalveThenBite) => {
                let half = Self { rule: Rule::Bite, ..self };
                Cut {
                    at: span::front_half(len),
                    left: half,
                    right: half,
                    offer: Some(Offer::Piece),
                }
            }
            _ => {
                let is_quiet = grain == Grain::Fixed && self.is_quiet && len <= max;
                Cut { offer: (!is_quiet).then_some(Offer::Piece), ..self.between_pieces(len) }
            }
        };
        (grain == Grain::Unindexed || cut.at.min(len - cut.at) >= min).then_some(cut)
    }

    /// The core's own loops are compiled once, but the others once for each chain.
    #[inline(never)]
    fn between_shares_out_of_line(self, len: usize) -> Cut {
        self.between_shares(len)
    }

    #[inline]
    fn between_shares(self, len: usize) -> Cut {
        let mut cut = match self.rule {
            Rule::Total => self.between_pieces(len),
            _ => Cut {
                at: span::halve(len, self.shares.into()),
                left: self,
                right: self,
                offer: None,
            },
        };
        cut.left.shares = self.shares.div_ceil(2);
        cut.right.shares -= cut.left.shares;
        cut.right.first_share += cut.left.shares;
        let share = cut.right.first_share;
        Cut { offer: Some(Offer::Share(if share == self.caller { 0 } else { share })), ..cut }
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

#[inline]
fn fixed_pieces(len: usize, threads: usize) -> usize {
    let affordable = len / ITEMS_PER_EXTRA_PIECE;
    let mut choices = [MOST_FIXED_PIECES, MOST_FIXED_PIECES / 2].into_iter();
    choices.find(|pieces| pieces * threads <= affordable).unwrap_or(FEWEST_FIXED_PIECES)
}
