//! Tasks that no caller waits for: queueing, counting and pausing them, and closing the pool once
//! they are done.
//!
//! # Memory orderings
//! The counts only grow, and a task passes through them in order: submitted, started, finished. So a
//! reader that takes a later count first, with `Acquire`, never sees more of it than of an earlier
//! one, and equal counts mean that at some moment nothing lay between them. Whoever changes a count
//! or a flag that a sleeper depends on issues a `SeqCst` fence before it checks for sleepers.

use std::ptr;
use std::time::Instant;

use crossbeam_utils::CachePadded;

use super::execute::Then;
use super::find::Work;
use super::seat::Seat;
use super::{Order, Scheduler, Wait};
use crate::state::desk::{Count, Tally};
use crate::state::frame::{FrameId, Lineage, Root};
use crate::state::job::Origin;
use crate::state::queue::{Kinds, Label};
use crate::state::task::{Body, Pick, Task};
use crate::state::ticket::Kind;
use crate::state::wanted::Wanted;
use crate::sys::sync::{
    AcqRel, Acquire, AtomicBool, AtomicU64, Relaxed, Release, SeqCst, fence, write_then_read,
};
use crate::sys::unwind::{self, Payload};

#[derive(Default)]
pub(super) struct Ledger {
    /// What every detached task descends from.
    root: Root,
    submitted: CachePadded<AtomicU64>,
    paused: AtomicBool,
    closing: AtomicBool,
}

impl Ledger {
    fn frame(&self) -> FrameId {
        self.root.lineage().id()
    }
}

impl Scheduler {
    /// Queues `task` and returns at once. From outside the pool, it starts before later calls
    /// do. A panic goes to the panic hook.
    #[inline]
    pub fn spawn(&self, order: Order, task: impl FnOnce() + Send + 'static) {
        self.detach(Kind::Spawned, order, move |_| task());
    }

    #[inline]
    pub(crate) fn detach(&self, kind: Kind, order: Order, body: impl Body + 'static) {
        self.enqueue(self.count_detached(1), kind, order, Task::new(body));
    }

