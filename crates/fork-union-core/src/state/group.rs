//! A count of unfinished tasks that one thread waits for, and the first of their panics.

use super::frame::{Frame, FrameId, Lineage};
use crate::sys::sync::{Acquire, AtomicBool, AtomicUsize, Mutex, Relaxed, SeqCst};
use crate::sys::unwind::{self, Payload};

/// Its frame comes first, so that the frame's address leads back to it.
#[repr(C)]
pub(crate) struct Group {
    frame: Frame,
    pending: AtomicUsize,
    panic: Mutex<Option<Payload>>,
    panicked: AtomicBool,
}

impl Group {
    /// The running work must keep the group on its stack, and wait for it.
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            frame: Frame::below_current(),
            pending: AtomicUsize::new(0),
            panic: Mutex::default(),
            panicked: Default::default(),
        }
    }

    #[inline]
    pub(crate) fn id(&self) -> FrameId {
        FrameId(std::ptr::from_ref(self).cast())
    }

    #[inline]
    pub(crate) fn lineage(&self) -> Lineage<'_> {
        // SAFETY: the group is borrowed, and the work that made it is still waiting for it.
        unsafe { Lineage::new(self.id()) }
    }

    #[inline]
    pub(crate) fn add(&self, tasks: usize) {
        // Relaxed: only the waiter itself, or a task that is still counted, adds more.
        self.pending.fetch_add(tasks, Relaxed);
    }

    #[inline]
    pub(crate) fn is_done(&self) -> bool {
        self.pending.load(Acquire) == 0 // Pairs with `finish`.
    }

    /// Counts `tasks` as finished, and tells whether they were the last. The group may be freed at once.
    ///
    /// # Safety
    /// `group` is the id of a group that counts these tasks.
    #[inline]
    pub(super) unsafe fn finish(group: FrameId, tasks: usize) -> bool {
        // SAFETY: the group waits for these tasks. Only the count stays borrowed while it is freed.
        let pending = unsafe { &(*group.0.cast::<Self>()).pending };
        // Releases the tasks' effects to `is_done`. SeqCst, as the check for a sleeping waiter follows.
        pending.fetch_sub(tasks, SeqCst) == tasks
    }

    /// # Safety
    /// `group` is the id of a group that is still waiting for the caller.
    #[cold]
    pub(super) unsafe fn record_panic(group: FrameId, payload: Payload) {
        // SAFETY: by the contract.
        let group = unsafe { &*group.0.cast::<Self>() };
        // Relaxed: the waiter reads it after the task that set it is known to have finished.
        if group.panicked.swap(true, Relaxed) {
            unwind::discard(payload);
        } else {
            *group.panic.lock() = Some(payload);
        }
    }

    /// Raises the first panic of a finished group.
    #[inline]
    pub(crate) fn resume_panic(&self) {
        if self.panicked.load(Relaxed) {
            let payload = self.panic.lock().take();
            unwind::resume(payload.map_or(Ok(()), Err));
        }
    }
}
