//! The life of a pool's own thread. It holds its seat only while it has work, so that a caller can
//! borrow the seat at any other time.

use super::attention::{Attention, Watch};
use super::execute::Then;
use super::find::Work;
use super::seat::Seat;
use super::{Scheduler, ThreadHook};
use crate::state::desk::Desk;
use crate::state::job::Origin;
use crate::state::wanted::{Miss, Wanted};
use crate::sys::clock::Moment;
use crate::sys::spin::{Spin, Step};
use crate::sys::sync::{SeqCst, fence, thread, write_then_read};
use crate::sys::unwind;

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
        let mut attention = Attention::default();
        let mut step = Step::Sleep;
        loop {
            let watch = attention.watch(step, door, &mut spin);
            if self.sees_work(step, watch) && door.try_occupy() {
                step = self.work(step, &mut attention);
                spin.reset();
            } else if step > Step::Poll && self.scheduler.is_finished() {
                return;
            } else if step == Step::Sleep || (watch >= Watch::Inbox && !door.is_free()) {
                self.sleep();
                self.run_errand();
                spin.reset();
                let must_look = self.scheduler.has_work() || !door.is_free();
                step = if must_look { Step::Sleep } else { spin.pause() };
            } else {
                if step > Step::Poll {
                    self.next_victims();
                }
                step = spin.pause();
            }
        }
    }

    /// Runs what it can find on the occupied seat, and vacates it. Returns how hard to look next.
    #[inline]
    fn work(&self, step: Step, attention: &mut Attention) -> Step {
        let had_share = !self.desk.door.inbox.is_empty();
        match self.find(Wanted::Anything, step) {
            Ok(work @ Work::Job(_)) => {
                let began = Moment::now();
                self.execute(work, Then::Vacate);
                attention.after_job(&self.desk.door, began, had_share);
            }
            Ok(Work::Task(ticket, task)) => {
                if self.run_tasks(ticket, task, Then::Vacate) {
                    attention.after_trickle();
                }
                return Step::Look;
            }
            Ok(work) => self.execute(work, Then::Vacate),
            Err(miss) => {
                self.desk.door.vacate();
                if miss == Miss::Contended && step == Step::Sleep {
                    thread::yield_now();
                }
            }
        }
        Step::Poll
    }

    /// Only reads, so that watching costs the other threads as little as possible.
    #[inline]
    fn sees_work(&self, step: Step, watch: Watch) -> bool {
        let scheduler = self.scheduler;
        let has_share = watch >= Watch::Inbox && !self.desk.door.inbox.is_empty();
        if has_share || scheduler.has_broadcast_for(self.desk) {
            return true;
        }
        step > Step::Poll && watch > Watch::Broadcasts && {
            let (kinds, steals) = (scheduler.runnable(), watch == Watch::AllOffers);
            let has_work =
                |desk: &Desk| desk.has_work(kinds, steals, steals && step >= Step::Sweep);
            scheduler.shared.has(kinds)
                || self.desk.queue.has(kinds)
                || self.victims(step).any(has_work)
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
            scheduler.stand_sentry(self.index);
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
            let errand = self.run_claimed(claimed).report();
            write_then_read();
            self.scheduler.finished(errand);
        }
    }
}
