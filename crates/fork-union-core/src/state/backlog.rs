//! A pool's background tasks, which can be paused, counted, cancelled and awaited one by one. The
//! backlog outlasts a change of the pool's threads.
//!
//! New tasks wait in an inbox with a lock of its own, so that a thread that adds many seldom meets
//! those that run them. Everything else is under one lock, which is taken first. `flags` repeats what
//! may start, so that a thread with nothing to take need not touch either. It is `Relaxed`: whoever
//! acts on it takes the lock.

use std::collections::VecDeque;
use std::sync::Arc;

use crossbeam_utils::CachePadded;

use super::queue::KEPT_CAPACITY;
use crate::sys::park::Parker;
use crate::sys::sync::{AtomicBool, AtomicUsize, Mutex, Relaxed};

/// A background task. Queues may still name it after it has been claimed, and let go of it in the
/// middle of a search for work. So by then it must own nothing whose destructor is the program's.
pub(crate) trait Background: Send + Sync {
    /// Set by whoever starts or cancels it, under the backlog's lock.
    fn is_claimed(&self) -> &AtomicBool;

    /// Runs the body. Only a task that has no handle lets a panic out.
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

    fn admit(&mut self, inbox: &mut VecDeque<Entry>) {
        self.counts.queued += inbox.len();
        if self.queue.is_empty() {
            std::mem::swap(&mut self.queue, inbox);
        } else {
            self.queue.append(inbox);
        }
        inbox.shrink_to(KEPT_CAPACITY);
    }

    fn flags(&mut self) -> usize {
        let mut ready = |take| self.source(take).map_or(0, |_| take as usize);
        ready(Take::Any)
            | ready(Take::Demanded)
            | if self.counts.is_paused { IS_PAUSED } else { 0 }
            | if self.drainers > 0 { IS_DRAINING } else { 0 }
    }

    /// Removes claimed tasks, so that each queue starts with a live one and is mostly live.
    fn sweep(&mut self) {
        for queue in [&mut self.queue, &mut self.demanded, &mut self.needed] {
            while queue.front().is_some_and(is_claimed) {
                queue.pop_front();
            }
            if queue.len() > 2 * self.counts.queued + 32 {
                queue.retain(|task| !is_claimed(task));
            }
            if queue.is_empty() {
                queue.shrink_to(KEPT_CAPACITY);
            }
        }
    }
}

// The bits of `flags`, above each `Take` for which a task is ready outside the inbox.
/// This changes under the inbox's lock, and the others under the state's.
const HAS_ARRIVALS: usize = 4;
const IS_PAUSED: usize = 8;
const IS_DRAINING: usize = 16;

#[derive(Default)]
pub(crate) struct Backlog {
    inbox: CachePadded<Mutex<VecDeque<Entry>>>,
    state: CachePadded<Mutex<State>>,
    flags: CachePadded<AtomicUsize>,
}

impl Backlog {
    fn edit<R>(&self, change: impl FnOnce(&mut State) -> R) -> R {
        self.edit_with_inbox_if(|_| true, change)
    }

    fn edit_with_inbox_if<R>(
        &self,
        needs_inbox: impl FnOnce(&State) -> bool,
        change: impl FnOnce(&mut State) -> R,
    ) -> R {
        let mut state = self.state.lock();
        let old = self.flags.load(Relaxed);
        // It stays locked until the flags show where its tasks have gone.
        let mut inbox = (old & HAS_ARRIVALS != 0 && needs_inbox(&state)).then(|| self.inbox.lock());
        if let Some(inbox) = &mut inbox {
            state.admit(inbox);
        }
        let result = change(&mut state);
        state.sweep();
        let kept = if inbox.is_some() { 0 } else { old & HAS_ARRIVALS };
        let changed = old ^ (state.flags() | kept);
        if changed != 0 {
            self.flags.fetch_xor(changed, Relaxed);
        }
        drop(inbox);
        if state.counts.is_settled() {
            state.wake_watchers();
        }
        result
    }

    #[inline]
    pub(crate) fn has(&self, take: Take) -> bool {
        let flags = self.flags.load(Relaxed);
        let takes_any = take == Take::Any || flags & IS_DRAINING != 0;
        flags & take as usize != 0
            || (takes_any && flags & (HAS_ARRIVALS | IS_PAUSED) == HAS_ARRIVALS)
    }

    pub(crate) fn counts(&self) -> Counts {
        let state = self.state.lock();
        Counts { queued: state.counts.queued + self.inbox.lock().len(), ..state.counts }
    }

    pub(crate) fn push(&self, task: Entry) {
        let mut inbox = self.inbox.lock();
        if inbox.is_empty() {
            self.flags.fetch_or(HAS_ARRIVALS, Relaxed);
        }
        inbox.push_back(task);
    }

    /// Claims the next task, which then counts as running until [`finish`](Self::finish).
    pub(crate) fn start_next(&self, take: Take) -> Option<Entry> {
        self.edit_with_inbox_if(
            |state| state.queue.is_empty(),
            |state| {
                let task = state.source(take)?.pop_front()?;
                state.claim(&*task);
                state.counts.running += 1;
                Some(task)
            },
        )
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
        self.edit_with_inbox_if(|_| false, |state| state.counts.running -= 1);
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