    #[inline]
    pub(super) fn count_detached(&self, tasks: usize) -> Lineage<'_> {
        // Relaxed: the queue's lock orders this before the task's start.
        self.detached.submitted.fetch_add(tasks as u64, Relaxed);
        self.detached.root.lineage()
    }

    /// Queues a task at this thread's seat, or else in the shared queue. It is already counted in
    /// the lineage's frame.
    pub(super) fn enqueue(&self, lineage: Lineage<'_>, kind: Kind, order: Order, task: Task) {
        let label = Label { frame: lineage.id(), kind, order };
        let fifo = Label { order: Order::Fifo, ..label };
        let opened_lane = self.with_seat(|seat| match seat {
            Some(seat) if self.settings.breadth_first => seat.desk.queue.lock().push(fifo, task),
            Some(seat) => seat.desk.queue.lock().push(label, task),
            None => self.shared.lock().push(fifo, task),
        });
        // An open lane has been announced, and each thief announces what it leaves there.
        if opened_lane && self.runnable().contains(label.kind) {
            write_then_read();
            self.announce(lineage, Origin::NONE);
        }
    }

    #[cold]
    pub(super) fn report_detached(&self, payload: Payload) {
        match &self.settings.on_panic {
            Some(hook) => unwind::catch(|| hook(payload)).unwrap_or_else(unwind::discard),
            None => unwind::discard(payload),
        }
    }

    fn total(&self, count: impl Fn(&Tally) -> &Count) -> u64 {
        self.desks.iter().map(|desk| count(&desk.tally).get()).sum()
    }

    pub(crate) fn tasks_queued(&self) -> usize {
        let started = self.total(|tally| &tally.detached_started);
        self.detached.submitted.load(Acquire).saturating_sub(started) as usize
    }

    pub(crate) fn tasks_running(&self) -> usize {
        let finished = self.total(|tally| &tally.detached_finished);
        (self.total(|tally| &tally.detached_started) - finished) as usize
    }

    pub(crate) fn tasks_total(&self) -> usize {
        let finished = self.total(|tally| &tally.detached_finished);
        (self.detached.submitted.load(Acquire) - finished) as usize
    }

    /// Whether no detached task is running, or will start while the pause stays as it is.
    fn is_settled(&self) -> bool {
        if !self.is_paused() {
            return self.tasks_total() == 0;
        }
        // A thread that holds a lock may have missed the pause, and be about to count a start.
        self.queues().for_each(|queue| drop(queue.lock()));
        self.tasks_running() == 0
    }

    /// Whether the pool's threads should exit.
    #[inline]
    pub(super) fn is_finished(&self) -> bool {
        self.detached.closing.load(Acquire) && self.tasks_total() == 0 // Pairs with `close`.
    }

    /// Wakes those who wait for the detached tasks, if they can go on.
    pub(super) fn detached_changed(&self) {
        fence(SeqCst);
        if (self.waiting.any() || self.guests.any()) && self.is_settled() {
            self.finished(self.detached.frame());
        }
        if self.has_threads() && self.is_finished() {
            self.idle.iter().for_each(|seat| _ = self.wake_thread(seat));
        }
    }

    /// Whether one of this pool's detached tasks is waiting for the calling code to return.
    pub(crate) fn is_inside_task(&self) -> bool {
        let is_busy = |seat: &Seat<'_>| {
            seat.desk.tally.detached_started.get() != seat.desk.tally.detached_finished.get()
        };
        let descends = Lineage::with_current(|lineage| lineage.is_below(self.detached.frame()));
        descends || Seat::with_held(|held| held.of(self).is_some_and(is_busy))
    }

    /// Whether the calling thread holds a seat in any pool.
    pub(crate) fn is_seated() -> bool {
        Seat::with_held(|held| held.any())
    }

    pub(crate) fn wait_for_tasks(&self, deadline: Option<Instant>) -> bool {
        Wait { deadline, ..Wait::in_pool(self, self.detached.frame()) }
            .until(&|_| self.is_settled())
    }

    /// Runs the background task called `name` now, if it is queued in a pool where this thread holds
    /// a seat.
    pub(crate) fn run_named(name: FrameId) {
        let take = |seat: &Seat<'_>| {
            let scheduler = seat.scheduler;
            let own = &seat.desk.queue;
            let others = scheduler.queues().filter(|&queue| !ptr::eq(queue, own));
            let queues = [own].into_iter().chain(others);
            queues.filter(|queue| queue.has(Kinds::BACKGROUND)).find_map(|queue| {
                let mut lanes = queue.lock();
                if scheduler.is_paused() {
                    return None;
                }
                (0..lanes.count()).find_map(|lane| {
                    if lanes.label(lane).kind != Kind::Background {
                        return None;
                    }
                    let (ticket, task) = seat.start(&mut lanes, lane, Pick::Named(name))?;
                    Some(Work::Task(ticket, task))
                })
            })
        };
        Seat::with_held(|held| {
            if let Some((seat, work)) = held.iter().find_map(|seat| Some((seat, take(seat)?))) {
                seat.perform(work, Then::Return);
            }
        });
    }

    /// A decision to start a task reads it under the queue's lock, and sleepers after a fence.
    #[inline]
    pub(crate) fn is_paused(&self) -> bool {
        self.detached.paused.load(Acquire) // Pairs with `set_paused`: held tasks see what came before.
    }

    /// The kinds of task that may start now.
    #[inline]
    pub(super) fn runnable(&self) -> Kinds {
        if self.is_paused() { Kinds::AWAITED } else { Kinds::ALL }
    }

    pub(crate) fn set_paused(&self, paused: bool) {
        self.detached.paused.store(paused, Release);
        // From here on, whoever takes a queue's lock sees the change.
        self.queues().for_each(|queue| drop(queue.lock()));
        self.detached_changed();
        if !paused && self.has_work() {
            self.announce(self.detached.root.lineage(), Origin::NONE);
        }
    }

    /// Lets the threads exit once every detached task has run.
    pub(crate) fn close(&self) {
        self.detached.closing.store(true, SeqCst);
        self.set_paused(false);
    }

    /// Moves the queued detached tasks, and the pause, to `heir`.
    pub(crate) fn bequeath(&self, heir: &Self) {
        heir.set_paused(true);
        for queue in self.queues() {
            let mut lanes = queue.lock();
            while let Some(lane) = lanes.oldest(Kinds::DETACHED, Wanted::Anything) {
                let count = lanes.len(lane);
                let label = Label { frame: heir.count_detached(count).id(), ..lanes.label(lane) };
                lanes.transfer(lane, count, &mut heir.shared.lock(), label);
                // These never start here, so the order of the counts still holds.
                self.detached.submitted.fetch_sub(count as u64, AcqRel);
            }
        }
        heir.set_paused(self.is_paused());
    }
}
