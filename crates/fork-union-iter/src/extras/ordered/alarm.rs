//! How the threads of a stream wait for each other.

use std::hint;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use fork_union_core::clock::Moment;
use fork_union_core::scheduler::Bell;

/// About what it costs to put a thread to sleep and wake it.
const SPIN_NANOS: u64 = 10_000;

/// Ends a spin where there is no clock.
const MOST_POLLS: usize = 10_000;

/// Polls `is_ready` briefly, and tells whether it came true.
pub(super) fn spin_until(is_ready: impl Fn() -> bool) -> bool {
    let began = Moment::now();
    for _ in 0..MOST_POLLS {
        if is_ready() {
            return true;
        }
        if Moment::now().nanos_since(began) >= SPIN_NANOS {
            break;
        }
        hint::spin_loop();
    }
    false
}

/// Where the consumer sleeps.
///
/// No wake-up is lost: the sleeper sets the flag and then checks its condition, and a waker changes
/// the condition and then checks the flag. Both do so with `SeqCst`, or under one lock.
#[derive(Default)]
pub(super) struct Alarm {
    is_set: AtomicBool,
    bell: Bell,
}

impl Alarm {
    pub(super) fn sleep_until(&self, stays_patient: bool, is_ready: impl Fn() -> bool) {
        loop {
            self.is_set.store(true, SeqCst);
            if is_ready() {
                return self.is_set.store(false, SeqCst);
            }
            self.bell.wait(stays_patient);
        }
    }

    /// Wakes the consumer, if it sleeps and `has_cause`.
    #[inline]
    pub(super) fn ring_if(&self, has_cause: impl FnOnce() -> bool) {
        if self.is_set.load(SeqCst) && has_cause() && self.is_set.swap(false, SeqCst) {
            self.bell.ring();
        }
    }
}
