//! The life of a pool's own thread. It holds its seat only while it has work, so that a caller can
//! borrow the seat at any other time.

use super::execute::Then;
use super::find::Work;
use super::seat::Seat;
use super::{Scheduler, ThreadHook};
use crate::state::job::Origin;
use crate::state::wanted::{Miss, Wanted};
use crate::sys::clock::Moment;
use crate::sys::spin::{Spin, Step};
use crate::sys::sync::{SeqCst, fence, thread};
use crate::sys::unwind;

/// A job this short ends sooner if its owner takes it back than if it crosses to another core.
const TINY_JOB_NANOS: u64 = 250;
const MAX_ALOOF_NANOS: u64 = 4_000;

/// Keeps a thread that gets only tiny jobs away from the offers for a while. Their cache lines then
/// stay with the caller, who takes the jobs back at a fraction of the cost.
#[derive(Default)]
struct Aloofness {
    nanos: u64,
    since: Option<Moment>,
}

impl Aloofness {
    fn after_job(&mut self, began: Moment) {
        let now = Moment::now();
        let was_tiny = now.nanos_since(began) < TINY_JOB_NANOS;
        self.nanos = if was_tiny { (self.nanos * 2 + 50).min(MAX_ALOOF_NANOS) } else { 0 };
        // One tiny loop between large ones should not delay the next.
        self.since = (self.nanos > TINY_JOB_NANOS).then_some(now);
    }

    #[inline]
    fn is_attentive(&mut self, step: Step) -> bool {
        let is_over = |since| Moment::now().nanos_since(since) >= self.nanos;
        if step == Step::Sleep || (step > Step::Poll && self.since.is_some_and(is_over)) {
            self.since = None;
        }
        self.since.is_none()
    }
}

impl Scheduler {
    /// Serves seat `index` until the pool closes. One thread calls this for each seat.
    pub(crate) fn serve(&self, index: usize) {
        let seat = Seat::new(self, index, false);
        seat.desk.bed.own_thread.set_to_current();
        let run_hook = |hook: &ThreadHook| {
            unwind::catch(|| hook(index)).unwrap_or_else(|payload| self.report_detached(payload));
            seat.desk.door.vacate();
        };
        seat.hold(|| {
            // With a start hook, the seat begins occupied.
            self.settings.on_start.iter().for_each(run_hook);
            unwind::forbid(|| seat.serve());
            if let Some(hook) = &self.settings.on_exit {
                while !seat.desk.door.try_occupy() {
                    thread::yield_now();
                }
                run_hook(hook);
            }
        });
    }

    /// Gives seat 0, which begins occupied, to the calling thread for good.
    pub(crate) fn adopt_current_thread(&'static self) {
        Seat::hold_for_good(Box::leak(Box::new(Seat::new(self, 0, false))));
    }
}

impl Seat<'_> {
    fn serve(&self) {
        let door = &self.desk.door;
        let mut spin = Spin::new(self.scheduler.settings.spin);
        let mut aloofness = Aloofness::default();
        let mut step = Step::Sleep;
        loop {
            let is_attentive = aloofness.is_attentive(step);
            if self.sees_work(step, is_attentive) && door.try_occupy() {
                let began = Moment::now();
                match self.find(Wanted::Anything, step) {
                    Ok(work) => {
                        let is_job = matches!(work, Work::Job(_));
                        let is_task = matches!(work, Work::Task(..));
                        self.execute(work, Then::Vacate);
                        if is_job {
                            aloofness.after_job(began);
                        }
                        step = if is_task { Step::Look } else { Step::Poll };
                    }
                    Err(miss) => {
                        door.vacate();
                        if miss == Miss::Contended && step == Step::Sleep {
                            thread::yield_now();
                        }
                        step = Step::Poll;
                    }
                }
                // Even an offer that got away shows that the pool is in use.
                spin.reset();
            } else if step > Step::Poll && self.scheduler.is_finished() {
                return;
            } else if step == Step::Sleep || (is_attentive && !door.is_free()) {
                self.sleep();
                self.run_errand();
                spin.reset();
                step = Step::Sleep;
                if !self.scheduler.has_work() && door.is_free() {
                    step = spin.pause();
                }
            } else {
                if step > Step::Poll {
                    self.next_victims();
                }
                step = spin.pause();
            }
        }
    }

    /// Only reads, so that watching costs the other threads as little as possible.
    #[inline]
    fn sees_work(&self, step: Step, is_attentive: bool) -> bool {
        let scheduler = self.scheduler;
        if (is_attentive && !self.desk.door.inbox.is_empty())
            || scheduler.has_broadcast_for(self.desk)
        {
            return true;
        }
        step > Step::Poll && {
            let kinds = scheduler.runnable();
            let inboxes = is_attentive && step >= Step::Sweep;
            scheduler.shared.has(kinds)
                || self.desk.queue.has(kinds)
                || self.victims(step).any(|desk| desk.has_work(kinds, is_attentive, inboxes))
        }
    }

    /// The protocol in `state/sleepers.rs`, for an idle thread.
    #[cold]
    fn sleep(&self) {
        let (scheduler, door) = (self.scheduler, &self.desk.door);
        self.haul.set(1);
        scheduler.idle.insert(self.index);
        fence(SeqCst);
        let has_work = scheduler.has_work() || scheduler.has_broadcast_for(self.desk);
        if door.errand.is_empty() && !scheduler.is_finished() && !(has_work && door.is_free()) {
            if has_work {
                // This thread may have been counted on, but its seat is lent.
                scheduler.wake_idle(Origin::NONE);
            }
            while scheduler.idle.contains(self.index) {
                thread::park();
            }
        }
        if !scheduler.idle.remove(self.index) {
            scheduler.relay(self.desk);
        }
    }

    /// The borrower is away, so the seat is this thread's until the errand is done.
    fn run_errand(&self) {
        if let Ok(claimed) = self.desk.door.errand.claim(Wanted::Anything) {
            let job = claimed.into_job();
            // SAFETY: this thread has claimed the job.
            unsafe { self.run_job(job, Then::Return) };
            self.scheduler.finished(job.frame());
        }
    }
}
