//! What a thread does while it waits, on every seat that it holds.
//!
//! 1. It runs broadcasts, and what descends from the thing that it waits for. At the end of a `join`
//!    or a scope it also runs the tasks that it spawned there.
//! 2. Once it has run out of patience, and no seat is free, it takes anybody's tasks, calls and `join`
//!    halves. It never takes a piece of another loop, and inside [`isolate`] it takes none of this.
//!
//! A broadcast that runs on top of isolated code is isolated too, and may then wait in vain for other
//! work. So an isolated thread that waits for its own work puts off broadcasts from outside.
//!
//! Work that must not run on its stack goes to a deputy: see `lend`.

use std::time::Duration;

use super::execute::{How, Work};
use super::lend::Loans;
use super::occupant::{Held, Occupant};
use super::search::{Lead, Wanted};
use super::spin::{ISOLATED_PATIENCE_NANOS, PATIENCE_NANOS, Spin, Step, Wake};
use super::stats::Activity;
use crate::state::frame::{Ancestor, Child, Traits};
use crate::state::latch::Event;
use crate::state::local;
use crate::sys::clock::{self, Deadline};
use crate::sys::sync::Relaxed;

/// Runs `body` so that any lock is safe to hold across the parallel calls inside it.
///
/// A thread that has waited for about a millisecond, in a pool with no free thread, starts other
/// tasks, calls and `join` halves. If one of those takes a lock that the waiting code holds, neither
/// can go on. Inside `isolate`, and in all work that descends from it, a waiting thread runs only
/// broadcasts and what descends from the thing that it waits for. So do not wait there for unrelated
/// work that may find no other thread.
///
/// The items of a loop need no `isolate`, since a waiting thread never starts a piece of another loop.
///
/// ```
/// let (pool, total) = (fork_union_core::spawn(2), std::sync::Mutex::new(0));
/// pool.scope(|scope| {
///     for _ in 0..8 {
///         scope.spawn(|_| {
///             let mut total = total.lock().unwrap();
///             let (a, b) = fork_union_core::isolate(|| pool.join(|| 1, || 2));
///             *total += a + b;
///         });
///     }
/// });
/// assert_eq!(total.into_inner().unwrap(), 24);
/// ```
pub fn isolate<R>(body: impl FnOnce() -> R) -> R {
    let child = local::frame().child();
    let _frame = local::enter(Child { traits: child.traits.with(Traits::ISOLATED), ..child });
    body()
}

/// A recursion has one of these on its stack at every level that was stolen, so it is kept small,
/// and all that is needed only between two pieces of work is out of line.
pub(super) struct Wait<'a> {
    ancestor: Ancestor,
    spin_time: &'a Duration,
    pub(super) deadline: &'a Deadline,
    /// The spawn mark of the current seat, if it is to run the tasks spawned since.
    pub(super) spawned_since: Option<usize>,
    /// For how many nanoseconds it has had nothing to do, before the present spin.
    pub(super) idle: u64,
    pub(super) loans: Loans,
    /// Whether all that it waits for descends from the waiting code.
    is_for_own_work: bool,
    /// Whether it is for a scope, whose tasks may lie anywhere in a queue.
    pub(super) is_for_scope: bool,
    /// Whether it leaves the current pool's unrelated work to the thread that it waits for.
    pub(super) stays_patient: bool,
    step: Step,
    has_happened: bool,
}

impl<'w> Wait<'w> {
    #[inline]
    pub(super) fn new(ancestor: Ancestor, spin_time: &'w Duration) -> Self {
        Self {
            ancestor,
            spin_time,
            deadline: &Deadline::Never,
            spawned_since: None,
            idle: 0,
            loans: Loans::default(),
            is_for_own_work: false,
            is_for_scope: false,
            stays_patient: false,
            step: Step::Poll,
            has_happened: false,
        }
    }

    /// For the end of a fork, a scope or a call.
    #[inline]
    pub(super) fn for_own_work(ancestor: Ancestor, spin_time: &'w Duration) -> Self {
        Self { is_for_own_work: true, ..Self::new(ancestor, spin_time) }
    }

    /// Tells whether `event` has happened before the deadline.
    #[inline(always)]
    pub(super) fn until(&mut self, event: &dyn Event) -> bool {
        let mut work = None;
        // SAFETY: the seats stay held until this function has returned.
        while let Some((occupant, how)) = self.next(unsafe { Occupant::held() }, event, &mut work) {
            drop(occupant.execute(&mut work, how));
        }
        self.has_happened
    }

