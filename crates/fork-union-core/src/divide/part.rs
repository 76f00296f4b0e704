//! The only code that is compiled again for each loop: cutting its work, and merging the results.
//! Every decision is left to a [`Node`].

use std::mem;

use super::Divisible;
use super::node::Node;

/// Some of a loop's items, and later their result.
pub(super) enum Part<W: Divisible> {
    Waiting(W),
    Done(W::Output),
    /// It is running, or has panicked.
    Spent,
}

/// A [`Part`] with its type erased. All but `clear` need it to be waiting.
pub(super) trait AnyPart: Send {
    fn piece_limits(&self) -> (usize, usize);

    /// Runs it as one piece.
    fn run(&mut self, thread_index: usize);

    /// Cuts it where `node` says, has that run the sides, and merges their results.
    fn split(&mut self, node: &mut Node<'_>);

    /// Drops whatever it holds.
    fn clear(&mut self);
}

impl<W: Divisible> Part<W> {
    /// The address of this loop's code. Loops that share it, through `dyn` say, share a track record.
    pub(super) fn site() -> usize {
        Self::run as fn(_, _) as usize
    }

    #[inline(always)]
    fn take_work(&mut self) -> W {
        let Self::Waiting(work) = mem::replace(self, Self::Spent) else { misplaced() };
        work
    }

    #[inline(always)]
    pub(super) fn take_output(&mut self) -> W::Output {
        let Self::Done(output) = mem::replace(self, Self::Spent) else { misplaced() };
        output
    }

    /// For a spent part. Forgetting spares the code that would drop any other.
    #[inline(always)]
    fn put(&mut self, part: Self) {
        mem::forget(mem::replace(self, part));
    }
}

impl<W: Divisible> AnyPart for Part<W> {
    fn piece_limits(&self) -> (usize, usize) {
        let Self::Waiting(work) = self else { misplaced() };
        work.piece_limits()
    }

    /// Out of line, as the one copy of the loop over items.
    #[inline(never)]
    fn run(&mut self, thread_index: usize) {
        let output = self.take_work().run(thread_index);
        self.put(Self::Done(output));
    }

    fn split(&mut self, node: &mut Node<'_>) {
        let mut work = self.take_work();
        // The result of the bites so far. Biting is a loop, since a share can have millions.
        let mut bitten = None;
        let absorb = |bitten: Option<_>, next| match bitten {
            Some((earlier, seam)) => W::merge(seam, earlier, next),
            None => next,
        };
        let last = 'sides: {
            while let Some(at) = node.at()
                && !work.is_moot()
            {
                let (left, right, seam) = match work.split_at(at) {
                    Ok(sides) => sides,
                    Err(whole) => {
                        work = whole;
                        break;
                    }
                };
                let (mut left, mut right) = (Self::Waiting(left), OwnLine(Self::Waiting(right)));
                node.run_sides(&mut left, &mut right.0);
                let left = left.take_output();
                if matches!(right.0, Self::Done(_)) {
                    break 'sides W::merge(seam, left, right.0.take_output());
                }
                // The rest of a share has come back untouched after a bite.
                (bitten, work) = (Some((absorb(bitten, left), seam)), right.0.take_work());
            }
            self.put(Self::Waiting(work));
            self.run(node.thread_index());
            self.take_output()
        };
        self.put(Self::Done(absorb(bitten, last)));
    }

    fn clear(&mut self) {
        drop(mem::replace(self, Self::Spent));
    }
}

/// Keeps what a thief writes away from what the owner is using.
#[repr(align(64))]
struct OwnLine<T>(T);

#[cold]
fn misplaced() -> ! {
    unreachable!("a part of a loop runs once, and has a result unless it panicked")
}
