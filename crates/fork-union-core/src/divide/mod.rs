//! Cutting a loop into pieces and running them: the one driver behind every parallel loop.
//!
//! A loop first halves along the pool's seats, so share *i* is offered to seat *i* and no thread
//! makes more than log₂ N offers. How each share is cut further depends on the loop's [`Grain`].
//! Programs use the loops of [`ThreadPool`](crate::ThreadPool); libraries implement [`Divisible`].

mod pace;
mod plan;
mod record;
pub(crate) mod span;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::scheduler::{Offer, Scheduler, Seat, in_turn};
use pace::Pace;
use plan::{Cut, Plan};
use record::Run;

/// How a loop's shares are cut into pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    /// Not at all: at most one piece a thread, however long.
    Shares,
    /// Into at most 16 pieces, at places that depend only on the length and the thread count.
    Fixed,
    /// Into bites that start at one item and grow while items prove cheap. The rest of the share
    /// stays on offer, and is halved when stolen. A loop that keeps ending within a few microseconds
    /// takes each share in one bite.
    Adaptive,
    /// Wherever the work chooses, a few times, and again when stolen. Its length is ignored.
    Unindexed,
}

/// What it means to work of [`Grain::Fixed`] to be cut into more pieces or fewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cuts {
    /// Each piece may have state to set up and merge.
    Costly,
    /// They cost nothing, but show in the result, as in a sum of floats.
    Cheap,
    /// They cost nothing and do not show, as in a sum of integers. A brief loop then gets fewer.
    Invisible,
}

/// Work that can be cut in two, run in pieces, and have its results merged in order.
pub trait Divisible: Send + Sized {
    /// What a piece returns.
    type Output: Send;

    /// What it takes to merge the two sides of one cut.
    type Seam;

    /// How to cut it.
    const GRAIN: Grain;

    /// The fewest and the most items that a piece should have. The minimum wins a conflict.
    fn piece_limits(&self) -> (usize, usize) {
        (1, usize::MAX)
    }

    /// What one more cut means to work of [`Grain::Fixed`].
    fn cuts(&self) -> Cuts {
        Cuts::Costly
    }

    /// Tells this loop from others, so that its earlier runs can guide how finely it is cut. The
    /// default suits work whose type does that.
    fn site(&self) -> usize {
        run_piece::<Self> as fn(_, _) -> _ as usize
    }

    /// Whether its items no longer matter, so that it need not be cut.
    fn is_moot(&self) -> bool {
        false
    }

    /// Cuts it into the first `index` items and the rest, or refuses.
    fn split_at(self, index: usize) -> Result<(Self, Self, Self::Seam), Self>;

    /// Runs one piece.
    fn run(self, thread_index: usize) -> Self::Output;

    /// Merges the results on both sides of a cut. With [`Grain::Adaptive`], `left` may also cover
    /// earlier pieces, and `right` fewer than the cut left on its side.
    fn merge(seam: Self::Seam, left: Self::Output, right: Self::Output) -> Self::Output;
}

impl Scheduler {
    /// Runs `work`, which has `len` items, in parallel pieces.
    ///
    /// A panic ends its own piece, and comes out once the other pieces have run.
    #[inline]
    pub fn divide<W: Divisible>(&self, len: usize, work: W) -> W::Output {
        self.with_usable_seat(|seat| match seat {
            Some(seat) => run_loop(seat, len, work),
            None => self.enter(|seat| run_loop(seat, len, work)),
        })
    }
}

#[inline(never)]
fn run_loop<W: Divisible>(seat: &Seat<'_>, len: usize, work: W) -> W::Output {
    if len <= 1 && W::GRAIN != Grain::Unindexed {
        return run_piece(seat, work);
    }
    let run = Run { site: work.site(), len };
    let (outlook, began) = run.begin(seat, W::GRAIN);
    let plan = Plan::new(seat, W::GRAIN, len, work.piece_limits(), outlook, work.cuts());
    let output = conquer(seat, len, plan, work);
    run.end(outlook, began);
    output
}

#[inline(always)]
fn conquer<W: Divisible>(seat: &Seat<'_>, len: usize, plan: Plan, work: W) -> W::Output {
    if plan.is_whole(W::GRAIN, len, work.piece_limits().1) {
        run_piece(seat, work)
    } else {
        cut_up(seat, len, plan, work)
    }
}

/// The one copy of the loop over items.
#[inline(never)]
fn run_piece<W: Divisible>(seat: &Seat<'_>, work: W) -> W::Output {
    work.run(seat.index)
}

/// What became of the right side of a cut.
enum Right<W: Divisible> {
    Done(W::Output),
    /// The rest of a share came back untouched after a bite.
    Returned(W),
}

#[inline(never)]
fn cut_up<W: Divisible>(seat: &Seat<'_>, mut len: usize, mut plan: Plan, mut work: W) -> W::Output {
    let mut pace = Pace::default();
    // The result of the bites so far. Biting is a loop, since a share can have millions.
    let mut bitten = None;
    let absorb = |bitten: Option<_>, next| match bitten {
        Some((earlier, seam)) if const { bites::<W>() } => W::merge(seam, earlier, next),
        _ => next,
    };
    let last = loop {
        let cut = plan.cut(W::GRAIN, len, work.piece_limits(), &mut pace);
        let Some(cut) = cut.filter(|_| !work.is_moot()) else { break run_piece(seat, work) };
        let (left, right, seam) = match work.split_at(cut.at) {
            Ok(sides) => sides,
            Err(whole) => break run_piece(seat, whole),
        };
        len -= cut.at;
        match run_sides(seat, &cut, len, left, right) {
            (left, Right::Done(right)) => break W::merge(seam, left, right),
            (left, Right::Returned(rest)) if const { bites::<W>() } => {
                bitten = Some((absorb(bitten, left), seam));
                (plan, work) = (cut.right.next_bite(len, &mut pace), rest);
            }
            (_, Right::Returned(_)) => unreachable!("only bites come back"),
        }
    };
    absorb(bitten, last)
}

const fn bites<W: Divisible>() -> bool {
    matches!(W::GRAIN, Grain::Adaptive)
}

#[inline(always)]
fn run_sides<W: Divisible>(
    seat: &Seat<'_>,
    &Cut { at, left: left_plan, right: right_plan, offer }: &Cut,
    right_len: usize,
    left: W,
    right: W,
) -> (W::Output, Right<W>) {
    if const { matches!(W::GRAIN, Grain::Fixed | Grain::Adaptive) }
        && (offer.is_none() || (seat.is_full() && !right_plan.follows_bite(W::GRAIN)))
    {
        let right = || Right::Done(conquer(seat, right_len, right_plan, right));
        return in_turn(|| conquer(seat, at, left_plan, left), right);
    }
    // Relaxed: it is read only on the seat that wrote it.
    let (owner, left_is_done) = (seat.index, &AtomicBool::new(false));
    seat.fork(
        offer.unwrap_or(Offer::Piece),
        |seat| {
            let output = conquer(seat, at, left_plan, left);
            left_is_done.store(true, Relaxed);
            output
        },
        move |seat| {
            let is_stolen = seat.index != owner;
            if right_plan.follows_bite(W::GRAIN) && !is_stolen && left_is_done.load(Relaxed) {
                return Right::Returned(right);
            }
            Right::Done(conquer(seat, right_len, right_plan.resumed(W::GRAIN, is_stolen), right))
        },
    )
}
