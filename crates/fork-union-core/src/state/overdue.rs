//! Background tasks that some work has long been waiting for.
//!
//! The waiter may hold no seat in the task's pool, while all who do are waiting for the waiter. The
//! task is then part of what they wait for, which only this list can tell them. A waiter also finds
//! its own task here again, if that was held back when the wait began.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::frame::{Frame, FrameId, Lineage};
use crate::sys::process::Process;

#[derive(Clone, Copy, PartialEq)]
struct Entry {
    task: FrameId,
    waiter: FrameId,
    process: Process,
}

fn list() -> MutexGuard<'static, Vec<Entry>> {
    static LIST: Mutex<Vec<Entry>> = Mutex::new(Vec::new());
    let mut list = LIST.lock().unwrap_or_else(PoisonError::into_inner);
    // A forked child inherits entries, but not the waiters that keep them valid.
    list.retain(|entry| entry.process.is_current());
    list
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
    let waiter = Lineage::with_current(|lineage| lineage.id());
    let listed = Listed(Entry { task: task.id(), waiter, process: Process::current() });
    list().push(listed.0);
    wait()
}

/// The listed tasks that have not started and that `target` is, or needs through a chain of waits.
pub(crate) fn needed_for(target: FrameId) -> Vec<FrameId> {
    let list = list();
    let (mut unvisited, mut needed, mut queued) = (list.clone(), vec![target], Vec::new());
    while let Some(frame) = needed.pop() {
        let is_needed = |entry: &mut Entry| {
            // SAFETY: the lock keeps each waiter inside `listing`, and so its lineage alive.
            entry.task == frame || unsafe { Lineage::new(entry.waiter) }.is_below(frame)
        };
        for Entry { task, .. } in unvisited.extract_if(.., is_needed) {
            // SAFETY: likewise for the task's frame, which `listing` borrows.
            if unsafe { &*task.0 }.is_entered() { needed.push(task) } else { queued.push(task) }
        }
    }
    queued
}
