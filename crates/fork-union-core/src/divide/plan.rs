//! Where to cut a part of a loop next, and whom to offer the right side. It is compiled once for all loops.

use super::pace::Pace;
use super::{Cuts, Grain, span};
use crate::scheduler::Occupant;
use crate::state::deque::{Kind, Label};
use crate::state::frame::Traits;

/// The pieces of a share that is never cut again. Fine enough that a few slow neighbours are shared.
const FINE: usize = 16;

/// The same where pieces cost something, and either threads are busy or stealing will add more.
const COARSE: usize = 2;

/// However cheap its first items, a loop has this many bites for each thread that could help:
/// costly ones may follow.
const BITES_A_HELPER: usize = 4;

/// Bounds what a caller pays for a cheap loop that it runs alone in a large pool.
const MOST_IDLE_CUTS: usize = 128;

/// What a plan's `amount` means.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    /// The number of pieces.
    Pieces,
    /// The number of pieces, which becomes [`FINE`] from [`COARSE`] if the part is stolen.
    CoarsePieces,
    /// The number of pieces, which is renewed whenever a part is stolen.
    Unindexed,
    /// The largest bite. A share is one piece.
    Shares,
    /// The largest bite.
    Bites,
    /// The same, for the rest after a bite.
    Rest,
}

/// What remains to be decided for a part of a loop.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    len: usize,
    amount: usize,
    seats: Seats,
}

/// The shares that a part covers, and its rule. One word, so that it is written and read whole.
#[derive(Clone, Copy)]
struct Seats(u64);

impl Seats {
    /// The caller of a loop whose shares are not meant for any seat.
    const NOBODY: usize = 0xffff;

    #[inline(always)]
    fn new(first: usize, count: usize, caller: usize, rule: Rule) -> Self {
        Self(first as u64 | (count as u64) << 16 | (caller as u64) << 32 | (rule as u64) << 48)
    }

    #[inline(always)]
    fn first(self) -> usize {
        usize::from(self.0 as u16)
    }

    #[inline(always)]
    fn count(self) -> usize {
        usize::from((self.0 >> 16) as u16)
    }

    /// The seat that began the loop, or for [`Rule::Rest`] that took the bite.
    #[inline(always)]
    fn caller(self) -> usize {
        usize::from((self.0 >> 32) as u16)
    }

    #[inline(always)]
    fn rule(self) -> Rule {
        match self.0 >> 48 {
            0 => Rule::Pieces,
            1 => Rule::CoarsePieces,
            2 => Rule::Unindexed,
            3 => Rule::Shares,
            4 => Rule::Bites,
            _ => Rule::Rest,
        }
    }

    #[inline(always)]
    fn alone(rule: Rule) -> Self {
        Self::new(0, 1, Self::NOBODY, rule)
    }
}

pub(super) struct Cut {
    pub(super) left: Plan,
    pub(super) right: Plan,
    pub(super) label: Label,
}

/// What there is to know about a loop before it begins.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub(super) len: usize,
    pub(super) grain: Grain,
    pub(super) cuts: Cuts,
    pub(super) piece_limits: (usize, usize),
}

impl Request {
    /// Whether loops inside its items will find every thread busy.
    #[inline]
    pub(super) fn is_crowding(&self, threads: usize) -> bool {
        self.grain == Grain::Unindexed || self.len >= COARSE * threads
    }

