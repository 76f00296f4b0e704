//! Background tasks that some work has long been waiting for.
//!
//! The waiter may hold no seat in the task's pool, while all who do are waiting for the waiter. The
//! task is then part of what they wait for, which only this list can tell them. A waiter also finds
//! its own task here again, if that was held back when the wait began.
//!
//! A task may also lie in a pool whose seats are all asleep. What their holders wait for is then
//! needed too, since only that frees a seat.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::frame::{Frame, FrameId, Lineage};
use crate::sys::process::Process;

/// Tells whether a waiter holds a seat in the pool at an address, and every seat there is asleep.
pub(crate) type Stalls<'a> = dyn Fn(usize) -> bool + Sync + 'a;

#[derive(Clone, Copy)]
struct Entry {
    task: FrameId,
    /// The address of the task's pool.
    pool: usize,
    waiter: FrameId,
    /// Borrowed by `listing`, so it is valid only under the lock.
    stalls: &'static Stalls<'static>,
    process: Process,
}

fn list() -> MutexGuard<'static, Vec<Entry>> {
    static LIST: Mutex<Vec<Entry>> = Mutex::new(Vec::new());
    let mut list = LIST.lock().unwrap_or_else(PoisonError::into_inner);
    // A forked child inherits entries, but not the waiters that keep them valid.
    list.retain(|entry| entry.process.is_current());
    list
}

/// Lists `task`, of the pool at address `pool`, as needed by the running work during `wait`.
pub(crate) fn listing<R>(
    task: &Frame,
    pool: usize,
    stalls: &Stalls<'_>,
    wait: impl FnOnce() -> R,
) -> R {
    struct Listed(Entry);
    impl Drop for Listed {
        fn drop(&mut self) {
            let mut list = list();
            let position =
                list.iter().position(|entry| std::ptr::addr_eq(entry.stalls, self.0.stalls));
            position.map(|position| list.swap_remove(position));
        }
    }
    let waiter = Lineage::with_current(|lineage| lineage.id());
    // SAFETY: the entry leaves the list before this returns, and is used only under the list's lock.
    let stalls = unsafe { std::mem::transmute::<&Stalls<'_>, &'static Stalls<'static>>(stalls) };
    let listed =
        Listed(Entry { task: task.id(), pool, waiter, stalls, process: Process::current() });
    list().push(listed.0);
    wait()
}

/// The listed tasks that have not started and that `target` is, or needs through a chain of waits.
pub(crate) fn needed_for(target: FrameId) -> Vec<FrameId> {
    /// What a wait depends on.
    #[derive(Clone, Copy)]
    enum Need {
        Work(FrameId),
        SeatIn(usize),
    }
    let list = list();
    let (mut unvisited, mut needs, mut queued) =
        (list.clone(), vec![Need::Work(target)], Vec::new());
    while let Some(need) = needs.pop() {
        let is_needed = |entry: &mut Entry| match need {
            Need::Work(frame) => {
                // SAFETY: the lock keeps each waiter inside `listing`, and so its lineage alive.
                entry.task == frame || unsafe { Lineage::new(entry.waiter) }.is_below(frame)
            }
            Need::SeatIn(pool) => (entry.stalls)(pool),
        };
        for Entry { task, pool, .. } in unvisited.extract_if(.., is_needed) {
            // SAFETY: likewise for the task's frame, which `listing` borrows.
            if unsafe { &*task.0 }.is_entered() {
                needs.push(Need::Work(task));
            } else {
                needs.push(Need::SeatIn(pool));
                queued.push(task);
            }
        }
    }
    queued
}
