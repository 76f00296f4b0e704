//! Tasks that no caller waits for, and closing the pool once they are done.
//!
//! A *spawned* task goes to a seat's queue or the injector. A *background* task goes to the backlog,
//! where it can be paused, counted and waited for.
//!
//! # Memory orderings
//! A task releases its effects as it takes `unfinished` down. Whoever changes what a sleeper or a
//! watcher depends on issues a fence before it checks for one.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_utils::CachePadded;

use super::execute::{self, Work};
use super::occupant::Occupant;
use super::spin::PATIENCE_NANOS;
use super::wait::Wait;
use super::{Order, Scheduler, Shared};
use crate::state::backlog::{self, Backlog, Counts, Entry, Take};
use crate::state::frame::{Ancestor, Child, Frame, Traits};
use crate::state::latch::{Event, Finished};
use crate::state::local;
use crate::state::task::{Body, Task};
use crate::sys::clock::Deadline;
use crate::sys::memory::WeakPlaced;
use crate::sys::park::Parker;
use crate::sys::sync::{
    AcqRel, Acquire, AtomicBool, AtomicUsize, Mutex, Relaxed, Release, SeqCst, fence, per_thread,
};
use crate::sys::unwind;

/// How much stack a chain of tasks that wait for each other may take on one thread. A stand-in runs
/// the next.
const CHAIN_BYTES: usize = 64 << 10;

per_thread! {
    /// Where on its stack this thread began to run a task that it was waiting for, or 0.
    static CHAIN_START: Cell<usize> = Cell::new(0);
}

/// A backlog, and the scheduler that serves it now.
#[derive(Default)]
pub(crate) struct SharedBacklog {
    pub(crate) tasks: Backlog,
    server: Mutex<Option<WeakPlaced<Scheduler>>>,
}

pub(super) struct Detached {
    /// Spawned tasks that have not ended, and background tasks that are running here.
    unfinished: CachePadded<AtomicUsize>,
    backlog: Arc<SharedBacklog>,
    serves_backlog: AtomicBool,
    /// Whether anyone has ever waited for all tasks.
    is_watched: AtomicBool,
    is_closing: AtomicBool,
}

impl Detached {
    pub(super) fn new(inherited: Option<Arc<SharedBacklog>>) -> Self {
        Self {
            unfinished: CachePadded::default(),
            serves_backlog: AtomicBool::new(inherited.is_none()),
            backlog: inherited.unwrap_or_default(),
            is_watched: AtomicBool::new(false),
            is_closing: AtomicBool::new(false),
        }
    }
}

impl Scheduler {
    /// Queues `task` and returns at once. From outside the pool, it starts before later calls
    /// do. A panic goes to the panic hook.
    #[inline]
    pub fn spawn(&self, order: Order, task: impl FnOnce() + Send + 'static) {
        self.count_detached(1);
        // SAFETY: it borrows nothing.
        let body = unsafe { Body::new(move |_| task()) };
        self.enqueue(Task { body, member: None }, Frame::ROOT, order);
    }

    /// Queues a task of `frame` at this thread's seat, or else in the injector.
    pub(super) fn enqueue(&self, task: Task, frame: Frame, order: Order) {
        let order = if self.settings.breadth_first { Order::Fifo } else { order };
        self.with_occupant(|occupant| match occupant {
            Some(occupant) => occupant.seat.queue.push(task, order, occupant.count_spawn()),
            None => self.injector.push(task, Order::Lifo, 0),
        });
        self.announce_task(frame);
    }

    /// Relaxed: publishing the tasks orders this before their end.
    #[inline]
    pub(super) fn count_detached(&self, tasks: usize) {
        self.detached.unfinished.fetch_add(tasks, Relaxed);
    }

    #[inline]
    pub(super) fn finish_detached(&self) {
        if self.detached.unfinished.fetch_sub(1, AcqRel) == 1 {
            fence(SeqCst);
            if self.detached.is_watched.load(Relaxed) {
                self.backlog().tasks.remind_watchers(self.serves_backlog());
            }
            self.release_threads_if_finished();
        }
    }

    pub(crate) fn backlog(&self) -> &Arc<SharedBacklog> {
        &self.detached.backlog
    }