    /// `outer` are the traits of the frame that the loop is started from.
    #[inline]
    pub(super) fn plan(&self, occupant: &Occupant<'_>, outer: Traits) -> Plan {
        let (Self { len, grain, cuts, piece_limits: (min, max) }, threads) =
            (*self, occupant.scheduler.threads());
        let is_nested = outer.has(Traits::CROWDED);
        let most = if min > 1 { len / min } else { len }.max(1);
        let pieces = |wanted: usize| {
            if max < len { wanted.max(len.div_ceil(max.max(1))) } else { wanted }.min(most)
        };
        let ceiling = || {
            // A loop that pays for a wake-up can afford more cuts.
            let scale = if occupant.would_wake() { FINE / BITES_A_HELPER } else { 1 };
            (len / (scale * (BITES_A_HELPER * (threads - 1)).min(MOST_IDLE_CUTS))).min(max)
        };
        let mut shares = threads.min(most);
        let (rule, amount) = match (grain, cuts, occupant.scheduler.settings.fixed_pieces) {
            (Grain::Fixed, _, Some(wanted)) => {
                // Shares that halve evenly leave the tree as it is at any thread count.
                shares = 1 << threads.min(pieces(wanted)).ilog2();
                (Rule::Pieces, pieces(wanted))
            }
            (Grain::Unindexed, ..) => {
                shares = threads;
                // A loop that must wake its helpers will be well on before they come.
                let wanted =
                    if occupant.would_wake() { FINE * threads } else { unindexed_pieces(threads) };
                (Rule::Unindexed, wanted)
            }
            (Grain::Shares, ..) if threads <= MOST_IDLE_CUTS / 2 => (Rule::Pieces, shares),
            (Grain::Shares, ..) => (Rule::Shares, len / (MOST_IDLE_CUTS / BITES_A_HELPER)),
            // As on Rayon, tasks that the first half spawns get a turn before the second half.
            _ if threads == 1 => (Rule::Pieces, pieces(COARSE)),
            (Grain::Fixed, Cuts::Significant, _) if is_nested => {
                (Rule::Pieces, pieces(COARSE * threads))
            }
            (Grain::Fixed, Cuts::Costly, _) if is_nested && min <= 1 => {
                (Rule::CoarsePieces, pieces(COARSE * threads))
            }
            (Grain::Fixed, Cuts::Significant | Cuts::Costly | Cuts::Cheap, _) => {
                (Rule::Pieces, pieces(FINE * threads))
            }
            // There is no choice of size, so there is nothing to time.
            _ if len <= COARSE * threads => (Rule::Pieces, most),
            _ => match ceiling() {
                ceiling if ceiling <= min => (Rule::Pieces, most),
                ceiling => (Rule::Bites, ceiling),
            },
        };
        // Inside a long loop the other seats are busy, and have other data in their caches.
        let caller = if is_nested { Seats::NOBODY } else { occupant.index };
        Plan { len, amount, seats: Seats::new(0, shares, caller, rule) }
    }
}

fn unindexed_pieces(threads: usize) -> usize {
    (COARSE * threads).min(MOST_IDLE_CUTS).max(threads)
}

impl Plan {
    const fn whole(len: usize) -> Self {
        Self { len, amount: 1, seats: Seats(1 << 16 | (Seats::NOBODY as u64) << 32) }
    }

    #[inline(always)]
    pub(super) fn len(self) -> usize {
        self.len
    }

    /// A copy. Copying it whole would read two words at once, and stall on the stores that wrote each.
    #[inline(always)]
    fn by_words(&self) -> Self {
        Self { len: self.len, amount: self.amount, seats: self.seats }
    }

    /// Whether it is plainly one piece. [`cut`](Self::cut) has the last word.
    #[inline(always)]
    pub(super) fn is_whole(self) -> bool {
        self.amount <= 1 && self.seats.0 >> 48 <= Rule::Unindexed as u64
    }

    #[inline(always)]
    pub(super) fn is_rest(self) -> bool {
        self.seats.0 >> 48 == Rule::Rest as u64
    }

    /// The plan for a right side that its owner has taken back. The seats that it was for have not
    /// come, so it is not dealt out to them.
    #[inline(always)]
    pub(super) fn returned(self) -> Self {
        Self { seats: Seats(self.seats.0 | (Seats::NOBODY as u64) << 32), ..self }
    }

