//! Cutting a loop into pieces and running them: the one driver behind every parallel loop.
//!
//! A loop first halves along the pool's seats, so share *i* is offered to seat *i* and no thread
//! makes more than log₂ N offers. How each share is cut further depends on the loop's [`Grain`].
//! Programs use the loops of [`ThreadPool`](crate::ThreadPool); libraries implement [`Divisible`].

mod node;
mod pace;
mod part;
mod plan;
mod record;
pub(crate) mod span;
mod terms;

use crate::scheduler::Scheduler;
use node::Venue;
use part::Part;
use record::Run;
use terms::Terms;

/// How a loop's shares are cut into pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    /// Not at all: at most one piece a thread, however long.
    Shares,
    /// Into at most 16 pieces, at places that depend only on the length and the thread count.
    Fixed,
    /// Into bites that start at one item and grow while items prove cheap. The rest of the share
    /// stays on offer, and is halved when stolen.
    Adaptive,
    /// Wherever the work chooses, a few times, and again when stolen. Its length is ignored.
    Unindexed,
}

/// What it means to work to be cut into more pieces or fewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cuts {
    /// They may cost state to set up and merge, or be relied on. The [`Grain`] decides them alone.
    Significant,
    /// They cost nothing but show in the result, as in a sum of floats. [`Grain::Fixed`] makes more.
    Cheap,
    /// Nothing depends on them, as in a sum of integers. [`Grain::Fixed`] then acts as
    /// [`Grain::Adaptive`], and a loop that keeps ending within a few microseconds is cut only into
    /// its shares.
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

    /// What more cuts or fewer would mean to it.
    fn cuts(&self) -> Cuts {
        Cuts::Significant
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
        divide(Venue::Given(self), len, work)
    }

    /// [`divide`](Self::divide) on the scheduler whose work this thread is running, or else on the
    /// one that `otherwise` returns.
    #[inline]
    pub fn divide_on_current<W: Divisible>(
        otherwise: fn() -> &'static Self,
        len: usize,
        work: W,
    ) -> W::Output {
        divide(Venue::CurrentOr(otherwise), len, work)
    }
}

#[inline]
fn divide<W: Divisible>(venue: Venue<'_>, len: usize, work: W) -> W::Output {
    let run = Run { site: Part::<W>::site(), len };
    let terms =
        Terms { run, grain: W::GRAIN, cuts: work.cuts(), piece_limits: work.piece_limits() };
    let mut whole = Part::Waiting(work);
    terms.run_in(venue, &mut whole);
    whole.take_output()
}