    /// What the frames of this pool's detached tasks are marked with.
    pub(super) fn task_pool(&self) -> usize {
        self.backlog().address()
    }

    /// Relaxed: changes are followed by a fence and a look for work.
    #[inline]
    fn serves_backlog(&self) -> bool {
        self.detached.serves_backlog.load(Relaxed)
    }

    #[inline]
    pub(super) fn has_background(&self, take: Take) -> bool {
        self.backlog().tasks.has(take) && self.serves_backlog()
    }

    pub(crate) fn push_background(&self, task: Entry) {
        self.backlog().tasks.push(task);
        self.announce_task(Frame::ROOT);
        if !self.serves_backlog() {
            self.backlog().announce();
        }
    }

    pub(super) fn start_background(&self, take: Take) -> Option<Work> {
        self.count_detached(1);
        let task = self.backlog().tasks.start_next(take);
        if task.is_none() {
            self.finish_detached();
        }
        task.map(Work::Background)
    }

    pub(super) fn claim_new_backlog(&self) {
        if self.serves_backlog() {
            *self.backlog().server.lock() = Some(self.share().0.downgrade());
        }
    }

    /// Leaves the backlog, which `heir` was built with, to that.
    pub(crate) fn pass_backlog_to(&self, heir: &Self) {
        heir.detached.serves_backlog.store(true, Relaxed);
        heir.claim_new_backlog();
        self.detached.serves_backlog.store(false, Relaxed);
        self.backlog().announce();
    }

    pub(crate) fn set_paused(&self, is_paused: bool) {
        self.backlog().tasks.set_paused(is_paused);
        if self.backlog().tasks.has(Take::Any) {
            self.backlog().announce();
        }
    }

    /// Lets the threads exit once every detached task has run.
    pub(crate) fn close(&self) {
        if self.serves_backlog() {
            self.set_paused(false);
        }
        self.detached.is_closing.store(true, Release);
        fence(SeqCst);
        self.release_threads_if_finished();
    }

    /// Whether the pool's threads should exit.
    #[inline]
    pub(super) fn is_finished(&self) -> bool {
        // Acquire pairs with `close`.
        self.detached.is_closing.load(Acquire) && self.is_settled()
    }

    fn release_threads_if_finished(&self) {
        if self.is_finished() {
            self.seats.iter().for_each(|seat| seat.sleepers.own_thread.unpark());
        }
    }

    /// Whether no detached task is running, or will start while the pause stays as it is.
    fn is_settled(&self) -> bool {
        // Each kind of task can start the other, so one count is read on both sides of the other.
        let none_unfinished = || self.detached.unfinished.load(Acquire) == 0;
        let counts = || {
            if self.serves_backlog() { self.backlog().tasks.counts() } else { Counts::default() }
        };
        none_unfinished() && counts().is_settled() && none_unfinished()
    }

    /// Whether one of this pool's detached tasks is waiting for the calling code to return.
    pub(crate) fn is_inside_task(&self) -> bool {
        local::frame().is_in_task_of(self.task_pool())
    }

    /// Waits until the detached tasks are [settled](Self::is_settled), and tells whether they are.
    pub(crate) fn wait_for_tasks(&self, deadline: Deadline) -> bool {
        struct Settled<'a>(&'a Scheduler);
        impl Event for Settled<'_> {
            fn has_happened(&self) -> bool {
                self.0.is_settled()
            }

            fn subscribe(&self, parker: &'static Parker) {
                self.0.detached.is_watched.store(true, Relaxed);
                self.0.backlog().tasks.watch(parker);
                fence(SeqCst);
            }
        }
        let _frame = local::enter(local::frame().child());
        let mut wait = Wait::new(Ancestor::NONE, &self.settings.spin);
        wait.deadline = &deadline;
        // A thread of some pool may be the only one that can run them.
        let demands = Self::is_seated() || local::frame().traits().has(Traits::IN_TASK);
        if demands {
            self.backlog().tasks.demand_all(true);
            self.backlog().announce();
            wait.idle = if self.thread_index().is_some() { PATIENCE_NANOS } else { 0 };
        }
        let event = Settled(self);
        let is_settled = unwind::forbid(|| wait.until(&event));
        if demands {
            self.backlog().tasks.demand_all(false);
        }
        is_settled
    }
}

