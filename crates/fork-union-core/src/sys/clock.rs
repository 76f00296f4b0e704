//! A cheap, rough clock for decisions that affect speed and never results.

use std::cell::Cell;
use std::time::Duration;

use super::sync::per_thread;

/// Whether time passes. See `source` below.
pub(crate) const RUNS: bool = !cfg!(any(loom, target_os = "unknown"));

/// A point in time, meaningful only against another.
#[derive(Clone, Copy, Debug)]
pub struct Moment(u64);

impl Moment {
    /// Stands in until the clock has been read.
    pub(crate) const ZERO: Self = Self(0);

    /// Reads the clock.
    #[inline]
    pub fn now() -> Self {
        Self(source::ticks())
    }

    /// About how many nanoseconds lie between `earlier` and this. Huge if the clock stepped back,
    /// which every caller treats as "slow": the safe side.
    #[inline]
    pub fn nanos_since(self, earlier: Self) -> u64 {
        source::nanos(self.0.wrapping_sub(earlier.0))
    }
}

mod source {
    cfg_select! {
        simulated => {
            pub(super) use {machine::now as ticks, std::convert::identity as nanos};
        }
        // Time stands still in a model, which must repeat exactly, and on bare WebAssembly, which
        // has no clock.
        any(loom, target_os = "unknown") => {
            pub(super) fn ticks() -> u64 {
                0
            }

            pub(super) fn nanos(ticks: u64) -> u64 {
                ticks
            }
        }
        // The time-stamp counter costs a third of `Instant::now`, and never a system call.
        all(target_arch = "x86_64", not(miri)) => {
            #[inline]
            pub(super) fn ticks() -> u64 {
                // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
                unsafe { std::arch::x86_64::_rdtsc() }
            }

            /// Counters run at 2 to 4 GHz, which is as exact as any caller needs.
            #[inline]
            pub(super) fn nanos(ticks: u64) -> u64 {
                ticks / 3
            }
        }
        // The virtual counter, which runs at anything from 24 MHz to 1 GHz.
        all(target_arch = "aarch64", not(miri)) => {
            use std::arch::asm;

            #[inline]
            pub(super) fn ticks() -> u64 {
                let ticks;
                // SAFETY: Linux, macOS and Windows let programs read the register, and it touches no memory.
                unsafe { asm!("mrs {}, cntvct_el0", out(reg) ticks, options(nomem, nostack)) };
                ticks
            }

            #[inline]
            pub(super) fn nanos(ticks: u64) -> u64 {
                let hertz: u64;
                // SAFETY: programs that may read the counter may read its frequency, which never changes.
                unsafe { asm!("mrs {}, cntfrq_el0", out(reg) hertz, options(pure, nomem, nostack)) };
                (ticks as f64 * (1e9 / hertz.max(1) as f64)) as u64
            }
        }
        _ => {
            use std::{sync::LazyLock, time::Instant};

            pub(super) fn ticks() -> u64 {
                static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
                EPOCH.elapsed().as_nanos() as u64
            }

            pub(super) fn nanos(ticks: u64) -> u64 {
                ticks
            }
        }
    }
}

/// The end of a timed wait. Unlike a [`Moment`] it is exact.
#[derive(Clone, Copy)]
pub(crate) enum Deadline {
    Never,
    At(std::time::Instant),
    /// Without a clock: when this thread's timed sleeps that ran out add up to this.
    Slept(Duration),
}

per_thread! {
    static SLEPT: Cell<Duration> = Cell::new(Duration::ZERO);
}

/// Notes a sleep that has run out, which is the only sign of time where there is no clock.
pub(super) fn count_sleep(length: Duration) {
    SLEPT.with(|slept| slept.set(slept.get().saturating_add(length)));
}

impl Deadline {
    pub(crate) fn after(timeout: Duration) -> Self {
        if RUNS {
            std::time::Instant::now().checked_add(timeout).map_or(Self::Never, Self::At)
        } else {
            // Where no other thread could end a sleep, and in a model, it looks once and gives up.
            let can_sleep = cfg!(all(target_family = "wasm", target_feature = "atomics"));
            let timeout = if can_sleep { timeout } else { Duration::ZERO };
            Self::Slept(SLEPT.with(Cell::get).saturating_add(timeout))
        }
    }

    /// `None` if there is no limit.
    pub(crate) fn time_left(self) -> Option<Duration> {
        match self {
            Self::Never => None,
            Self::At(end) => Some(end.saturating_duration_since(std::time::Instant::now())),
            Self::Slept(end) => Some(end.saturating_sub(SLEPT.with(Cell::get))),
        }
    }

    pub(crate) fn has_passed(self) -> bool {
        self.time_left().is_some_and(|left| left.is_zero())
    }
}
