//! Lending a seat, for work that a waiting thread has taken but must not run on its own stack.
//!
//! - A caller leaves unrelated work, and all work once callers stay out, to the seat's own thread.
//!   Its stack and thread-locals are not the pool's.
//! - A thread inside a background task leaves work that the task does not need to a *stand-in* thread.
//!   That work might wait for the task, which could then never go on. A stand-in that is stuck gives
//!   the seat back. So waits on task handles finish whenever they form no cycle.
//! - Work that a yield starts may yield in turn, as often as there is work. A thread that has gone deep
//!   that way leaves the next to a deputy.

use std::ptr;
use std::sync::Arc;

use super::Scheduler;
use super::execute::{How, Work};
use super::occupant::{Held, Occupant, Role};
use super::spin::PATIENCE_NANOS;
use super::stats::Activity;
use super::wait::Wait;
use crate::state::frame::{Ancestor, Traits};
use crate::state::latch::{Latch, Member};
use crate::state::local;
use crate::state::tenancy::{Deputy, Need, Tenant};
use crate::sys::clock::Moment;
use crate::sys::sync::Mutex;
use crate::sys::unwind;

/// How much of one thread's stack a chain of yields may take. It leaves room on a caller's 1 MiB.
const NESTED_YIELD_BYTES: usize = 512 << 10;

/// The seats that one wait has lent, and must get back before it ends.
#[derive(Default)]
pub(super) struct Loans {
    /// One bit for each seat, by its place among those that the thread holds. The last stands for all
    /// further ones.
    lent: u32,
    has_recalled: bool,
}

fn bit(occupant: &Occupant<'_>) -> u32 {
    let place =
        Occupant::with_held(|mut held| held.position(|other| ptr::addr_eq(other, occupant)));
    1 << place.unwrap_or(0).min(31)
}

impl Loans {
    /// Notes which seats have come back. One may come with an errand.
    #[inline]
    pub(super) fn collect<'a>(held: Held<'a>) -> Option<(&'a Occupant<'a>, Work)> {
        for occupant in held.filter(|occupant| occupant.has_returned()) {
            occupant.is_lent.set(false);
            if let Some((_, errand)) = occupant.seat.tenancy.take_errand() {
                return Some((occupant, errand));
            }
        }
        None
    }

    pub(super) fn has_returned(mut held: Held<'_>) -> bool {
        held.any(|occupant| occupant.has_returned())
    }

    /// Tells whether all seats are back, and asks for those that are not.
    #[inline]
    pub(super) fn recall(&mut self, held: Held<'_>) -> bool {
        self.lent == 0 || self.recall_lent(held)
    }

    #[cold]
    fn recall_lent(&mut self, held: Held<'_>) -> bool {
        let is_interleaved = { held }.any(|occupant| occupant.is_interleaved.get());
        let need = if is_interleaved || local::frame().traits().has(Traits::IN_TASK) {
            Need::Urgent
        } else {
            Need::Ready
        };
        let mut are_back = true;
        for occupant in
            held.filter(|occupant| occupant.is_lent.get() && self.lent & bit(occupant) != 0)
        {
            are_back = false;
            if !self.has_recalled {
                occupant.seat.tenancy.ask_back(occupant.tenant, need);
                occupant.scheduler.announce_tenant(occupant.index);
            }
        }
        self.has_recalled = true;
        are_back
    }

    /// Whether another tenant is to have the seat. Isolated code yields only to its own deputies.
    #[inline]
    pub(super) fn must_give_way(&self, occupant: &Occupant<'_>, is_impatient: bool) -> bool {
        occupant.seat.tenancy.must_give_way(occupant.tenant, is_impatient)
            && (!local::frame().traits().has(Traits::ISOLATED) || self.lent & bit(occupant) != 0)
    }

    #[cold]
    pub(super) fn give_way(&mut self, occupant: &Occupant<'_>, is_impatient: bool) {
        occupant.seat.tenancy.give_way(occupant.as_tenant(), is_impatient);
        self.add(occupant);
    }

    fn add(&mut self, occupant: &Occupant<'_>) {
        occupant.is_lent.set(true);
        (self.lent, self.has_recalled) = (self.lent | bit(occupant), false);
    }

    /// Passes `work` and the seat to a deputy, or returns the work if this thread is to run it.
    #[inline]
    pub(super) fn lend_if_needed(
        &mut self,
        occupant: &Occupant<'_>,
        work: Work,
        is_unrelated: bool,
        awaited: Ancestor,
    ) -> Option<Work> {
        let is_unsafe_on_top = || {
            let frame = local::frame();
            let may_wait_for_task = || {
                let is_needed = matches!(work, Work::Broadcast(_)) || work.is_under(awaited);
                !is_needed && !work.is_under(frame.task_root())
            };
            (is_unrelated && occupant.role == Role::Borrower)
                || (frame.traits().has(Traits::IN_TASK) && may_wait_for_task())
        };
        if occupant.needs_own_thread(&work) || is_unsafe_on_top() {
            self.lend(occupant, work)
        } else {
            Some(work)
        }
    }

    /// Returns the work if there can be no deputy.
    #[cold]
    fn lend(&mut self, occupant: &Occupant<'_>, mut work: Work) -> Option<Work> {
        if !occupant.scheduler.has_threads() {
            return Some(work);
        }
        let needs_own_thread = occupant.needs_own_thread(&work);
        if let Work::Broadcast(turn) = &mut work {
            turn.is_isolated = local::frame().traits().has(Traits::ISOLATED);
        }
        let Occupant { scheduler, seat, index, .. } = *occupant;
        match seat.tenancy.lend(occupant.as_tenant(), work, needs_own_thread) {
            Deputy::OwnThread => seat.sleepers.own_thread.unpark(),
            Deputy::OwnTenant => {}
            Deputy::StandIn(tenant, work) => {
                if let Some(refused) = scheduler.start_stand_in(index, tenant, work) {
                    seat.tenancy.cancel_loan(occupant.tenant);
                    return Some(refused);
                }
            }
        }
        self.add(occupant);
        None
    }
}

