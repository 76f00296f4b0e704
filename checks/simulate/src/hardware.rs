//! What a workload does besides calling its pool, in the model and on this machine.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed, Ordering::SeqCst};
use std::time::Duration;

/// A cache line of a workload's data.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Line(pub(crate) AtomicU64);

/// All times are in nanoseconds.
pub(crate) trait Hardware {
    fn now() -> u64;
    fn work(nanos: u64);
    fn sleep(nanos: u64);
    fn read(lines: &[Line]);
    fn write(lines: &[Line]);
}

pub(crate) struct Model;

impl Hardware for Model {
    fn now() -> u64 {
        machine::now()
    }

    fn work(nanos: u64) {
        machine::work(nanos);
    }

    fn sleep(nanos: u64) {
        machine::thread::sleep(Duration::from_nanos(nanos));
    }

    fn read(lines: &[Line]) {
        lines.iter().for_each(machine::prefetch);
        machine::sync::fence(SeqCst);
    }

    fn write(lines: &[Line]) {
        lines.iter().for_each(machine::write);
    }
}

pub(crate) struct Host;

impl Host {
    /// A chain of dependent steps, which unlike a timed loop can be shorter than a clock reading.
    fn compute(steps: u64) {
        let step = |value: u64, _| value.wrapping_mul(value) ^ 1;
        std::hint::black_box((0..steps).fold(std::hint::black_box(3), step));
    }
}

impl Hardware for Host {
    fn now() -> u64 {
        static EPOCH: std::sync::LazyLock<std::time::Instant> =
            std::sync::LazyLock::new(std::time::Instant::now);
        EPOCH.elapsed().as_nanos() as u64
    }

    fn work(nanos: u64) {
        const STEPS: u64 = 1 << 16;
        static NANOS: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| {
            crate::median((0..101).map(|_| crate::time::<Host>(|| Host::compute(STEPS))))
        });
        Self::compute(nanos * STEPS / *NANOS);
    }

    fn sleep(nanos: u64) {
        std::thread::sleep(Duration::from_nanos(nanos));
    }

    fn read(lines: &[Line]) {
        std::hint::black_box(lines.iter().map(|line| line.0.load(Relaxed)).sum::<u64>());
    }

    fn write(lines: &[Line]) {
        lines.iter().for_each(|line| line.0.store(0, Relaxed));
    }
}
