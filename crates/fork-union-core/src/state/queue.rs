//! Queued tasks, in one lane for each scope, handed-over call or kind of detached work.
//!
//! A waiting thread has to know whose a task is before taking it, and must find its own scope's
//! tasks under a million others. Lock-free deques allow neither, so this is a short list of lanes
//! under a lock. Forks never come here.

use std::ops::{Deref, DerefMut};

use crossbeam_utils::CachePadded;

use super::frame::{FrameId, Lineage};
use super::task::{Pick, Task, TaskList};
use super::ticket::{Kind, Ticket};
use super::wanted::{FirstSeen, Miss, Wanted};
use crate::sys::sync::{Acquire, AtomicUsize, Mutex, MutexGuard, SeqCst};

/// A set of [`Kind`]s.
#[derive(Clone, Copy)]
pub(crate) struct Kinds(usize);

impl Kinds {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self(!0);
    pub(crate) const FOREGROUND: Self = Self(!(Kind::Background as usize));
    pub(crate) const BACKGROUND: Self = Self(Kind::Background as usize);
    pub(crate) const DETACHED: Self = Self(!Self::AWAITED.0);
    pub(crate) const AWAITED: Self = Self(Kind::Scoped as usize | Kind::Call as usize);

    #[inline]
    pub(crate) fn contains(self, kind: Kind) -> bool {
        self.0 & kind as usize != 0
    }

    #[inline]
    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// Which of its own tasks a thread runs first. Other threads always take the oldest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The latest, whose data is most likely still in the cache.
    Lifo,
    /// The oldest.
    Fifo,
}

/// What the tasks of one lane have in common. Its frame is what its kind says, and counts each of them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Label {
    pub(crate) frame: FrameId,
    pub(crate) kind: Kind,
    pub(crate) order: Order,
}

/// Never empty.
struct Lane {
    label: Label,
    tasks: TaskList,
    /// How many tasks at the front were already there at `first_seen`.
    suspects: usize,
    first_seen: FirstSeen,
}

impl Lane {
    fn is_wanted(&mut self, wanted: Wanted) -> bool {
        match wanted {
            Wanted::Anything => true,
            // SAFETY: the lock keeps the lane's tasks unfinished, and so their frame alive.
            Wanted::Below(ancestor) => unsafe { Lineage::new(self.label.frame) }.is_below(ancestor),
            Wanted::Stuck { calls: false } if self.label.kind == Kind::Call => false,
            Wanted::Stuck { .. } => {
                if self.suspects == 0 {
                    (self.suspects, self.first_seen) = (self.tasks.len(), FirstSeen::NEVER);
                }
                self.first_seen.was_long_ago()
            }
        }
    }
}

pub(crate) struct Lanes {
    /// Oldest first.
    lanes: Vec<Lane>,
    spare: TaskList,
    /// Whether a lane has come or gone since the summary was written.
    changed: bool,
}

/// With room for a first small scope, which then allocates as little as later ones.
impl Default for Lanes {
    fn default() -> Self {
        Self { lanes: Vec::with_capacity(1), spare: TaskList::with_some_room(), changed: false }
    }
}

#[derive(Default)]
pub(crate) struct Queue {
    /// The kinds that have a lane. Idle threads poll it, so it has a line to itself.
    summary: CachePadded<AtomicUsize>,
    lanes: Mutex<Lanes>,
}

/// A locked queue, whose summary is brought up to date on release.
pub(crate) struct Locked<'a> {
    summary: &'a AtomicUsize,
    lanes: MutexGuard<'a, Lanes>,
}

impl Queue {
    #[inline]
    pub(crate) fn has(&self, kinds: Kinds) -> bool {
        // Pairs with `Locked::drop`: who sees a task gone also sees that its taker holds a seat.
        self.summary.load(Acquire) & kinds.0 != 0
    }

    #[inline]
    pub(crate) fn lock(&self) -> Locked<'_> {
        Locked { summary: &self.summary, lanes: self.lanes.lock() }
    }

    /// For thieves, who have better things to do than to sleep on a lock.
    pub(crate) fn try_lock(&self) -> Result<Locked<'_>, Miss> {
        let lanes = self.lanes.try_lock().ok_or(Miss::Contended)?;
        Ok(Locked { summary: &self.summary, lanes })
    }
}

