//! How large a bite to take, judged by how long the last one took.

use crate::sys::clock::Moment;

/// Long enough that the few dozen nanoseconds between two bites vanish.
const LONGEST_BITE_NANOS: u64 = 8_000;

/// Less work than this is not worth leaving for a thief.
const SHORTEST_BITE_NANOS: u64 = 700;

/// About what offering the rest and reading the clock add to a bite.
const OVERHEAD_NANOS: u64 = 20;

/// A few cheap items say little about many.
pub(super) const MAX_GROWTH: usize = 32;

/// However cheap its first items, a share takes this many bites: costly ones may follow.
const MIN_BITES: usize = 4;

#[derive(Default)]
pub(super) struct Pace {
    began: Moment,
    /// 0 until the first bite.
    ceiling: usize,
}

impl Pace {
    /// Notes that a bite from `len` items is about to run. A nested loop is itself a small part
    /// of the work, so it may end in one bite.
    pub(super) fn start(&mut self, len: usize, is_nested: bool) {
        if self.ceiling == 0 {
            let ceiling = if is_nested { len } else { len.div_ceil(MIN_BITES) };
            *self = Self { began: Moment::now(), ceiling };
        }
    }

    /// The size of the next bite from `left` items, now that one of `last` items has ended.
    pub(super) fn next(&mut self, last: usize, left: usize) -> usize {
        let now = Moment::now();
        let took = now.nanos_since(self.began).saturating_sub(OVERHEAD_NANOS).max(1);
        self.began = now;
        let most = last.saturating_mul(MAX_GROWTH).min(self.ceiling).min(left);
        // Trivial items get here most often, and are spared the divisions.
        if u128::from(took) * most as u128 <= u128::from(SHORTEST_BITE_NANOS) * last as u128 {
            return most;
        }
        let items_in = |nanos: u64| (last as f32 * nanos as f32 / took as f32) as usize;
        // Near the end take half of what is left, so that the threads finish together.
        (left / 2)
            .max(items_in(SHORTEST_BITE_NANOS))
            .min(items_in(LONGEST_BITE_NANOS))
            .min(most)
            .max(1)
    }
}
