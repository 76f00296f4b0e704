//! A pool's background tasks, which can be paused, counted, cancelled and awaited one by one. The
//! backlog outlasts a change of the pool's threads.
//!
//! Everything is under one lock. `available` repeats what may start, so that a thread with nothing
//! to take need not touch that. It is `Relaxed`: whoever acts on it takes the lock.

use std::collections::VecDeque;
use std::sync::Arc;

use crossbeam_utils::CachePadded;

use super::queue::KEPT_CAPACITY;
use crate::sys::park::Parker;
use crate::sys::sync::{AtomicBool, AtomicUsize, Mutex, Relaxed};

/// A background task. Queues may still name it after it has been claimed.
pub(crate) trait Background: Send + Sync {
    /// Set by whoever starts or cancels it, under the backlog's lock.
    fn is_claimed(&self) -> &AtomicBool;

    /// Runs the body. Only a task that nobody waits for lets a panic out.
    fn run(&self);
}

pub(crate) type Entry = Arc<dyn Background>;

/// The address that a task's frame is known by.
pub(crate) fn id_of(task: &dyn Background) -> usize {
    std::ptr::from_ref(task.is_claimed()).addr()
}

/// Which tasks a thread will take.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Take {
    Any = 1,
    /// Only those that a thread of some pool is blocked on.
    Demanded = 2,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub(crate) queued: usize,
    pub(crate) running: usize,
    pub(crate) is_paused: bool,
}

impl Counts {
    /// Whether no task is running, or will start while the pause stays as it is.
    pub(crate) fn is_settled(self) -> bool {
        self.running == 0 && (self.is_paused || self.queued == 0)
    }
}

#[derive(Default)]
struct State {
    queue: VecDeque<Entry>,
    demanded: VecDeque<Entry>,
    /// Demanded by a running task of this pool, which a pause must let finish.
    needed: VecDeque<Entry>,
    /// How many threads of some pool are blocked until every task has run.
    drainers: usize,
    counts: Counts,
    watchers: Vec<&'static Parker>,
}

fn is_claimed(task: &Entry) -> bool {
    task.is_claimed().load(Relaxed)
}

impl State {
    fn claim(&mut self, task: &dyn Background) -> bool {
        let is_first = !task.is_claimed().load(Relaxed);
        task.is_claimed().store(true, Relaxed);
        self.counts.queued -= usize::from(is_first);
        is_first
    }

    fn source(&mut self, take: Take) -> Option<&mut VecDeque<Entry>> {
        let (is_running, takes_any) =
            (!self.counts.is_paused, take == Take::Any || self.drainers > 0);
        let sources = [
            (&mut self.needed, true),
            (&mut self.demanded, is_running),
            (&mut self.queue, is_running && takes_any),
        ];
        sources
            .into_iter()
            .find(|(queue, is_open)| *is_open && !queue.is_empty())
            .map(|source| source.0)
    }

    fn wake_watchers(&mut self) {
        self.watchers.drain(..).for_each(Parker::unpark);
    }

    /// Moves claimed tasks to `spent`, so that each queue starts with a live one and is mostly live.
    fn sweep(&mut self, spent: &mut Vec<Entry>) {
        for queue in [&mut self.queue, &mut self.demanded, &mut self.needed] {
            while queue.front().is_some_and(is_claimed) {
                spent.extend(queue.pop_front());
            }
            if queue.len() > 2 * self.counts.queued + 32 {
                let (claimed, live) =
                    std::mem::take(queue).into_iter().partition::<Vec<_>, _>(is_claimed);
                *queue = live.into();
                spent.extend(claimed);
            }
            if queue.is_empty() {
                queue.shrink_to(KEPT_CAPACITY);
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Backlog {
    state: CachePadded<Mutex<State>>,
    available: CachePadded<AtomicUsize>,
}

impl Backlog {
    fn edit<R>(&self, change: impl FnOnce(&mut State) -> R) -> R {
        // Dropped after the lock, since the last reference to a task holds its result.
        let mut spent = Vec::new();
        let mut state = self.state.lock();
        let result = change(&mut state);
        state.sweep(&mut spent);
        let mut bit = |take| state.source(take).map_or(0, |_| take as usize);
        let available = bit(Take::Any) | bit(Take::Demanded);
        if self.available.load(Relaxed) != available {
            self.available.store(available, Relaxed);
        }
        if state.counts.is_settled() {
            state.wake_watchers();
        }
        drop(state);
        for task in spent {
            crate::sys::unwind::catch(|| drop(task)).unwrap_or_else(crate::sys::unwind::discard);
        }
        result
    }

    #[inline]
    pub(crate) fn has(&self, take: Take) -> bool {
        self.available.load(Relaxed) & take as usize != 0
    }

    pub(crate) fn counts(&self) -> Counts {
        self.state.lock().counts
    }

    pub(crate) fn push(&self, task: Entry) {
        self.edit(|state| {
            state.counts.queued += 1;
            state.queue.push_back(task);
        });
    }

    /// Claims the next task, which then counts as running until [`finish`](Self::finish).
    pub(crate) fn start_next(&self, take: Take) -> Option<Entry> {
        self.edit(|state| {
            let task = state.source(take)?.pop_front()?;
            state.claim(&*task);
            state.counts.running += 1;
            Some(task)
        })
    }

    /// Like [`start_next`](Self::start_next) for this very task, unless it has been claimed.
    pub(crate) fn start(&self, task: &dyn Background, ignores_pause: bool) -> bool {
        self.edit(|state| {
            let starts = (ignores_pause || !state.counts.is_paused) && state.claim(task);
            state.counts.running += usize::from(starts);
            starts
        })
    }

    pub(crate) fn finish(&self) {
        self.edit(|state| state.counts.running -= 1);
    }

    /// Claims `task` so that it never starts, unless it has.
    pub(crate) fn cancel(&self, task: &dyn Background) -> bool {
        self.edit(|state| state.claim(task))
    }

    /// Lets `task` pass the others, and be taken by threads that are waiting.
    pub(crate) fn demand(&self, task: Entry, ignores_pause: bool) {
        self.edit(|state| {
            if ignores_pause { &mut state.needed } else { &mut state.demanded }.push_back(task)
        });
    }

    /// Starts or ends a demand for all tasks.
    pub(crate) fn demand_all(&self, starts: bool) {
        self.edit(|state| if starts { state.drainers += 1 } else { state.drainers -= 1 });
    }

    pub(crate) fn set_paused(&self, is_paused: bool) {
        self.edit(|state| state.counts.is_paused = is_paused);
    }

    /// Unparks `parker` at the next change that leaves the backlog [settled](Counts::is_settled).
    pub(crate) fn watch(&self, parker: &'static Parker) {
        let watchers = &mut self.state.lock().watchers;
        if !watchers.iter().any(|&known| std::ptr::eq(known, parker)) {
            watchers.push(parker);
        }
    }

    /// Wakes the watchers, for when something else that they need has happened. If they also
    /// `need_settled`, and the backlog is not, a later change does that.
    pub(crate) fn remind_watchers(&self, need_settled: bool) {
        let mut state = self.state.lock();
        if !need_settled || state.counts.is_settled() {
            state.wake_watchers();
        }
    }
}
