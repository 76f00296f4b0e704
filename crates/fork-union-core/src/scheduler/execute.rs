//! Running work that has been taken, and telling whoever waits for it.

use super::Scheduler;
use super::find::{Work, claim, first_found, or_else};
use super::seat::{Seat, in_frame};
use crate::state::bulletin::{Notice, Terms};
use crate::state::frame::FrameId;
use crate::state::group::Group;
use crate::state::job::{JobRef, Origin};
use crate::state::queue::{Kind, Kinds, Label};
use crate::state::task::Task;
use crate::state::wanted::{Miss, Wanted};
use crate::sys::clock::Moment;
use crate::sys::spin::Step;
use crate::sys::sync::{thread, write_then_read};
use crate::sys::unwind::{self, Payload};

/// Tasks this short are stolen in batches, since a theft costs about as much as one of them. Longer
/// ones go one by one, and so start in the order they were queued.
const TINY_TASK_NANOS: u64 = 500;
const MAX_HAUL: usize = 256;

/// What a thread does once its piece of work has run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Then {
    /// It returns at once.
    Return,
    /// It also runs the like tasks queued at its seat, which are needed for the same end.
    Drain,
    /// It drains, and leaves the seat before it reports, so that the next fork finds it free.
    Vacate,
}

/// Where [`Scheduler::run_one`] looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// At what this thread has queued or offered, and at broadcasts.
    Own,
    /// In the whole pool.
    Everywhere,
}

impl Scheduler {
    /// Runs one piece of pending work, whatever it belongs to, and tells whether there was any.
    /// `None` if this thread is not running this pool's work.
    pub fn run_one(&self, search: Search) -> Option<bool> {
        self.with_seat(|seat| seat.map(|seat| seat.run_one(search)))
    }

    /// Whether this thread has queued or offered work that has not started. `None` if it is not
    /// running this pool's work.
    pub fn has_own_work(&self) -> Option<bool> {
        self.with_seat(|seat| seat.map(|seat| seat.desk.has_work(Kinds::ALL, true, false)))
    }

    /// Does the work of a pool without threads, or leaves it to the caller that is in there now.
    #[cold]
    pub(super) fn stand_in(&self) {
        let door = &self.desks[0].door;
        loop {
            if door.try_borrow() {
                let seat = Seat::new(self, 0, true);
                seat.hold(|| while seat.run_one(Search::Everywhere) {});
                door.give_back();
                if !self.has_work_after_fence() && !self.has_broadcast_for(&self.desks[0]) {
                    return;
                }
            } else if door.mark_missed() {
                return;
            }
        }
    }

    /// Hands a panic to whoever waits for the work, or else to the panic hook.
    ///
    /// # Safety
    /// The caller's work of this kind is still counted in `frame`.
    #[cold]
    unsafe fn report(&self, frame: FrameId, kind: Kind, payload: Payload) {
        if Kinds::AWAITED.contains(kind) {
            // SAFETY: by the contract, and frames of these kinds are groups.
            unsafe { Group::record_panic(frame, payload) };
        } else {
            self.report_detached(payload);
        }
    }

    /// # Safety
    /// The caller has run `count` tasks of this kind that are still counted in `frame`.
    #[inline]
    unsafe fn retire(&self, frame: FrameId, kind: Kind, count: usize) {
        if Kinds::DETACHED.contains(kind) {
            self.detached_changed();
        // SAFETY: by the contract, and frames of the other kinds are groups.
        } else if unsafe { Group::finish(frame, count) } {
            write_then_read();
            self.finished(frame);
        }
    }
}

