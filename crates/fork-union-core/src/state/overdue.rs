//! Background tasks that some work has long been waiting for.
//!
//! The waiter may hold no seat in the task's pool, while all who do are waiting for the waiter. The
//! task is then part of what they wait for, which only this list can tell them. A waiter also finds
//! its own task here again, if that was held back when the wait began.
//!
//! The list also shows when full pools are waiting for each other's tasks.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::frame::{Frame, FrameId, Lineage};
use crate::sys::process::Process;

/// Tells whether a waiter holds a seat in the pool at an address, and every seat there passes a test
/// of what it last waited for and whether it is asleep.
pub(crate) type EverySeat<'a> = dyn Fn(usize, &dyn Fn(FrameId, bool) -> bool) -> bool + Sync + 'a;

#[derive(Clone, Copy)]
struct Entry {
    task: FrameId,
    /// The address of the task's pool.
    pool: usize,
    waiter: FrameId,
    /// Whether the wait has no deadline.
    is_endless: bool,
    /// Borrowed by `listing`, so it is valid only under the lock.
    every_seat: &'static EverySeat<'static>,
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
    is_endless: bool,
    every_seat: &EverySeat<'_>,
    wait: impl FnOnce() -> R,
) -> R {
    struct Listed(Entry);
    impl Drop for Listed {
        fn drop(&mut self) {
            let mut list = list();
            let position = list
                .iter()
                .position(|entry| std::ptr::addr_eq(entry.every_seat, self.0.every_seat));
            position.map(|position| list.swap_remove(position));
        }
    }
    let waiter = Lineage::with_current(|lineage| lineage.id());
    // SAFETY: the entry leaves the list before this returns, and is used only under the list's lock.
    let every_seat =
        unsafe { std::mem::transmute::<&EverySeat<'_>, &'static EverySeat<'static>>(every_seat) };
    let listed = Listed(Entry {
        task: task.id(),
        pool,
        waiter,
        is_endless,
        every_seat,
        process: Process::current(),
    });
    list().push(listed.0);
    wait()
}

/// The entries of the tasks that have not started and that `target` is, or needs through a chain of
/// waits. The caller holds the lock that the entries were copied under.
fn queued_for(target: FrameId, mut unvisited: Vec<Entry>) -> Vec<Entry> {
    let (mut needed, mut queued) = (vec![target], Vec::new());
    while let Some(frame) = needed.pop() {
        let is_needed = |entry: &mut Entry| {
            // SAFETY: the lock keeps each waiter inside `listing`, and so its lineage alive.
            entry.task == frame || unsafe { Lineage::new(entry.waiter) }.is_below(frame)
        };
        for entry in unvisited.extract_if(.., is_needed) {
            // SAFETY: likewise for the task's frame, which `listing` borrows.
            if unsafe { &*entry.task.0 }.is_entered() {
                needed.push(entry.task)
            } else {
                queued.push(entry)
            }
        }
    }
    queued
}

/// The listed tasks that have not started and that `target` needs.
pub(crate) fn needed_for(target: FrameId) -> Vec<FrameId> {
    let list = list();
    queued_for(target, list.clone()).iter().map(|entry| entry.task).collect()
}

/// A task queued in a pool that `is_mine`, if the wait for `target` is part of a deadlock that
/// running it may end.
///
/// That takes a set of pools in which every seat waits for ever on a task queued in one of them.
pub(crate) fn way_out(target: FrameId, is_mine: &dyn Fn(usize) -> bool) -> Option<FrameId> {
    let list = list();
    let endless = Vec::from_iter(list.iter().copied().filter(|entry| entry.is_endless));
    let mut stuck = Vec::from_iter(endless.iter().map(|entry| entry.pool));
    stuck.sort_unstable();
    stuck.dedup();
    loop {
        let stuck_tasks = |frame| {
            queued_for(frame, endless.clone()).into_iter().filter(|task| stuck.contains(&task.pool))
        };
        stuck_tasks(target).next()?;
        let is_blocked =
            |frame, is_asleep| (is_asleep || frame == target) && stuck_tasks(frame).count() > 0;
        let is_stuck =
            |pool: usize| endless.iter().any(|entry| (entry.every_seat)(pool, &is_blocked));
        let Some(position) = stuck.iter().position(|&pool| !is_stuck(pool)) else {
            let mut waited_for = endless.iter().flat_map(|entry| stuck_tasks(entry.task));
            return waited_for.find(|entry| is_mine(entry.pool)).map(|entry| entry.task);
        };
        stuck.swap_remove(position);
    }
}
