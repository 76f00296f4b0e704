//! How large a bite to take, judged by how long the last one took.

use crate::sys::clock::Moment;

/// Long enough that the few dozen nanoseconds between two bites vanish.
const LONGEST_BITE_NANOS: f32 = 8_000.0;

/// Less work than this is not worth leaving for a thief.
const SHORTEST_BITE_NANOS: f32 = 700.0;

/// A few cheap items say little about many.
pub(super) const MAX_GROWTH: usize = 16;

/// However cheap its first items, a share takes this many bites: costly ones may follow.
const MIN_BITES: usize = 4;

#[derive(Default)]
pub(super) struct Pace {
    began: Moment,
    /// 0 until the first bite.
    ceiling: usize,
}

impl Pace {
    /// Notes that a bite from `len` items is about to run.
    #[inline]
    pub(super) fn start(&mut self, len: usize) {
        if self.ceiling == 0 {
            *self = Self { began: Moment::now(), ceiling: len.div_ceil(MIN_BITES) };
        }
    }

    /// The size of the next bite from `left` items, now that one of `last` items has ended.
    #[inline]
    pub(super) fn next(&mut self, last: usize, left: usize) -> usize {
        let now = Moment::now();
        let items_per_nano = last as f32 / (now.nanos_since(self.began) as f32 + 1.0);
        self.began = now;
        // Near the end take half of what is left, so that the threads finish together.
        let timely = (left as f32 / 2.0)
            .max(SHORTEST_BITE_NANOS * items_per_nano)
            .min(LONGEST_BITE_NANOS * items_per_nano);
        (timely as usize).min(last.saturating_mul(MAX_GROWTH)).min(self.ceiling).max(1)
    }
}
