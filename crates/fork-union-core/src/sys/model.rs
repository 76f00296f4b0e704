//! What loom lacks of the primitives that the scheduler uses.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use loom::sync::atomic;

std::thread_local! {
    /// All threads of a model run on one real one. Loom's own statics end before they do.
    static FENCES: RefCell<Option<Rc<atomic::AtomicUsize>>> = const { RefCell::new(None) };
}

/// Comes first in each run of a model.
pub(crate) fn reset() {
    FENCES.set(Some(Rc::default()));
}

/// A light or a heavy fence. Of any two, the later sees what came before the earlier. Unlike a
/// `SeqCst` fence it does not pair with those, so a model notices when the heavy one is missing.
pub(crate) fn asymmetric_fence() {
    FENCES.with_borrow(Clone::clone).expect("a run begins with `reset`").fetch_add(1, AcqRel);
}

/// A `OnceLock` whose ordering loom can see. Only one thread at a time may initialise it.
pub(crate) struct OnceLock<T>(std::sync::OnceLock<T>, atomic::AtomicBool);

impl<T> Default for OnceLock<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> OnceLock<T> {
    pub(crate) fn new() -> Self {
        Self(std::sync::OnceLock::new(), atomic::AtomicBool::new(false))
    }

    pub(crate) fn get(&self) -> Option<&T> {
        self.0.get().filter(|_| self.1.load(Acquire))
    }

    pub(crate) fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| {
            let value = self.0.get_or_init(make);
            self.1.store(true, Release);
            value
        })
    }
}
