//! A cheap, rough clock for decisions that affect speed and never results.

/// Whether time passes. See the last `source` below.
pub(crate) const RUNS: bool = !cfg!(any(loom, target_os = "unknown"));

/// A point in time, meaningful only against a nearby one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moment(pub(crate) u64);

impl Moment {
    #[inline]
    pub(crate) fn now() -> Self {
        Self(ticks())
    }

    /// About how many nanoseconds lie between `earlier` and this. Huge if the clock stepped back,
    /// which every caller treats as "slow": the safe side.
    #[inline]
    pub(crate) fn nanos_since(self, earlier: Self) -> u64 {
        self.0.wrapping_sub(earlier.0) / TICKS_PER_NANO
    }
}

use source::{TICKS_PER_NANO, ticks};

/// The time-stamp counter costs a third of `Instant::now`, and never a system call.
#[cfg(all(target_arch = "x86_64", not(miri), not(loom)))]
mod source {
    /// Counters run at 2 to 4 GHz, which is as exact as any caller needs.
    pub(super) const TICKS_PER_NANO: u64 = 3;

    #[inline]
    pub(super) fn ticks() -> u64 {
        // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
        unsafe { std::arch::x86_64::_rdtsc() }
    }
}

#[cfg(all(any(not(target_arch = "x86_64"), miri), not(loom), not(target_os = "unknown")))]
mod source {
    use std::{sync::LazyLock, time::Instant};

    pub(super) const TICKS_PER_NANO: u64 = 1;

    pub(super) fn ticks() -> u64 {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        EPOCH.elapsed().as_nanos() as u64
    }
}

/// Time stands still in a model, which must repeat exactly, and on bare WebAssembly, which has no clock.
#[cfg(any(loom, target_os = "unknown"))]
mod source {
    pub(super) const TICKS_PER_NANO: u64 = 1;

    pub(super) fn ticks() -> u64 {
        0
    }
}
