//! Background tasks that some work has long been waiting for.
//!
//! The waiter may hold no seat in the task's pool, while all who do are waiting for the waiter. The
//! task is then part of what they wait for, which only this list can tell them. A waiter also finds
//! its own task here again, if that was held back when the wait began.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::frame::{Frame, FrameId, Lineage};

/// A task's name, and the lineage of the work that waits for it.
type Entry = (FrameId, FrameId);

fn list() -> MutexGuard<'static, Vec<Entry>> {
    static LIST: Mutex<Vec<Entry>> = Mutex::new(Vec::new());
    LIST.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lists `task` as needed by the running work, during `wait`.
pub(crate) fn listing<R>(task: &Frame, wait: impl FnOnce() -> R) -> R {
    struct Listed(Entry);
    impl Drop for Listed {
        fn drop(&mut self) {
            let mut list = list();
            let position = list.iter().position(|&entry| entry == self.0);
            position.map(|position| list.swap_remove(position));
        }
    }
    let listed = Listed((task.id(), Lineage::with_current(|lineage| lineage.id())));
    list().push(listed.0);
    wait()
}

/// The listed tasks that have not started, and that `target` is or its descendants are waiting for.
pub(crate) fn needed_for(target: FrameId) -> Vec<FrameId> {
    let is_needed = |&&(task, waiter): &&Entry| {
        // SAFETY: the lock keeps each waiter inside `listing`, and so its lineage alive.
        let waiter = unsafe { Lineage::new(waiter) };
        // SAFETY: likewise for the task's frame, which `listing` borrows.
        !unsafe { &*task.0 }.is_entered() && (task == target || waiter.is_below(target))
    };
    list().iter().filter(is_needed).map(|&(task, _)| task).collect()
}
