//! The life of a pool's own thread. It has its seat only while it has work, so that a caller can
//! borrow the seat at any other time.

use std::ptr::{self, NonNull};

use super::Scheduler;
use super::execute::{How, Work};
use super::occupant::{Occupant, Role};
use super::search::{Lead, Wanted};
use super::settings::ThreadHook;
use super::spin::{self, MOVE_NANOS, SWEEP_NANOS, Spin, Step, Wake};
use super::stats::Activity;
use super::thief::Thief;
use super::wait::Wait;
use crate::state::deque::{Kind, Slot};
use crate::state::frame::Ancestor;
use crate::state::latch::Latch;
use crate::state::local;
use crate::sys::clock::{self, Moment};
use crate::sys::sync::thread;
use crate::sys::unwind;

impl Scheduler {
    /// Serves seat `index` until the pool closes.
    ///
    /// # Safety
    /// One thread calls this for each seat that is to have a new one.
    pub(crate) unsafe fn serve(&self, index: usize) {
        let seat = &self.seats[index];
        // SAFETY: the worker pushes only while it has taken the seat, whose first deque goes with it.
        let occupant = unsafe { Occupant::new(self, index, &seat.deque, Role::Own, 0) };
        // SAFETY: the latch counts this thread, and the scheduler outlives the call.
        unsafe { Latch::count_down(NonNull::from(&self.unstarted), 1) };
        if self.settings.on_start.is_some() {
            // The seat begins taken.
            occupant.hold(|| occupant.run_hook(self.settings.on_start.as_ref()));
            occupant.leave();
        }
        unwind::forbid(|| Worker::new(&occupant).serve());
        if self.settings.on_exit.is_some() {
            while !seat.occupancy.try_take() {
                thread::yield_now();
            }
            occupant.hold(|| occupant.run_hook(self.settings.on_exit.as_ref()));
            occupant.leave();
        }
    }

    /// Gives seat 0 to the calling thread for good.
    ///
    /// # Safety
    /// The seat began taken for the builder, and this is called once.
    pub(crate) unsafe fn adopt_current_thread(&'static self) {
        // SAFETY: the seat is never freed, and its first deque goes with it.
        let occupant = unsafe { Occupant::new(self, 0, &self.seats[0].deque, Role::Own, 0) };
        Box::leak(Box::new(occupant)).hold_for_good();
    }

    /// Blocks until each of the pool's threads is running.
    ///
    /// # Safety
    /// Only one thread ever calls it, as a latch has one waiter.
    pub unsafe fn wait_until_started(&self) {
        let _frame = local::enter(local::frame().child());
        unwind::forbid(|| Wait::new(Ancestor::NONE, &self.settings.spin).until(&self.unstarted));
    }
}

impl Occupant<'_> {
    pub(super) fn run_hook(&self, hook: Option<&ThreadHook>) {
        if let Some(Err(payload)) = hook.map(|hook| unwind::catch(|| hook(self.index))) {
            self.scheduler.report_panic(payload);
        }
    }
}

/// The one rule for whether sharing is worth it. It changes only how soon a spinning thread looks.
///
/// Each stolen job earns the time it ran, less what moving it cost. A thread in debt is *wary*: it
/// looks for jobs only at its sweeps, and takes one only if that stays on offer for a moment. So a
/// caller runs tiny loops from its own cache, and a long one gets help a few microseconds late.
struct Credit(i64);

impl Credit {
    /// Being wary costs a long job about this much, so no more is saved up for tiny ones.
    const MOST: i64 = SWEEP_NANOS as i64;

    fn is_wary(&self) -> bool {
        self.0 < 0 && clock::RUNS
    }

    fn earn(&mut self, nanos: u64) {
        let gain = nanos.min(u32::MAX.into()).cast_signed() - MOVE_NANOS.cast_signed();
        self.0 = (self.0 + gain).clamp(-1, Self::MOST);
    }
}

struct Worker<'a> {
    occupant: &'a Occupant<'a>,
    spin: Spin,
    credit: Credit,
    /// Whether it has been woken, and has yet to find work.
    is_searching: bool,
    /// Whether it has made its seat active.
    has_worked: bool,
    /// What it last saw of the slot that its jobs come from, and of the whole pool.
    activity: u64,
    pool_activity: u64,
    thief: Thief,
}

impl<'a> Worker<'a> {
    fn new(occupant: &'a Occupant<'a>) -> Self {
        Self {
            occupant,
            spin: Spin::new(occupant.scheduler.settings.spin, Wake::Worker),
            credit: Credit(Credit::MOST),
            is_searching: false,
            has_worked: false,
            activity: 0,
            pool_activity: 0,
            thief: Thief::new(occupant.index, occupant.scheduler.threads()),
        }
    }

    fn serve(&mut self) {
        let Occupant { scheduler, seat, index, .. } = *self.occupant;
        // A new thread spins first, or the OS would put the next one on the same core.
        let mut step = self.spin.pause();
        self.occupant.switch_to(Activity::Spinning);
        loop {
            let lead = self.search(step);
            if lead.is_some() && seat.occupancy.try_take() {
                step = self.work(lead, step);
            } else if seat.tenancy.has_errand() {
                self.run_errand();
                step = Step::Poll;
            } else if step > Step::Poll && scheduler.is_finished() {
                self.occupant.switch_to(Activity::Away);
                return;
            } else if step >= Step::Sweep && self.has_missed_jobs(step) {
                self.spin.restart();
                step = Step::Poll;
            } else if step == Step::Last || (step > Step::Poll && self.is_displaced()) {
                self.deactivate();
                self.occupant.switch_to(Activity::Away);
                self.spin.start_clock();
                scheduler.fall_asleep(index, std::mem::replace(&mut self.is_searching, true));
                self.occupant.switch_to(Activity::Spinning);
                self.spin.wake_up();
                self.has_missed_jobs(Step::Poll);
                step = if scheduler.has_work() { Step::Last } else { self.spin.pause() };
            } else {
                if step == Step::Sweep && self.spin.is_half_spent() {
                    self.deactivate();
                }
                step = self.spin.pause();
            }
        }
    }

