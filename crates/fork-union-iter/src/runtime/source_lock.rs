//! Whether code runs under the lock of a bridged iterator, whose `next` may have yielded to it.

use std::cell::Cell;

use fork_union_core::scheduler::Scheduler;

thread_local! {
    static IN_NEXT: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is inside the `next` of some bridged iterator, or is the deputy of one that is.
pub(crate) fn is_under_source_lock() -> bool {
    IN_NEXT.get() || Scheduler::stands_in_under_lock()
}

/// Marks this thread as inside `next` until it is dropped, also by a panic.
pub(crate) struct SourceLock {
    was_in_next: bool,
}

impl SourceLock {
    #[inline]
    pub(crate) fn enter() -> Self {
        Self { was_in_next: IN_NEXT.replace(true) }
    }

    /// Whether it is the only one, and so may wait for its lock.
    pub(crate) fn may_block(&self) -> bool {
        !self.was_in_next && !Scheduler::stands_in_under_lock()
    }
}

impl Drop for SourceLock {
    #[inline]
    fn drop(&mut self) {
        IN_NEXT.set(self.was_in_next);
    }
}
