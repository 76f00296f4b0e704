use std::{fmt, io};

use core_affinity::CoreId;

use crate::scheduler::Shared;
use crate::sys::sync::thread::{self, JoinHandle};

/// The work of one pool thread, for [`Builder::build_with`](super::Builder::build_with) to start.
pub struct Worker {
    pub(super) shared: Shared,
    pub(super) index: usize,
    pub(super) name: Option<String>,
    pub(super) core: Option<CoreId>,
}

impl Worker {
    /// The index of its seat.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The name that its thread should have.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The stack size that the builder was given, in bytes.
    pub fn stack_size(&self) -> Option<usize> {
        self.shared.settings.stack_size
    }

    /// Serves the pool on this thread, until the pool is dropped and its tasks are done.
    pub fn run(self) {
        // Pinning is a wish: some systems refuse it, and the pool works without.
        _ = self.core.map(core_affinity::set_for_current);
        // SAFETY: the builder makes one worker for each seat, and this consumes it.
        unsafe { self.shared.serve(self.index) };
    }

    /// A builder for its thread, with the name and the stack size set.
    pub fn thread_builder(&self) -> thread::Builder {
        let builder = self.shared.settings.thread_builder();
        match &self.name {
            Some(name) => builder.name(name.clone()),
            None => builder,
        }
    }

    pub(super) fn spawn(self) -> io::Result<JoinHandle<()>> {
        self.thread_builder().spawn(|| self.run())
    }
}

impl fmt::Debug for Worker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Worker");
        fields.field("index", &self.index).field("name", &self.name);
        fields.field("stack_size", &self.stack_size()).finish_non_exhaustive()
    }
}
