//! Running work that has been taken, and telling whoever waits for it.

use super::find::Work;
use super::seat::Seat;
use crate::state::bulletin::{Notice, Receipt};
use crate::state::job::Origin;
use crate::state::queue::{Kinds, Label};
use crate::state::task::Task;
use crate::state::ticket::{Kind, Ticket};
use crate::state::wanted::Wanted;
use crate::sys::clock::Moment;
use crate::sys::once::Once;
use crate::sys::sync::write_then_read;
use crate::sys::unwind::Payload;

/// Tasks this short are stolen in batches, since a theft costs about as much as one of them. Longer
/// ones go one by one, and so start in the order they were queued.
const TINY_TASK_NANOS: u64 = 500;
/// Below this, a tiny task may only have been held up, by waking its receiver for instance.
const LONG_TASK_NANOS: u64 = 20_000;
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

impl Seat<'_> {
    /// Runs `work` on this seat: on this thread if it may, else on the seat's own.
    #[inline]
    pub(super) fn perform(&self, work: Work, then: Then) {
        let needs_own_thread = matches!(&work, Work::Broadcast(notice) if notice.terms.own_threads);
        if self.must_delegate()
            || (self.borrowed && needs_own_thread && self.scheduler.has_threads())
        {
            let frame = work.frame();
            self.delegate(&mut Once::new(|seat: &Seat<'_>| seat.execute(work, then)), frame);
        } else {
            self.work_on(|| self.execute(work, then));
        }
    }

    #[inline]
    pub(super) fn execute(&self, work: Work, then: Then) {
        match work {
            Work::Job(claimed) => {
                let ran = self.run_claimed(claimed);
                self.leave_if(then);
                let frame = ran.report();
                write_then_read();
                self.scheduler.job_finished(frame);
            }
            Work::Task(ticket, task) => _ = self.run_tasks(ticket, task, then),
            Work::Broadcast(notice) => self.run_broadcast(notice, then),
        }
    }

    #[inline]
    fn leave_if(&self, then: Then) {
        if then == Then::Vacate {
            self.desk.door.vacate();
        }
    }

    /// A run of tasks is retired in one step, which keeps thieves off the spawner's counter.
    /// Tells whether they were a trickle: a few tiny ones, from a spawner that is probably still at it.
    pub(super) fn run_tasks(&self, mut ticket: Ticket, mut task: Task, then: Then) -> bool {
        let (began, kind, frame) = (Moment::now(), ticket.kind(), ticket.lineage().id());
        let kinds = if kind == Kind::Background { Kinds::BACKGROUND } else { Kinds::FOREGROUND };
        let was_in_background = self.in_background.get();
        self.in_background.set(was_in_background || kind == Kind::Background);
        loop {
            let panic = self.with_origin(Origin::NONE, || ticket.run(|| task.run(frame)));
            self.account_for(kind, panic);
            if then == Then::Return || self.is_needed_elsewhere(kind) {
                break;
            }
            let is_alike = |label: Label| ticket.is_like(label.frame, label.kind);
            let Some(next) = self.take_own_if(kinds, Wanted::Anything, is_alike) else { break };
            ticket.absorb(next.0);
            task = next.1;
        }
        self.in_background.set(was_in_background);
        let count = ticket.tasks();
        let each = Moment::now().nanos_since(began) / count as u64;
        self.haul.set(match each {
            ..TINY_TASK_NANOS => (self.haul.get() * 2).min(MAX_HAUL),
            TINY_TASK_NANOS..LONG_TASK_NANOS => self.haul.get().div_ceil(2),
            _ => 1,
        });
        self.leave_if(then);
        self.retire(ticket);
        each < TINY_TASK_NANOS && (2..MAX_HAUL).contains(&count)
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
        let kind = notice.terms.kind;
        if kind.is_detached() {
            self.desk.tally.detached_started.advance();
        }
        let (panic, receipt) = self.with_origin(Origin::NONE, || notice.run(self.index));
        self.account_for(kind, panic);
        self.leave_if(then);
        match receipt {
            Receipt::Backlog(ticket) => self.retire(ticket),
            Receipt::Express(terms) => {
                if terms.waiter != Some(self.index as u16)
                    && self.scheduler.bulletin.arrive(self.index)
                {
                    write_then_read();
                    self.scheduler.finished(terms.frame);
                }
            }
        }
    }

    /// What the pool does for a task that has no group to do it.
    #[inline]
    fn account_for(&self, kind: Kind, panic: Option<Payload>) {
        if let Some(payload) = panic {
            self.scheduler.report_detached(payload);
        }
        if kind.is_detached() {
            self.desk.tally.detached_finished.advance();
        }
    }

    #[inline]
    fn retire(&self, ticket: Ticket) {
        if ticket.kind().is_detached() {
            self.scheduler.detached_changed();
        } else if let Some(group) = ticket.finish() {
            write_then_read();
            self.scheduler.finished(group);
        }
    }
}