    /// Whether a caller has the seat, and may need this thread's core. One that stays out is about
    /// to send an errand instead.
    fn is_displaced(&self) -> bool {
        !self.occupant.seat.occupancy.is_free() && !self.occupant.scheduler.is_closed()
    }

    #[inline]
    fn search(&mut self, step: Step) -> Option<Lead<'a>> {
        let (occupant, is_wary) = (self.occupant, self.credit.is_wary());
        let steal = || {
            (!is_wary || step >= Step::Sweep)
                .then(|| occupant.search_seats(Wanted::Anything, step))?
        };
        let others = || steal().or_else(|| occupant.search_pool(Wanted::Anything, step));
        let is_open =
            |lead: &Lead<'_>| !matches!(lead, Lead::Queue(_)) || !self.thief.is_retreating(step);
        let lead = occupant.search_own().or_else(|| others().filter(is_open))?;
        occupant.confirm(lead, is_wary)
    }

    /// Whether jobs have come and gone since it last asked. Waking this thread again and again would
    /// then cost their owner more than its looks do.
    ///
    /// In a busy pool anybody's jobs would wake it, so its last look is at all of them.
    fn has_missed_jobs(&mut self, step: Step) -> bool {
        let Occupant { scheduler, seat, .. } = *self.occupant;
        let is_in_the_way = !seat.occupancy.is_free() || spin::takes_turns();
        let (seen, activity) = if step == Step::Last && scheduler.is_busy() {
            self.deactivate();
            (&mut self.pool_activity, scheduler.activity())
        } else {
            (&mut self.activity, seat.hint.get().map_or(0, Slot::activity))
        };
        std::mem::replace(seen, activity) != activity && !is_in_the_way
    }

    /// Runs the work at `lead` on the seat that it has just taken, and leaves that. Returns how hard
    /// to look next.
    #[inline]
    fn work(&mut self, lead: Option<Lead<'a>>, step: Step) -> Step {
        let occupant = self.occupant;
        self.has_worked = true;
        // A loop with such a share wants more threads. Until this one takes the share, nobody waits
        // for it to wake them.
        if self.is_searching
            && let Some(Lead::Offer(offer)) = lead
            && offer.label().addressee() > Some(1)
        {
            self.stop_searching();
        }
        let Some(work) = occupant.hold(|| self.take(lead?, step)) else {
            occupant.leave();
            if matches!(lead, Some(Lead::Offer(_))) {
                self.credit.earn(0);
            }
            return step;
        };
        self.stop_searching();
        let began = matches!(work, Work::Job(..)).then(Moment::now);
        if let (Work::Job(_, frame, Kind::Piece), Some(began)) = (&work, began) {
            occupant.base_loop.set(Some((*frame, began)));
        }
        let is_task = matches!(work, Work::Task(_) | Work::Background(_));
        let how = How { is_unrelated: false, takes_siblings: is_task };
        let finished = occupant.hold(|| occupant.execute(&mut Some(work), how));
        occupant.base_loop.set(None);
        // First, so that a caller which goes on finds the seat free.
        occupant.leave();
        drop(finished);
        if let Some(began) = began {
            self.credit.earn(Moment::now().nanos_since(began));
        }
        self.spin.restart();
        if is_task { Step::Look } else { Step::Poll }
    }

    #[inline]
    fn take(&mut self, lead: Lead<'a>, step: Step) -> Option<Work> {
        let Occupant { scheduler, seat, .. } = *self.occupant;
        match lead {
            // One posted during the search may set this thread up for the work found, so it goes first.
            // As on Rayon, one posted from here on does not.
            _ if scheduler.has_broadcast_for(seat) => self.occupant.take_broadcast(),
            Lead::Queue(queue) if !ptr::eq(queue, &seat.queue) => {
                self.thief.steal(queue, step).map(Work::Task)
            }
            _ => self.occupant.take(lead, Wanted::Anything),
        }
    }

    #[cold]
    fn run_errand(&mut self) {
        let Occupant { scheduler, seat, index, .. } = *self.occupant;
        if let Some((tenant, work)) = seat.tenancy.take_errand() {
            self.stop_searching();
            self.occupant.switch_to(Activity::Away);
            scheduler.deputise(index, Role::Own, tenant, work);
            self.occupant.switch_to(Activity::Spinning);
            self.spin.restart();
        }
    }

    #[inline]
    fn stop_searching(&mut self) {
        if std::mem::take(&mut self.is_searching) {
            self.occupant.scheduler.stop_searching(self.occupant.index);
        }
    }

    /// Takes an empty seat off the list that other threads search, well before they fall asleep too.
    fn deactivate(&mut self) {
        let Occupant { scheduler, seat, index, .. } = *self.occupant;
        if self.has_worked && seat.occupancy.try_take() {
            if !seat.queue.has_tasks() {
                scheduler.sleep.active.remove(index);
                self.has_worked = false;
            }
            seat.occupancy.vacate();
        }
    }
}
