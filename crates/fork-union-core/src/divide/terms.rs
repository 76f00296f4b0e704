//! Choosing a loop's plan, from what it asks for and how its earlier runs went.

use super::plan::{Outline, Plan, Rule, Thrift, UNINDEXED_PIECES};
use super::record::{Outlook, Run, Stake};
use super::{Cuts, Grain};
use crate::scheduler::Seat;

/// The pieces of a share. Enough to even out a skewed loop, at about 20 ns a piece.
const FEWEST_PIECES: usize = 4;
const MOST_PIECES: usize = 16;
/// A fixed share gets more than the fewest pieces only if each keeps this many items.
const ITEMS_PER_EXTRA_PIECE: usize = 4096;
/// The same for the first doubling, where cuts are cheap.
const ITEMS_PER_CHEAP_PIECE: usize = 200;

pub(super) const NO_LIMITS: (usize, usize) = (1, usize::MAX);

/// What there is to know about a loop before it begins.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub(super) run: Run,
    pub(super) grain: Grain,
    pub(super) cuts: Cuts,
    pub(super) piece_limits: (usize, usize),
}

impl Terms {
    #[inline(always)]
    pub(super) fn stake(&self, threads: usize) -> Stake {
        let is_exact = self.cuts == Cuts::Invisible;
        match self.grain {
            _ if threads == 1 => Stake::Nothing,
            Grain::Shares => Stake::WakeUp,
            Grain::Unindexed if is_exact => Stake::Offers,
            Grain::Unindexed => Stake::Nothing,
            _ if self.run.len <= threads => Stake::WakeUp,
            // A few items a thread may well wait for each other, so they always stay on offer.
            _ if self.run.len <= FEWEST_PIECES * threads => Stake::Nothing,
            Grain::Adaptive if !is_exact => Stake::Nothing,
            Grain::Adaptive | Grain::Fixed => Stake::Offers,
        }
    }

    #[inline(always)]
    pub(super) fn plan(&self, seat: &Seat<'_>, stake: Stake, outlook: Outlook) -> Plan {
        let (Run { len, .. }, (min, max)) = (self.run, self.piece_limits);
        let (threads, pieces_in_all) =
            (seat.scheduler.threads(), seat.scheduler.settings.fixed_pieces);
        let most_pieces = if min > 1 { len / min } else { len };
        let is_brief = stake == Stake::Offers && outlook.is_brief();
        let grain = match (self.grain, self.cuts, pieces_in_all) {
            (Grain::Fixed, Cuts::Invisible, None) => Grain::Adaptive,
            (grain, ..) => grain,
        };
        let is_nested = grain == Grain::Adaptive && seat.has_spare_work();
        // Nobody is idle beside a nested loop, and whoever becomes so halves what it steals.
        let seats = if is_nested { 1 } else { threads };
        let (rule, amount) = match (grain, pieces_in_all) {
            (Grain::Fixed, Some(pieces)) => (Rule::Total, pieces.min(most_pieces)),
            _ if threads == 1 => (Rule::PerShare, 1),
            (Grain::Shares, _) => (Rule::PerShare, 1),
            (Grain::Fixed, None) => (Rule::PerShare, self.fixed_pieces(threads)),
            _ if is_brief => (Rule::PerShare, if is_nested { 2 } else { 1 }),
            // The limits leave no choice of size, so there is nothing to time.
            (Grain::Adaptive, _) if max <= min => (Rule::PerShare, 1),
            // Nor is there if every item can be a piece.
            (Grain::Adaptive, _) if len <= FEWEST_PIECES * seats => (Rule::PerShare, FEWEST_PIECES),
            (Grain::Adaptive, _) => (Rule::Bite, 1),
            (Grain::Unindexed, _) => (Rule::PerShare, UNINDEXED_PIECES),
        };
        let shares = match (grain, rule) {
            (Grain::Unindexed, _) => seats,
            (_, Rule::Total) => seats.min(amount),
            _ => seats.min(most_pieces),
        };
        let thrift = match (is_nested, is_brief) {
            (true, _) => Thrift::Nested,
            (false, true) => Thrift::Brief,
            (false, false) => Thrift::None,
        };
        let has_limits = (min, max) != NO_LIMITS && matches!(grain, Grain::Fixed | Grain::Adaptive);
        let (caller, is_hushed) = (seat.index, outlook == Outlook::Lone);
        Outline { rule, amount, shares, caller, thrift, is_hushed, grain, has_limits }.into()
    }

    #[inline]
    fn fixed_pieces(&self, threads: usize) -> usize {
        let affords =
            |pieces: usize, items_each: usize| pieces * threads <= self.run.len / items_each;
        if affords(MOST_PIECES, ITEMS_PER_EXTRA_PIECE) {
            MOST_PIECES
        } else if affords(MOST_PIECES / 2, ITEMS_PER_EXTRA_PIECE)
            || (self.cuts == Cuts::Cheap && affords(MOST_PIECES / 2, ITEMS_PER_CHEAP_PIECE))
        {
            MOST_PIECES / 2
        } else {
            FEWEST_PIECES
        }
    }
}
