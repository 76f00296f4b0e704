//! Pinning threads to cores.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use core_affinity::CoreId;

/// The cores of the process, read before any thread is pinned.
///
/// Every backend follows one rule: its i-th thread goes on the i-th core. A caller that takes part
/// is thread 0, and is pinned last because new threads inherit a pin. A caller that only waits is
/// left for the operating system to place.
#[derive(Clone, Debug)]
pub struct Cores {
    /// Empty when threads stay unpinned.
    ids: Arc<[CoreId]>,
    /// Relaxed throughout: it guards no data, and is read long after the pool has started.
    missed: Arc<AtomicBool>,
}

impl Cores {
    /// Reads the calling thread's mask. With `pin` false, [`Cores::pin`] does nothing.
    pub fn new(pin: bool) -> Self {
        let ids = pin.then(core_affinity::get_core_ids).flatten().unwrap_or_default();
        let missed = AtomicBool::new(pin && ids.is_empty());
        Self { ids: ids.into(), missed: missed.into() }
    }

    /// Whether threads are to be pinned, for a pool that pins its own.
    pub fn wanted(&self) -> bool {
        !self.ids.is_empty()
    }

    /// Pins the calling thread as thread `index`, wrapping around when threads outnumber cores.
    pub fn pin(&self, index: usize) {
        if self.wanted() && !core_affinity::set_for_current(self.ids[index % self.ids.len()]) {
            self.missed.store(true, Ordering::Relaxed);
        }
    }

    /// Records that this backend's threads cannot be pinned.
    pub fn decline(&self) {
        self.missed.fetch_or(self.wanted(), Ordering::Relaxed);
    }

    pub(crate) fn missed(&self) -> bool {
        self.missed.load(Ordering::Relaxed)
    }
}
