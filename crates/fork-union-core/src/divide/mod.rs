//! Cutting a loop into pieces and running them: the one driver behind every parallel loop.
//!
//! A loop first halves along the pool's seats, so share *i* is offered to seat *i* and no thread
//! makes more than log₂ N such offers. How each share is cut further depends on the loop's [`Grain`].
//!
//! Programs use the loops of [`ThreadPool`](crate::ThreadPool). This module is public only for the
//! crates that are released with this one, and changes without notice.

mod boxed;
mod drive;
mod indices;
mod pace;
mod plan;
pub(crate) mod span;

pub use indices::Prong;

/// How a loop's shares are cut into pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    /// Not at all: at most one piece a thread, however long.
    Shares,
    /// Into at most 16 pieces, as its [`Cuts`] allow.
    Fixed,
    /// Into bites that start at one item and grow while items prove cheap. The rest of the share
    /// stays on offer, and is halved when stolen.
    Adaptive,
    /// Wherever the work chooses, a few times, and again when stolen. Its length is ignored.
    Unindexed,
}

/// What it means to work of [`Grain::Fixed`] to be cut into more pieces or fewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cuts {
    /// They may cost state to set up and merge, and may show in the result. Timing never decides
    /// them, and a loop inside a long loop gets fewer.
    Significant,
    /// They cost state, but cannot show in the result. A loop inside a long loop gets fewer, and
    /// more where a piece is stolen.
    Costly,
    /// They cost nothing but show in the result, as in a sum of floats. Only the length and the
    /// thread count decide them.
    Cheap,
    /// Nothing depends on them, as in a sum of integers. The grain then acts as [`Grain::Adaptive`].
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
