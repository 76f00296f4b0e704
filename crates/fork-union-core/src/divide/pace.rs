//! How large a bite to take, judged by how long the last one took.

use crate::sys::clock::Moment;

/// Long enough that the few dozen nanoseconds between two bites vanish.
const BITE_NANOS: u64 = 4_000;

/// A few cheap items say little about many.
const MOST_GROWTH: usize = 32;

/// What one thread has learned about a loop's items since it joined in.
pub(super) struct Pace {
    /// How many items have proved safe to take at once.
    pub(super) bite: usize,
    /// When the piece that is being timed began, and its length, or 0.
    timed: (Moment, usize),
}

impl Pace {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { bite: 1, timed: (Moment::ZERO, 0) }
    }

    /// Notes that a piece of `len` items is about to run. Bites that have reached `ceiling` stay there.
    #[inline]
    pub(super) fn start(&mut self, len: usize, ceiling: usize) {
        if self.bite < ceiling {
            self.timed = (Moment::now(), len);
        }
    }

    /// Learns from the piece that was started last, if any.
    #[inline]
    pub(super) fn update(&mut self, ceiling: usize) {
        let (began, len) = self.timed;
        if len > 0 {
            self.timed.1 = 0;
            let took = Moment::now().nanos_since(began).max(1);
            let fitting = (len as f32 * (BITE_NANOS as f32 / took as f32)) as usize;
            self.bite = fitting.min(len.saturating_mul(MOST_GROWTH)).min(ceiling).max(1);
        }
    }
}