    /// Fills in `work` for this thread to run on the seat returned, unless the wait is over.
    #[inline(never)]
    fn next<'a>(
        &mut self,
        held: Held<'a>,
        event: &dyn Event,
        work: &mut Option<Work>,
    ) -> Option<(&'a Occupant<'a>, How)> {
        let metered =
            held.unlent().next().map(|occupant| (occupant, occupant.switch_to(Activity::Spinning)));
        let switch_to = |activity| metered.map(|(occupant, _)| occupant.switch_to(activity));
        let mut spin = Spin::new(*self.spin_time, Wake::Caller);
        let found = loop {
            if let Some((occupant, errand)) = Loans::collect(held) {
                break Some((occupant, errand, false));
            }
            self.has_happened = self.has_happened || event.has_happened();
            let is_over = self.has_happened || self.deadline.has_passed();
            if is_over && self.loans.recall(held) {
                break None;
            }
            if let Some(found) = held.unlent().find_map(|occupant| self.serve(occupant, &spin)) {
                break Some(found);
            }
            if self.step == Step::Last {
                switch_to(Activity::Away);
                self.sleep(held, (!is_over).then_some(event), &mut spin);
                switch_to(Activity::Spinning);
            } else {
                self.step = spin.pause();
            }
        };
        metered.map(|(occupant, outer)| occupant.switch_to(outer));
        let (occupant, found, is_unrelated) = found?;
        self.idle = self.idle_time(&spin);
        // Where there was some work, there is likely to be more.
        self.step = Step::Look;
        let takes_siblings =
            self.is_for_scope && matches!(&found, Work::Task(task) if task.is_under(self.ancestor));
        *work = Some(found);
        Some((occupant, How { is_unrelated, takes_siblings }))
    }

    fn idle_time(&self, spin: &Spin) -> u64 {
        self.idle.saturating_add(spin.elapsed())
    }

    pub(super) fn is_isolated() -> bool {
        local::frame().traits().has(Traits::ISOLATED)
    }

    /// Whether it has run out of patience on this seat. Without a clock it has no patience.
    fn is_impatient(&self, occupant: &Occupant<'_>, spin: &Spin) -> bool {
        let is_due =
            occupant.is_impatient.get() || !clock::RUNS || self.idle_time(spin) >= PATIENCE_NANOS;
        is_due && !Self::is_isolated()
    }

    fn takes_unrelated(&self, occupant: &Occupant<'_>, is_impatient: bool) -> bool {
        is_impatient && !(self.stays_patient && occupant.is_current())
    }

    fn descendants(&self) -> Wanted {
        Wanted::Under(self.ancestor, self.is_for_scope || Self::is_isolated())
    }

    /// For how many more nanoseconds it puts off the seat's next broadcast, which it has seen.
    #[inline]
    fn broadcast_delay(&self, occupant: &Occupant<'_>, spin: &Spin) -> u64 {
        let is_needed =
            || occupant.scheduler.broadcasts.has_isolated(&occupant.seat.progress.broadcasts);
        let may_wait = self.is_for_own_work && clock::RUNS && Self::is_isolated() && !is_needed();
        if may_wait { ISOLATED_PATIENCE_NANOS.saturating_sub(self.idle_time(spin)) } else { 0 }
    }

    /// What an isolated thread's deputies need. They may call into a pool where it still has a seat.
    /// Code that is itself part of that must not start the rest.
    fn for_deputies() -> Option<Wanted> {
        let has_lent = || Occupant::with_held(|mut held| held.any(|own| own.is_lent.get()));
        (Self::is_isolated() && !local::frame().traits().has(Traits::ON_LOAN) && has_lent())
            .then_some(Wanted::Under(Ancestor::of_all_with(Traits::ON_LOAN), true))
    }

    /// Takes work on one seat, and returns it and whether it is unrelated, unless a deputy must run it.
    #[inline]
    fn serve<'a>(
        &mut self,
        occupant: &'a Occupant<'a>,
        spin: &Spin,
    ) -> Option<(&'a Occupant<'a>, Work, bool)> {
        let is_impatient = self.step > Step::Poll && self.is_impatient(occupant, spin);
        if self.loans.must_give_way(occupant, is_impatient) {
            self.loans.give_way(occupant, is_impatient);
            return None;
        }
        let (work, is_unrelated) = match self.take_related(occupant, spin) {
            Some(work) => (work, false),
            None if self.takes_unrelated(occupant, is_impatient) => {
                (occupant.take_unrelated(self.step)?, true)
            }
            None => return None,
        };
        let work = self.loans.lend_if_needed(occupant, work, is_unrelated, self.ancestor)?;
        Some((occupant, work, is_unrelated))
    }

    #[inline]
    fn take_related(&self, occupant: &Occupant<'_>, spin: &Spin) -> Option<Work> {
        if let Some(lead) = occupant.search_own() {
            let own = match lead {
                Lead::Broadcast if self.broadcast_delay(occupant, spin) == 0 => {
                    occupant.take_broadcast()
                }
                _ => self.take_own_task(occupant),
            };
            if own.is_some() {
                return own;
            }
        }
        (self.step > Step::Poll).then_some(())?;
        let take = |wanted| {
            occupant.take(occupant.confirm(occupant.search(wanted, self.step)?, false)?, wanted)
        };
        take(self.descendants()).or_else(|| take(Self::for_deputies()?))
    }

    fn take_own_task(&self, occupant: &Occupant<'_>) -> Option<Work> {
        let mark = self
            .spawned_since
            .filter(|&mark| occupant.is_current() && mark != occupant.spawn_mark());
        mark.and_then(|mark| occupant.pop_spawned_since(mark, true)).or_else(|| {
            let queue = &occupant.seat.queue;
            queue.ends_under(self.ancestor).then_some(())?;
            let task = queue.pop_newest(|_, member| {
                member.is_some_and(|member| member.group().frame.descends_from(self.ancestor))
            });
            task.map(Work::Task)
        })
    }

    /// The waiter's side of the protocol in `sleep`. Without an event, it waits only for lent seats.
    #[cold]
    fn sleep(&mut self, held: Held<'_>, event: Option<&dyn Event>, spin: &mut Spin) {
        let parker = local::parker();
        event.inspect(|event| event.subscribe(parker));
        let mut timeout = event.and(self.deadline.time_left());
        let mut limit_to = |nanos| {
            timeout = Some(timeout.unwrap_or(Duration::MAX).min(Duration::from_nanos(nanos)))
        };
        let mut has_work = event.is_some_and(Event::has_happened) || Loans::has_returned(held);
        for occupant in held.unlent() {
            let is_impatient = self.is_impatient(occupant, spin);
            let takes_unrelated = self.takes_unrelated(occupant, is_impatient);
            occupant.start_waiting(parker, self.ancestor, takes_unrelated);
            has_work = has_work
                || self.loans.must_give_way(occupant, is_impatient)
                || occupant.search(self.descendants(), Step::Last).is_some();
            if occupant.scheduler.has_broadcast_for(occupant.seat) {
                match self.broadcast_delay(occupant, spin) {
                    0 => has_work = true,
                    delay => limit_to(delay),
                }
            }
            if !is_impatient && !Self::is_isolated() {
                limit_to(PATIENCE_NANOS.saturating_sub(self.idle_time(spin)));
            } else if Self::for_deputies().is_some() {
                // Nobody wakes it for that.
                limit_to(PATIENCE_NANOS);
            } else if takes_unrelated && occupant.search(Wanted::Unrelated, Step::Last).is_some() {
                // A free thread should take it, but may find something else first.
                has_work = has_work || !occupant.scheduler.has_free_seat();
                occupant.seat.sleepers.takes_unrelated.store(false, Relaxed);
                limit_to(PATIENCE_NANOS);
            }
        }
        if !has_work {
            parker.park(timeout);
            self.idle = self.idle.saturating_add(spin.wake_up());
        }
        held.unlent().for_each(|occupant| occupant.stop_waiting());
        // The step stays the last, so it looks everywhere, and sleeps again at once if it finds nothing.
        spin.start_clock();
    }
}

impl Occupant<'_> {
    fn take_unrelated(&self, step: Step) -> Option<Work> {
        let lead =
            self.search(Wanted::Unrelated, step).filter(|_| !self.scheduler.has_free_seat())?;
        self.take(lead, Wanted::Unrelated)
    }
}
