//! The terms of a search for work.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use super::frame::FrameId;

/// How long work must have lain untaken before a waiting thread runs it as a last resort.
pub(crate) const STUCK_AFTER: Duration = Duration::from_millis(25);

/// The work that a thread is allowed to take.
#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    /// An idle thread runs anything.
    Anything,
    /// A waiting thread runs what descends from the thing it waits for.
    Below(FrameId),
    /// As a last resort it runs a foreground task or half a `join` that such a search first saw long ago.
    Stuck {
        /// Whether handed-over calls count.
        calls: bool,
    },
}

/// Why a search came back empty.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Miss {
    Nothing,
    /// Another thread was looking at the same work, so it is too early to sleep.
    Contended,
}

/// When a last-resort search first saw some work. The search sets it, so that offering work reads
/// no clock. Wrapping milliseconds keep a job's header small.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FirstSeen(u32);

impl FirstSeen {
    pub(crate) const NEVER: Self = Self(0);

    /// Notes a sighting, and tells whether the first one was at least [`STUCK_AFTER`] ago.
    pub(crate) fn was_long_ago(&mut self) -> bool {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        let now = (EPOCH.elapsed().as_millis() as u32).max(1);
        if *self == Self::NEVER {
            *self = Self(now);
        }
        u128::from(now.wrapping_sub(self.0)) >= STUCK_AFTER.as_millis()
    }
}
