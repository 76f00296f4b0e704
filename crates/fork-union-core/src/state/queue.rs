//! Tasks waiting at a seat, or for the whole pool. The seat's occupant takes the newest, and other
//! threads the oldest.
//!
//! It has a lock, because a waiting thread must know whose a task is before it takes it. Forks never
//! come here. The atomics repeat what is under the lock, so that a thread with nothing to take need
//! not touch that. They are `Relaxed`: whoever acts on them takes the lock.

use std::collections::{BTreeMap, VecDeque};

use crossbeam_utils::CachePadded;

use super::frame::{Ancestor, AtomicFrame, Frame};
use super::latch::Member;
use super::task::{Body, GroupPointer, Task};
use crate::sys::sync::{AtomicUsize, Mutex, MutexGuard, Relaxed};

/// Which of its own tasks a thread runs first. Other threads always take the oldest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The latest, whose data is likely to be in its cache.
    Lifo,
    /// The oldest of the same scope, or of those that belong to none.
    Fifo,
}

/// How far from the ends a quick search looks.
const QUICK_SEARCH: usize = 16;

/// A queue that has drained keeps room for this many tasks.
pub(super) const KEPT_CAPACITY: usize = 4096;

const HAS_TASKS: usize = 1;
const STARTS_WITH_CALL: usize = 2;

struct Entry {
    /// `None` stands for the oldest [`Order::Fifo`] body of the group.
    body: Option<Body>,
    member: Option<Member>,
    /// When it was pushed, by its pusher's count.
    number: usize,
}

impl Entry {
    fn frame(&self) -> Frame {
        self.member.as_ref().map_or(Frame::ROOT, |member| member.group().frame)
    }

    fn is_call(&self) -> bool {
        self.member.as_ref().is_some_and(|member| member.group().is_call)
    }

    fn group_address(&self) -> usize {
        address(self.member.as_ref().map(Member::pointer))
    }
}

fn address(group: GroupPointer) -> usize {
    group.map_or(0, |group| group.addr().get())
}

#[derive(Default)]
struct Entries {
    all: VecDeque<Entry>,
    /// The waiting `Fifo` bodies of each group that has any, by its address.
    fifos: BTreeMap<usize, VecDeque<Body>>,
    /// Whether its newest end has changed since the oldest task was last stolen.
    is_in_use: bool,
}

impl Entries {
    fn remove(&mut self, index: usize) -> Option<Task> {
        let entry = match index {
            0 => self.all.pop_front(),
            _ if index + 1 == self.all.len() => self.all.pop_back(),
            _ => self.all.remove(index),
        }?;
        let group = entry.group_address();
        let body = entry.body.or_else(|| {
            let fifo = self.fifos.get_mut(&group)?;
            let body = fifo.pop_front();
            if fifo.is_empty() {
                self.fifos.remove(&group);
            }
            body
        });
        Some(Task {
            body: body.expect("each entry without a body has one waiting"),
            member: entry.member,
        })
    }

    fn steal(&mut self) -> Option<Stolen> {
        let is_in_use = std::mem::take(&mut self.is_in_use) && self.all.len() < KEPT_CAPACITY;
        Some(Stolen { task: self.remove(0)?, is_in_use })
    }

    /// The position of a task under `ancestor`: the oldest if that is near the front, or else the newest.
    fn find(&self, ancestor: Ancestor, is_thorough: bool) -> Option<usize> {
        let mut refused = Frame::ROOT;
        let mut is_under = |(_, entry): &(usize, &Entry)| {
            let frame = entry.frame();
            let is_new = std::mem::replace(&mut refused, frame) != frame;
            is_new && frame.descends_from(ancestor)
        };
        let mut entries = self.all.iter().enumerate();
        let oldest = entries.by_ref().take(QUICK_SEARCH).find(&mut is_under);
        let reach = if is_thorough { usize::MAX } else { QUICK_SEARCH };
        oldest.or_else(|| entries.rev().take(reach).find(is_under)).map(|(index, _)| index)
    }
}

#[derive(Default)]
struct Summary {
    flags: AtomicUsize,
    newest_frame: AtomicFrame,
}

#[derive(Default)]
pub(crate) struct Queue {
    entries: CachePadded<Mutex<Entries>>,
    summary: CachePadded<Summary>,
}

impl Queue {
    /// Changes the entries, and brings the summary up to date without writing what is the same.
    #[inline]
    fn edit<R>(&self, change: impl FnOnce(&mut Entries) -> R) -> R {
        self.edit_locked(self.entries.lock(), change)
    }

