//! A wait for something that the scheduler knows nothing about.

use std::fmt;
use std::time::Duration;

use super::wait::Wait;
use crate::state::frame::Ancestor;
use crate::state::latch::Event;
use crate::state::local;
use crate::sys::park::Parker;
use crate::sys::sync::{Acquire, AtomicBool, AtomicRef, Release, SeqCst, fence};
use crate::sys::unwind;

/// Wakes one thread at a time. Unlike one on a condition variable, that thread serves its seats
/// meanwhile.
///
/// Each side writes its own field, fences, and reads the other's, so no ring is lost.
#[derive(Default)]
pub struct Bell {
    /// Releases what came before each ring to the waiter, so only swaps write it.
    has_rung: AtomicBool,
    waiter: AtomicRef<Parker>,
}

impl Bell {
    /// Returns once it has rung since the last wait. If it `stays_patient`, it starts only broadcasts
    /// in the current pool, so the ringer must be running there and need no other work.
    pub fn wait(&self, stays_patient: bool) {
        let _frame = local::enter(local::frame().child());
        let mut wait = Wait::new(Ancestor::NONE, &Duration::ZERO);
        wait.stays_patient = stays_patient;
        unwind::forbid(|| wait.until(self));
        self.has_rung.swap(false, Acquire);
    }

    /// Ends the present wait, or else the next.
    pub fn ring(&self) {
        self.has_rung.swap(true, Release);
        fence(SeqCst);
        self.waiter.get().inspect(|waiter| waiter.unpark());
    }
}

impl Event for Bell {
    fn has_happened(&self) -> bool {
        self.has_rung.load(Acquire)
    }

    fn subscribe(&self, parker: &'static Parker) {
        self.waiter.set(Some(parker));
        fence(SeqCst);
    }
}

impl fmt::Debug for Bell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bell").field("has_rung", &self.has_happened()).finish()
    }
}