impl Occupant<'_> {
    #[inline]
    fn has_returned(&self) -> bool {
        self.is_lent.get() && self.seat.tenancy.is_held_by(self.tenant)
    }

    fn as_tenant(&self) -> Tenant {
        let is_own_thread = self.role == Role::Own;
        Tenant { number: self.tenant, parker: local::parker(), is_own_thread, need: Need::None }
    }

    #[inline]
    fn needs_own_thread(&self, work: &Work) -> bool {
        let is_for_own_threads =
            matches!(work, Work::Broadcast(turn) if turn.notice().is_for_own_threads);
        (is_for_own_threads && self.role != Role::Own) || !self.is_usable()
    }

    /// Runs `work` here or on a deputy, and returns when this thread has the seat again.
    pub(super) fn run_or_lend(&self, work: Work, is_unrelated: bool) {
        self.run_unless_lent(|loans| {
            loans.lend_if_needed(self, work, is_unrelated, Ancestor::NONE)
        });
    }

    /// The same for a yield.
    pub(super) fn yield_to(&self, work: Work, is_unrelated: bool) {
        let (here, outer) = (ptr::from_ref(&work).addr(), self.first_yield.get());
        let first = if outer == 0 { here } else { outer };
        self.first_yield.set(first);
        // A broadcast belongs on this thread, and an isolated one would not serve a deputy's calls.
        let must_stay = matches!(work, Work::Broadcast(_)) || Wait::is_isolated();
        if must_stay || first.abs_diff(here) < NESTED_YIELD_BYTES {
            self.run_or_lend(work, is_unrelated);
        } else {
            self.run_unless_lent(|loans| loans.lend(self, work));
        }
        self.first_yield.set(outer);
    }

    fn run_unless_lent(&self, lend: impl FnOnce(&mut Loans) -> Option<Work>) {
        let mut wait = Wait::new(Ancestor::NONE, &self.scheduler.settings.spin);
        unwind::forbid(|| match lend(&mut wait.loans) {
            mut work @ Some(_) => drop(self.execute(&mut work, How::default())),
            None => _ = wait.until(&Latch::new(0)),
        });
    }

    /// Between two pieces of a long loop, lets another caller's call go first if it has no seat.
    ///
    /// Only a thread with nothing but that loop on its stack does so, since it holds no lock.
    #[inline(always)]
    pub(crate) fn let_call_pass(&self) {
        if self.scheduler.injector.starts_with_call() {
            self.run_waiting_call();
        }
    }

    #[cold]
    fn run_waiting_call(&self) {
        let frame = local::frame();
        let is_long =
            |(base, began)| base == frame && Moment::now().nanos_since(began) >= PATIENCE_NANOS;
        let is_call = |_, member: Option<&Member>| member.is_some_and(|it| it.group().is_call);
        if self.base_loop.get().is_some_and(is_long)
            && self.has_spare_work()
            && !frame.traits().has(Traits::ISOLATED)
            && !self.scheduler.has_free_seat()
            && let Some(call) = self.scheduler.injector.pop_first(is_call)
        {
            let base = self.base_loop.take();
            self.run_or_lend(Work::Task(call), true);
            self.base_loop.set(base);
        }
    }
}

impl Scheduler {
    /// Returns the work if no thread can be started.
    fn start_stand_in(&self, index: usize, tenant: usize, work: Work) -> Option<Work> {
        let (scheduler, work) = (self.share(), Arc::new(Mutex::new(Some(work))));
        let for_thread = Arc::clone(&work);
        let builder = self.settings.thread_builder().name("fork-union-stand-in".into());
        let started = builder.spawn(move || {
            let work =
                for_thread.lock().take().expect("only a thread that did not start leaves its work");
            scheduler.deputise(index, Role::StandIn, tenant, work);
        });
        started.err().and_then(|_| work.lock().take())
    }

    /// Runs `work` on a seat that has been lent to this thread, and passes the seat on.
    pub(super) fn deputise(&self, index: usize, role: Role, tenant: usize, work: Work) {
        let seat = &self.seats[index];
        seat.deputy_deques.with_one(&seat.deque, |deque| {
            // SAFETY: the seat is this tenant's until it leaves, and the deque is its alone.
            let occupant = unsafe { Occupant::new(self, index, deque, role, tenant) };
            let hooks = (role == Role::StandIn).then_some(&self.settings);
            let finished = occupant.hold(|| {
                occupant.run_hook(hooks.and_then(|hooks| hooks.on_start.as_ref()));
                let finished = unwind::forbid(|| {
                    occupant
                        .execute(&mut Some(work), How { is_unrelated: true, takes_siblings: false })
                });
                occupant.run_hook(hooks.and_then(|hooks| hooks.on_exit.as_ref()));
                finished
            });
            occupant.switch_to(Activity::Away);
            // The lender must not find its seat back and its wait not over, and look for more to lend.
            drop(finished);
            occupant.leave();
        });
    }
}