impl SharedBacklog {
    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn server(&self) -> Option<Shared> {
        self.server.lock().as_ref()?.upgrade().map(Shared)
    }

    /// Wakes whoever should know of a task that has just become available.
    fn announce(&self) {
        self.server().inspect(|server| server.announce_task(Frame::ROOT));
    }

    /// Keeps `task` from starting, unless it has.
    pub(crate) fn cancel(&self, task: &Entry) -> bool {
        let is_cancelled = self.tasks.cancel(&**task);
        fence(SeqCst);
        self.server().inspect(|server| server.release_threads_if_finished());
        is_cancelled
    }

    /// Waits for `event`, the end of `task`, and tells whether it has come. A thread with a seat in
    /// the task's pool runs it if nobody has started it. A thread of another pool demands it.
    pub(crate) fn wait_for(
        &self,
        task: &Entry,
        event: &dyn Event,
        spin: Duration,
        deadline: Deadline,
    ) -> bool {
        let (frame, id) = (local::frame(), backlog::id_of(&**task));
        let _frame = local::enter(frame.child());
        let mut wait = Wait::new(Frame::ROOT.child_ancestor(id), &spin);
        wait.deadline = &deadline;
        if task.is_claimed().load(Relaxed) {
            assert!(
                deadline.time_left().is_some() || !frame.is_in_task(id),
                "this wait would deadlock: the task is itself waiting for the calling code to return"
            );
        } else if Scheduler::is_seated() || frame.traits().has(Traits::IN_TASK) {
            // A pause lets running tasks finish, so it cannot hold back what they need.
            let ignores_pause =
                || self.tasks.counts().is_paused && frame.is_in_task_of(self.address());
            match self.run_here(task, &ignores_pause) {
                Some(true) => return true,
                Some(false) => wait.idle = PATIENCE_NANOS,
                None => {}
            }
            if !task.is_claimed().load(Relaxed) {
                self.tasks.demand(Arc::clone(task), frame.is_in_task_of(self.address()));
                self.announce();
            }
        }
        unwind::forbid(|| wait.until(event))
    }

    /// Runs `task` on this thread's seat in its pool, and tells whether it has. `None` if there is no such seat.
    fn run_here(&self, task: &Entry, ignores_pause: &dyn Fn() -> bool) -> Option<bool> {
        Occupant::with_held(|held| {
            let mut seats = held.unlent().filter(|occupant| occupant.is_usable());
            let occupant =
                seats.find(|occupant| occupant.scheduler.task_pool() == self.address())?;
            let here = std::ptr::from_ref(&held).addr();
            let outer_start = CHAIN_START.with(Cell::get);
            let start = if outer_start == 0 { here } else { outer_start };
            let has_room =
                start.abs_diff(here) < CHAIN_BYTES || local::frame().traits().has(Traits::ISOLATED);
            if !has_room {
                return Some(false);
            }
            (self.tasks.start(&**task, false)
                || (ignores_pause() && self.tasks.start(&**task, true)))
            .then_some(())?;
            occupant.scheduler.count_detached(1);
            CHAIN_START.with(|chain| chain.set(start));
            let _current = occupant.make_current();
            drop(occupant.run_background(task, local::frame()));
            CHAIN_START.with(|chain| chain.set(outer_start));
            Some(true)
        })
    }
}

impl Occupant<'_> {
    /// Runs a background task that has been started and counted, in a frame under `parent`.
    #[inline(never)]
    pub(super) fn run_background(&self, task: &Entry, parent: Frame) -> Finished {
        let scheduler = self.scheduler;
        let traits = parent.traits().with(Traits::IN_TASK).without(Traits::CROWDED);
        let id = backlog::id_of(&**task);
        let frame = execute::enter(Child { parent, id, traits, task_pool: scheduler.task_pool() });
        self.forget_announcements();
        unwind::catch(|| task.run()).unwrap_or_else(|payload| scheduler.report_panic(payload));
        drop(frame);
        scheduler.backlog().tasks.finish();
        scheduler.finish(None)
    }
}
