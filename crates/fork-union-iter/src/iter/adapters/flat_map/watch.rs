//! Deciding which inner iterators are not worth offering to other threads.

use fork_union_core::clock::Moment;

/// The longest inner iterator that may stay on its thread, and the most items that run between two
/// looks at the clock. So it is also the most slow items that can run unshared after cheap ones.
pub(super) const TINY: usize = 16;

/// A stretch that ends within this time has little to gain from other threads.
const QUICK_NANOS: u64 = 10_000;

/// Where time may not decide, the longest inner iterator that may stay, and how many times as many
/// items its piece must have had before.
const FEW: usize = 4;
const NEGLIGIBLE_FRACTION: usize = 16;

/// What one piece of outer items has learned about the cost of its inner ones.
///
/// An inner iterator stays only if one of about its length has been shared and proved quick. After
/// a slow stretch, all are shared until quick ones have taken as long again.
#[derive(Default)]
pub(super) struct Watch {
    looked: Option<Moment>,
    /// How many more items may run before the next look.
    room: usize,
    /// The length up to which iterators may stay, if the next look finds all quick.
    trusted: usize,
    debt_nanos: u64,
    /// How many items [`keeps_by_length`](Self::keeps_by_length) has been asked about.
    passed: usize,
}

impl Watch {
    /// Whether the next inner iterator, of at most `len` items, stays on this thread.
    #[inline]
    pub(super) fn keeps(&mut self, len: usize) -> bool {
        if len <= 1 {
            true
        } else if len <= self.room.min(self.trusted) {
            self.room -= len;
            true
        } else {
            self.keeps_after_look(len)
        }
    }

    /// Like [`keeps`](Self::keeps), with the same answer on every run.
    #[inline]
    pub(super) fn keeps_by_length(&mut self, len: usize) -> bool {
        let longest = (self.passed / NEGLIGIBLE_FRACTION).clamp(1, FEW);
        self.passed = self.passed.saturating_add(len);
        len <= longest
    }

    fn keeps_after_look(&mut self, len: usize) -> bool {
        self.room = 0;
        if len > TINY {
            return false;
        }
        let now = Moment::now();
        let took = self.looked.replace(now).map_or(0, |looked| now.nanos_since(looked));
        self.debt_nanos = match took {
            ..=QUICK_NANOS => self.debt_nanos.saturating_sub(took),
            _ => self.debt_nanos.max(took),
        };
        let keeps = self.debt_nanos == 0 && len <= self.trusted;
        self.trusted = self.trusted.max(len.next_power_of_two());
        if keeps {
            self.room = TINY - len;
        }
        keeps
    }
}