    /// The plan for a right side that runs as a job.
    #[inline]
    pub(super) fn stolen(self, occupant: &Occupant<'_>, min: usize) -> Self {
        let Self { len, amount, seats } = self;
        match seats.rule() {
            Rule::CoarsePieces => Self {
                amount: amount.saturating_mul(FINE / COARSE).min(len),
                seats: Seats::alone(Rule::Pieces),
                len,
            },
            Rule::Unindexed => {
                // A share that its own seat has taken is no sign that threads lack work.
                let is_on_time =
                    seats.caller() != Seats::NOBODY && seats.addressee() == occupant.index;
                Self {
                    amount: if is_on_time {
                        amount
                    } else {
                        amount.max(unindexed_pieces(occupant.scheduler.threads()))
                    },
                    ..self
                }
            }
            // The bite has panicked or is yielding. Few pieces make few of either, and a shallow stack.
            Rule::Rest if seats.caller() == occupant.index => {
                Self { amount: len.div_ceil(amount).min(len / min), ..Self::whole(len) }
            }
            // Half is left for the next thief, or for the owner.
            Rule::Rest if len / 2 >= min => {
                Self { seats: Seats::new(0, 2, Seats::NOBODY, Rule::Bites), ..self }
            }
            _ => self,
        }
    }

    /// Cuts a part that is not [whole](Self::is_whole), or returns `None` if it is to run as one piece.
    ///
    /// Most cuts halve an even number of pieces within one share. Those stay in registers.
    #[inline(always)]
    pub(super) fn cut(self, min: usize, owner: usize, pace: &mut Pace) -> Option<Cut> {
        let Self { len, amount, seats } = self;
        if seats.0 >> 48 > Rule::Unindexed as u64 || seats.count() > 1 || amount % 2 == 1 {
            let Cut { left, right, label } =
                &Self::cut_in_general(len, amount, seats, min, owner, pace)?;
            return Some(Cut { left: left.by_words(), right: right.by_words(), label: *label });
        }
        let half = |len| Self { len, amount: amount / 2, ..self.returned() };
        let (left, right) = (half(span::front_half(len)), half(len / 2));
        Some(Cut { left, right, label: Label::new(Kind::Piece) })
    }

    #[inline(never)]
    fn cut_in_general(
        len: usize,
        amount: usize,
        seats: Seats,
        min: usize,
        owner: usize,
        pace: &mut Pace,
    ) -> Option<Cut> {
        let this = Self { len, amount, seats };
        if seats.0 >> 48 <= Rule::Unindexed as u64 {
            return Some(this.between_pieces());
        }
        pace.update(amount);
        let at = if seats.count() > 1 && len > pace.bite {
            let at = span::halve(len, seats.count());
            return Some(this.between_shares((at, amount), (len - at, amount)));
        } else if seats.rule() == Rule::Shares {
            None
        } else {
            span::bite(len, pace.bite, min, amount)
        };
        pace.start(at.unwrap_or(len), amount);
        let rest = |at| Self { len: len - at, amount, seats: Seats::new(0, 1, owner, Rule::Rest) };
        at.map(|at| Cut { left: Self::whole(at), right: rest(at), label: Label::new(Kind::Piece) })
    }

    #[inline(always)]
    fn between_pieces(self) -> Cut {
        let Self { len, amount: pieces, seats } = self;
        let (front, at) = if seats.count() > 1 && seats.count() % 2 == 1 {
            let front = span::boundary(pieces, seats.count(), span::front_half(seats.count()));
            (front, span::boundary(len, pieces, front))
        } else {
            (span::front_half(pieces), span::halve(len, pieces))
        };
        self.between_shares((at, front), (len - at, pieces - front))
    }

    /// Gives each side, a length and an amount, its half of the shares.
    #[inline(always)]
    fn between_shares(self, left: (usize, usize), right: (usize, usize)) -> Cut {
        let side = |(len, amount), seats| Self { len, amount, seats };
        let (seats, plain) = (self.seats, Label::new(Kind::Piece));
        if seats.count() == 1 {
            let seats = self.returned().seats;
            return Cut { left: side(left, seats), right: side(right, seats), label: plain };
        }
        let front = span::front_half(seats.count()) as u64;
        let upper = Seats(seats.0 + front - (front << 16));
        let lower = Seats(seats.0 & !(0xffff << 16) | front << 16);
        let label = if seats.caller() == Seats::NOBODY {
            plain
        } else {
            Label::share_for(upper.addressee())
        };
        Cut { left: side(left, lower), right: side(right, upper), label }
    }
}

impl Seats {
    /// The seat that the first share is for. The caller runs share 0, so its own goes to seat 0.
    #[inline(always)]
    fn addressee(self) -> usize {
        if self.first() == self.caller() { 0 } else { self.first() }
    }
}