impl Drop for Locked<'_> {
    #[inline]
    fn drop(&mut self) {
        if std::mem::take(&mut self.lanes.changed) {
            let kinds = self.lanes.lanes.iter().fold(0, |all, lane| all | lane.label.kind as usize);
            // SeqCst, as the check for sleepers follows a new lane.
            self.summary.store(kinds, SeqCst);
        }
    }
}

impl Deref for Locked<'_> {
    type Target = Lanes;

    #[inline]
    fn deref(&self) -> &Lanes {
        &self.lanes
    }
}

impl DerefMut for Locked<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Lanes {
        &mut self.lanes
    }
}

/// Lanes are addressed by position, which holds until the next push or take.
impl Lanes {
    pub(crate) fn count(&self) -> usize {
        self.lanes.len()
    }

    #[inline]
    pub(crate) fn label(&self, lane: usize) -> Label {
        self.lanes[lane].label
    }

    #[inline]
    pub(crate) fn len(&self, lane: usize) -> usize {
        self.lanes[lane].tasks.len()
    }

    /// Adds a task, and tells whether it opened a lane.
    #[inline]
    pub(crate) fn push(&mut self, label: Label, task: Task) -> bool {
        let tasks = self.join(label);
        tasks.push(task);
        tasks.len() == 1
    }

    /// The list that new tasks with this label go to. The caller adds at least one.
    #[inline]
    fn join(&mut self, label: Label) -> &mut TaskList {
        // A task never joins a lane ahead of a waiting call, which a stream of them would starve.
        let mut open = self.lanes.iter().rev().take_while(|lane| lane.label.kind != Kind::Call);
        let from_end = open.position(|lane| lane.label == label).unwrap_or_else(|| {
            self.open(label);
            0
        });
        let lane = self.lanes.len() - 1 - from_end;
        &mut self.lanes[lane].tasks
    }

    fn open(&mut self, label: Label) {
        let tasks = std::mem::take(&mut self.spare);
        self.lanes.push(Lane { label, tasks, suspects: 0, first_seen: FirstSeen::NEVER });
        self.changed = true;
    }

    pub(crate) fn oldest(&mut self, kinds: Kinds, wanted: Wanted) -> Option<usize> {
        self.lanes
            .iter_mut()
            .position(|lane| kinds.contains(lane.label.kind) && lane.is_wanted(wanted))
    }

    #[inline]
    pub(crate) fn newest(&mut self, kinds: Kinds, wanted: Wanted) -> Option<usize> {
        self.lanes
            .iter_mut()
            .rposition(|lane| kinds.contains(lane.label.kind) && lane.is_wanted(wanted))
    }

    #[inline]
    pub(crate) fn take(&mut self, lane: usize, pick: Pick) -> Option<(Ticket, Task)> {
        let Lane { label, tasks, suspects, .. } = &mut self.lanes[lane];
        let (task, position) = tasks.take(pick)?;
        // SAFETY: the label's frame counts the task, which leaves the lane here.
        let ticket = unsafe { Ticket::new(label.frame, label.kind) };
        *suspects -= usize::from(position < *suspects);
        self.tidy(lane);
        Some((ticket, task))
    }

    /// Moves the oldest `count` tasks of a lane to another queue, where they keep their order.
    pub(crate) fn transfer(&mut self, lane: usize, count: usize, to: &mut Lanes, label: Label) {
        if count > 0 {
            let Lane { tasks, suspects, .. } = &mut self.lanes[lane];
            *suspects = suspects.saturating_sub(count);
            tasks.transfer(count, to.join(label));
            self.tidy(lane);
        }
    }

    /// Closes an empty lane, and gives back the memory of one that has mostly drained.
    #[inline]
    fn tidy(&mut self, lane: usize) {
        let tasks = &mut self.lanes[lane].tasks;
        tasks.trim();
        if tasks.len() == 0 {
            self.close(lane);
        }
    }

    fn close(&mut self, lane: usize) {
        self.spare = self.lanes.remove(lane).tasks;
        self.changed = true;
    }
}
