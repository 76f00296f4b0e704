//! Keeping large results off the stack, where each level of cuts would hold several copies.

use super::{Divisible, Grain};

/// In bytes. Copying a larger result costs more than allocating for it does.
pub(super) const LARGEST_ON_STACK: usize = 2048;

/// Work whose pieces return their results in boxes.
pub(super) struct Boxed<W>(pub(super) W);

impl<W: Divisible> Divisible for Boxed<W> {
    type Output = Box<W::Output>;
    type Seam = W::Seam;

    const GRAIN: Grain = W::GRAIN;

    fn piece_limits(&self) -> (usize, usize) {
        self.0.piece_limits()
    }

    fn is_moot(&self) -> bool {
        self.0.is_moot()
    }

    fn split_at(self, index: usize) -> Result<(Self, Self, W::Seam), Self> {
        let (left, right, seam) = self.0.split_at(index).map_err(Self)?;
        Ok((Self(left), Self(right), seam))
    }

    fn run(self, thread_index: usize) -> Self::Output {
        Box::new(self.0.run(thread_index))
    }

    #[inline(never)]
    fn merge(seam: W::Seam, mut left: Self::Output, right: Self::Output) -> Self::Output {
        *left = W::merge(seam, *left, *right);
        left
    }
}