    #[inline]
    fn edit_locked<R>(
        &self,
        mut entries: MutexGuard<'_, Entries>,
        change: impl FnOnce(&mut Entries) -> R,
    ) -> R {
        let result = change(&mut entries);
        let flags = match entries.all.front() {
            Some(first) if first.is_call() => HAS_TASKS | STARTS_WITH_CALL,
            Some(_) => HAS_TASKS,
            None => {
                entries.all.shrink_to(KEPT_CAPACITY);
                0
            }
        };
        let frame = entries.all.back().map(Entry::frame);
        if let Some(frame) = frame.filter(|&frame| frame != self.summary.newest_frame.get()) {
            self.summary.newest_frame.set(frame);
        }
        if self.summary.flags.load(Relaxed) != flags {
            self.summary.flags.store(flags, Relaxed);
        }
        result
    }

    #[inline]
    pub(crate) fn has_tasks(&self) -> bool {
        self.summary.flags.load(Relaxed) != 0
    }

    #[inline]
    pub(crate) fn starts_with_call(&self) -> bool {
        self.summary.flags.load(Relaxed) & STARTS_WITH_CALL != 0
    }

    pub(crate) fn len(&self) -> usize {
        if self.has_tasks() { self.entries.lock().all.len() } else { 0 }
    }

    /// Whether the newest task seems to be under `ancestor`. It takes no lock.
    #[inline]
    pub(crate) fn ends_under(&self, ancestor: Ancestor) -> bool {
        self.has_tasks() && self.summary.newest_frame.get().descends_from(ancestor)
    }

    pub(crate) fn has_task_under(&self, ancestor: Ancestor, is_thorough: bool) -> bool {
        self.has_tasks() && self.entries.lock().find(ancestor, is_thorough).is_some()
    }

    pub(crate) fn push(&self, Task { body, member }: Task, order: Order, number: usize) {
        let mut entry = Entry { body: Some(body), member, number };
        self.edit(|entries| {
            if order == Order::Fifo {
                entries.fifos.entry(entry.group_address()).or_default().extend(entry.body.take());
            }
            entries.all.push_back(entry);
            entries.is_in_use = true;
        });
    }

    /// Takes the newest task, if `accepts` its number and its place in a group.
    #[inline]
    pub(crate) fn pop_newest(
        &self,
        accepts: impl FnOnce(usize, Option<&Member>) -> bool,
    ) -> Option<Task> {
        self.has_tasks().then_some(())?;
        self.edit(|entries| {
            entries.all.back().filter(|entry| accepts(entry.number, entry.member.as_ref()))?;
            entries.is_in_use = true;
            entries.remove(entries.all.len() - 1)
        })
    }

    pub(crate) fn pop_under(&self, ancestor: Ancestor, is_thorough: bool) -> Option<Task> {
        self.edit(|entries| entries.remove(entries.find(ancestor, is_thorough)?))
    }

    /// Takes the oldest task of exactly this group.
    pub(crate) fn pop_of(&self, group: GroupPointer) -> Option<Task> {
        self.has_tasks().then_some(())?;
        let is_of_group = |entry: &Entry| entry.group_address() == address(group);
        self.edit(|entries| entries.remove(entries.all.iter().position(is_of_group)?))
    }

    /// Like [`pop_newest`](Self::pop_newest), for the oldest task.
    pub(crate) fn pop_first(
        &self,
        accepts: impl FnOnce(usize, Option<&Member>) -> bool,
    ) -> Option<Task> {
        self.has_tasks().then_some(())?;
        self.edit(|entries| {
            entries.all.front().filter(|entry| accepts(entry.number, entry.member.as_ref()))?;
            entries.remove(0)
        })
    }

    /// Takes the oldest task. Thieves take one at a time, since a task may block until the next has run.
    pub(crate) fn pop_oldest(&self) -> Option<Stolen> {
        self.edit(Entries::steal)
    }

    /// The same, unless another thread has the lock.
    pub(crate) fn try_pop_oldest(&self) -> Result<Option<Stolen>, Contended> {
        Ok(self.edit_locked(self.entries.try_lock().ok_or(Contended)?, Entries::steal))
    }
}

pub(crate) struct Stolen {
    pub(crate) task: Task,
    /// Whether the queue is short and in use at its other end, where a thief gets in the way.
    pub(crate) is_in_use: bool,
}

pub(crate) struct Contended;