impl Seat<'_> {
    fn run_one(&self, search: Search) -> bool {
        loop {
            let found = self.take_own(Kinds::ALL, Wanted::Anything);
            let latest_first = self.desk.offers.oldest_first().rev();
            let found =
                or_else(found, || first_found(latest_first, |slot| claim(slot, Wanted::Anything)));
            match or_else(found, || match search {
                Search::Own => self.take_broadcast(),
                Search::Everywhere => self.find(Wanted::Anything, Step::Sleep),
            }) {
                Ok(work) => {
                    self.perform(work, Then::Return);
                    return true;
                }
                Err(Miss::Nothing) => return false,
                Err(Miss::Contended) => thread::yield_now(),
            }
        }
    }

    /// Runs this seat's part of the broadcasts up to `last`.
    ///
    /// # Safety
    /// This thread has posted `last`.
    #[inline]
    pub(super) unsafe fn run_broadcasts(&self, last: u64) {
        while self.desk.tally.broadcasts_read.get() <= last {
            // SAFETY: `last` is posted and unread.
            self.perform(unsafe { self.read_broadcast() }, Then::Return);
        }
    }

    /// Runs `work` on this seat: on this thread if it may, else on the seat's own.
    #[inline]
    pub(super) fn perform(&self, work: Work, then: Then) {
        let needs_own_thread =
            matches!(&work, Work::Broadcast(notice) if notice.terms().own_threads);
        if self.must_delegate()
            || (self.borrowed && needs_own_thread && self.scheduler.has_threads())
        {
            let mut work = Some(work);
            self.delegate(&mut |seat| {
                work.take().into_iter().for_each(|work| seat.execute(work, then))
            });
        } else {
            self.work_on(|| self.execute(work, then));
        }
    }

    #[inline]
    pub(super) fn execute(&self, work: Work, then: Then) {
        match work {
            Work::Job(claimed) => {
                let job = claimed.into_job();
                // SAFETY: this thread has claimed the job.
                unsafe { self.run_job(job, then) };
                self.scheduler.job_finished(job.frame());
            }
            Work::Task(label, task) => _ = self.run_tasks(label, task, then),
            Work::Broadcast(notice) => self.run_broadcast(notice, then),
        }
    }

    /// # Safety
    /// The frame stays alive during the call.
    #[inline]
    unsafe fn run_for<R>(&self, frame: FrameId, origin: Origin, body: impl FnOnce() -> R) -> R {
        let outer = self.origin.replace(origin);
        // SAFETY: by the contract.
        let result = unsafe { in_frame(frame, body) };
        self.origin.set(outer);
        result
    }

    #[inline]
    fn leave_if(&self, then: Then) {
        if then == Then::Vacate {
            self.desk.door.vacate();
        }
    }

    /// Runs a job and marks it done. Waking its owner is up to the caller.
    ///
    /// # Safety
    /// This thread has claimed the job.
    #[inline]
    pub(super) unsafe fn run_job(&self, job: JobRef, then: Then) {
        // SAFETY: a claimed job is alive until it is marked done.
        let origin = unsafe { job.origin() };
        // SAFETY: likewise, and every offered job takes a `Seat`.
        let run = || unsafe { job.run(self) };
        // SAFETY: the frame is part of the job.
        unsafe { self.run_for(job.frame(), origin, run) };
        self.leave_if(then);
        // SAFETY: this is the last use of the job.
        unsafe { job.mark_done() };
        write_then_read();
    }

    /// Runs a task or a broadcast's body.
    ///
    /// # Safety
    /// It is still counted in `frame`.
    #[inline]
    unsafe fn run_counted(&self, frame: FrameId, kind: Kind, body: impl FnOnce()) {
        // SAFETY: being counted keeps the frame alive.
        if let Err(payload) = unsafe { self.run_for(frame, Origin::NONE, || unwind::catch(body)) } {
            // SAFETY: by the contract.
            unsafe { self.scheduler.report(frame, kind, payload) };
        }
        if Kinds::DETACHED.contains(kind) {
            self.desk.tally.detached_finished.advance();
        }
    }

    /// A run of tasks is retired in one step, which keeps thieves off the spawner's counter.
    /// Tells whether they were a trickle: a few tiny ones, from a spawner that is probably still at it.
    pub(super) fn run_tasks(
        &self,
        Label { frame, kind, .. }: Label,
        first: Task,
        then: Then,
    ) -> bool {
        let began = Moment::now();
        let (mut next, mut count) = (Some(first), 0);
        while let Some(task) = next.take() {
            // SAFETY: the task is counted until `retire`.
            unsafe { self.run_counted(frame, kind, || task.run(frame)) };
            count += 1;
            if then != Then::Return && !self.is_needed_elsewhere(kind) {
                let kinds =
                    if kind == Kind::Background { Kinds::BACKGROUND } else { Kinds::FOREGROUND };
                let is_alike = |label: Label| label.frame == frame && label.kind == kind;
                next = self.take_own_if(kinds, Wanted::Anything, is_alike).map(|(_, task)| task);
            }
        }
        let are_tiny = Moment::now().nanos_since(began) < TINY_TASK_NANOS * count as u64;
        self.haul.set(if are_tiny { (self.haul.get() * 2).min(MAX_HAUL) } else { 1 });
        self.leave_if(then);
        // SAFETY: all of them came from lanes with this frame and kind.
        unsafe { self.scheduler.retire(frame, kind, count) };
        are_tiny && (2..MAX_HAUL).contains(&count)
    }

    #[inline]
    fn is_needed_elsewhere(&self, running: Kind) -> bool {
        let outranked = || {
            [&self.desk.queue, &self.scheduler.shared]
                .iter()
                .any(|queue| queue.has(Kinds::FOREGROUND))
        };
        self.must_delegate()
            || self.scheduler.has_broadcast_for(self.desk)
            || (running == Kind::Background && outranked())
    }

    #[inline]
    fn run_broadcast(&self, notice: Notice, then: Then) {
        let (scheduler, index) = (self.scheduler, self.index);
        let Terms { frame, kind, waiter, .. } = notice.terms();
        match notice {
            Notice::Express(_, body) => {
                // SAFETY: the broadcaster keeps the body alive until this seat has arrived.
                let run = || unsafe { &*body.0 }(index);
                // SAFETY: likewise for its group.
                unsafe { self.run_counted(frame, kind, run) };
                self.leave_if(then);
                if waiter != Some(index as u16) && scheduler.bulletin.arrive(index) {
                    write_then_read();
                    scheduler.finished(frame);
                }
            }
            Notice::Backlog(_, body) => {
                if Kinds::DETACHED.contains(kind) {
                    self.desk.tally.detached_started.advance();
                }
                // SAFETY: the broadcaster counted one task a seat. The closure owns the body, so
                // what that borrows is let go of before `retire`.
                unsafe { self.run_counted(frame, kind, move || body(index)) };
                self.leave_if(then);
                // SAFETY: this seat has run its one task.
                unsafe { scheduler.retire(frame, kind, 1) };
            }
        }
    }
}
