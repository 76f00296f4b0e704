//! Queued tasks, in one lane for each scope, handed-over call or kind of detached work.
//!
//! A waiting thread has to know whose a task is before taking it, and must find its own scope's
//! tasks under a million others. Lock-free deques allow neither, so this is a short list of lanes
//! under a lock. Forks never come here.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};

use crossbeam_utils::CachePadded;

use super::frame::{FrameId, Lineage};
use super::task::Task;
use super::ticket::{Kind, Ticket};
use super::wanted::{FirstSeen, Miss, Wanted};
use crate::sys::sync::{Acquire, AtomicUsize, Mutex, MutexGuard, SeqCst};

/// The most tasks that an empty or nearly empty lane keeps room for.
const KEPT_CAPACITY: usize = 1024;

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
    tasks: VecDeque<Task>,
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

#[derive(Default)]
pub(crate) struct Lanes {
    /// Oldest first.
    lanes: Vec<Lane>,
    spare: VecDeque<Task>,
    /// Whether a lane has come or gone since the summary was written.
    changed: bool,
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
        // A task never joins a lane ahead of a waiting call, which a stream of them would starve.
        let open = self.lanes.iter_mut().rev().take_while(|lane| lane.label.kind != Kind::Call);
        match { open }.find(|lane| lane.label == label) {
            Some(lane) => {
                lane.tasks.push_back(task);
                false
            }
            None => {
                self.open(label, task);
                true
            }
        }
    }

    fn open(&mut self, label: Label, task: Task) {
        let mut tasks = std::mem::take(&mut self.spare);
        tasks.push_back(task);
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

    /// The lane and position of the task called `name`. Tasks that someone waits for are mostly the
    /// first or last of their lane, so it looks from both ends.
    pub(crate) fn locate(&self, name: FrameId) -> Option<(usize, usize)> {
        let background = |(_, lane): &(usize, &Lane)| lane.label.kind == Kind::Background;
        self.lanes.iter().enumerate().filter(background).find_map(|(index, lane)| {
            let len = lane.tasks.len();
            let mut positions = (0..len.div_ceil(2)).flat_map(|step| [len - 1 - step, step]);
            Some((index, positions.find(|&position| lane.tasks[position].name() == name)?))
        })
    }

    #[inline]
    pub(crate) fn take(&mut self, lane: usize, position: usize) -> (Ticket, Task) {
        let Lane { label, tasks, suspects, .. } = &mut self.lanes[lane];
        // SAFETY: the label's frame counts the task, which leaves the lane here.
        let ticket = unsafe { Ticket::new(label.frame, label.kind) };
        *suspects -= usize::from(position < *suspects);
        let task = if position == 0 { tasks.pop_front() } else { tasks.remove(position) };
        self.tidy(lane);
        (ticket, task.expect("the position is inside the lane"))
    }

    /// Moves the oldest `count` tasks of a lane to another queue, where they keep their order.
    pub(crate) fn transfer(&mut self, lane: usize, count: usize, to: &mut Lanes, label: Label) {
        let Lane { tasks, suspects, .. } = &mut self.lanes[lane];
        *suspects = suspects.saturating_sub(count);
        tasks.drain(..count).for_each(|task| _ = to.push(label, task));
        self.tidy(lane);
    }

    /// Closes an empty lane, and gives back the memory of one that has mostly drained.
    #[inline]
    fn tidy(&mut self, lane: usize) {
        let tasks = &mut self.lanes[lane].tasks;
        if tasks.capacity() > KEPT_CAPACITY && tasks.len() < tasks.capacity() / 8 {
            tasks.shrink_to(KEPT_CAPACITY.max(tasks.len() * 2));
        }
        if tasks.is_empty() {
            self.spare = self.lanes.remove(lane).tasks;
            self.changed = true;
        }
    }
}
