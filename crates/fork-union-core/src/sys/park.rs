//! Putting a thread to sleep. The token of `thread::park` belongs to the program, so the pool has its own.

use std::time::Duration;

use super::clock;
use super::sync::{AcqRel, Acquire, AtomicUsize, Condvar, Mutex};

const EMPTY: usize = 0;
const PARKED: usize = 1;
const NOTIFIED: usize = 2;

/// A token that one thread waits for and any thread may give. Each change of `state` is a swap, so
/// whoever takes the token acquires what was written before it was given.
#[derive(Default)]
pub(crate) struct Parker {
    state: AtomicUsize,
    lock: Mutex<()>,
    wake: Condvar,
}

impl Parker {
    /// Returns when there is a token, after `timeout`, or for no reason.
    pub(crate) fn park(&self, timeout: Option<Duration>) {
        let guard = self.lock.lock();
        if self.state.swap(PARKED, Acquire) != NOTIFIED {
            self.wake.wait(guard, timeout);
        }
        let has_token = self.state.swap(EMPTY, Acquire) == NOTIFIED;
        if let Some(length) = timeout.filter(|_| !clock::RUNS && !has_token) {
            clock::count_sleep(length);
        }
    }

    pub(crate) fn unpark(&self) {
        if self.state.swap(NOTIFIED, AcqRel) == PARKED {
            // The sleeper holds the lock until it is waiting.
            drop(self.lock.lock());
            self.wake.notify_one();
        }
    }
}
