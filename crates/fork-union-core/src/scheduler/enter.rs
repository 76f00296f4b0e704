//! Getting a call onto a seat: one already held, a borrowed one, or another thread's.

use std::ptr::NonNull;
use std::time::Duration;

use super::occupant::{Occupant, Role};
use super::spin::{self, Watch};
use super::stats::{Activity, HandOver};
use super::wait::Wait;
use super::{Callers, Order, Scheduler};
use crate::state::frame::{Child, Traits};
use crate::state::latch::{Group, Member};
use crate::state::local;
use crate::state::task::{Body, Task};
use crate::sys::once::{self, Once};
use crate::sys::sync::{AtomicBool, Relaxed};
use crate::sys::unwind;

type Call<'a> = &'a mut (dyn for<'pool> once::Call<Occupant<'pool>> + Send);

impl Scheduler {
    /// Runs `body` in this pool, which makes it the current one.
    ///
    /// The calling thread runs it if callers take part and a seat is free. Otherwise one of the
    /// pool's threads does, while the caller waits.
    #[inline]
    pub fn install<R: Send>(&self, body: impl FnOnce() -> R + Send) -> R {
        self.enter(|_| body())
    }

    #[inline]
    pub(crate) fn enter<R: Send>(&self, body: impl FnOnce(&Occupant<'_>) -> R + Send) -> R {
        let mut body = Once::new(body);
        self.call(&mut body);
        body.result.expect("a call runs once or panics")
    }

    fn call(&self, call: Call<'_>) {
        Occupant::with_held(|held| match held.unlent().find(|occupant| occupant.is_in(self)) {
            Some(occupant) if occupant.is_usable() => {
                let _current = occupant.make_current();
                call.call(occupant);
            }
            Some(_) => self.hand_over(call, HandOver::AfterBroadcast),
            None => match self.take_seat() {
                Ok(index) => self.borrow(index, call),
                Err(reason) => self.hand_over(call, reason),
            },
        });
    }

    /// Takes the first free seat, unless that would overtake work that was queued first: the call
    /// might block on it.
    #[inline]
    fn take_seat(&self) -> Result<usize, HandOver> {
        self.admit_caller()?;
        if self.injector.has_tasks() {
            return Err(HandOver::NoSeat);
        }
        let mut seats = self.seats.iter();
        seats
            .position(|seat| !seat.queue.has_tasks() && seat.occupancy.try_take())
            .ok_or(HandOver::NoSeat)
    }

    #[inline]
    fn admit_caller(&self) -> Result<(), HandOver> {
        match self.settings.callers {
            Callers::StayOut => Err(HandOver::ByChoice),
            Callers::TakePartIfSafe(_) if self.is_closed() => Err(HandOver::AfterBroadcast),
            Callers::TakePartIfSafe(is_in_runtime) if is_in_runtime() => Err(HandOver::InRuntime),
            Callers::TakePart | Callers::TakePartIfSafe(_) => Ok(()),
        }
    }

    /// Whether this pool's work may run on the calling thread.
    pub fn may_run_here(&self) -> bool {
        self.thread_index().is_some() || self.admit_caller().is_ok()
    }

    /// Whether callers, having taken part so far, now stay out.
    #[inline]
    pub(super) fn is_closed(&self) -> bool {
        matches!(self.settings.callers, Callers::TakePartIfSafe(_))
            && self.has_thread_state.load(Relaxed)
    }

    /// The frame of a call from outside. Loops in another pool do not crowd this one.
    #[inline]
    fn call_frame() -> Child {
        let child = local::frame().child();
        Child { traits: child.traits.without(Traits::CROWDED), ..child }
    }

    /// Runs `call` on a seat that this thread has taken, and gives the seat back.
    #[inline(never)]
    pub(super) fn borrow(&self, index: usize, call: Call<'_>) {
        let seat = &self.seats[index];
        // SAFETY: the seat is taken until the end of this function, and its first deque goes with it.
        let occupant = unsafe { Occupant::new(self, index, &seat.deque, Role::Borrower, 0) };
        self.counters.count_call(index);
        let child = Self::call_frame();
        let frame = local::enter(Child { traits: child.traits.on_borrowed(seat), ..child });
        occupant.switch_to(Activity::Working);
        let outcome = occupant.hold(|| unwind::catch(|| call.call(&occupant)));
        occupant.switch_to(Activity::Away);
        drop(frame);
        occupant.leave();
        unwind::resume(outcome);
    }

    /// Queues `call` for the pool's threads, and waits for it.
    ///
    /// If one of them is awake, the caller first *watches* for a few microseconds, and meanwhile
    /// nobody is woken for the call or its jobs. A short call then leaves the other threads asleep,
    /// and its caller has a core to spin on.
    #[inline(never)]
    fn hand_over(&self, call: Call<'_>, reason: HandOver) {
        self.counters.count_hand_over(reason);
        let _frame = local::enter(Self::call_frame());
        let watches = self.threads_awake() > 0 && (!Self::is_seated() || self.has_free_seat());
        let (group, is_watching) = (Group::new(local::frame(), 1, true), &AtomicBool::new(watches));
        let run = move |_| {
            Occupant::with_current(|current| {
                let occupant = current.expect("tasks run on a seat");
                let outer = occupant.watcher.replace(is_watching);
                let outcome = unwind::catch(|| call.call(occupant));
                occupant.watcher.set(outer);
                unwind::resume(outcome);
            });
        };
        // SAFETY: the wait below outlasts the task.
        let body = unsafe { Body::new(run) };
        // SAFETY: the group's one count is this task's, and the wait below is for its latch.
        let member = Some(unsafe { Member::new(NonNull::from(&group)) });
        self.injector.push(Task { body, member }, Order::Lifo, 0);
        unwind::forbid(|| {
            let watch = Watch::start();
            if watches {
                if watch.sees(&group.latch, self.settings.spin) {
                    return;
                }
                is_watching.store(false, Relaxed);
                self.stop_watching();
            }
            if !watches || self.injector.has_tasks() {
                self.announce_task(group.frame);
            }
            let spin =
                if self.needs_callers_core() { &Duration::ZERO } else { &self.settings.spin };
            Wait::for_own_work(group.frame.as_ancestor(), spin).until(&group.latch);
            watch.stop();
        });
        group.resume_panic();
    }

    /// Whether the pool has a thread awake for every core and none on the caller's. Two of them then
    /// share a core, and the OS moves one only if the caller sleeps.
    fn needs_callers_core(&self) -> bool {
        self.settings.cores.is_some_and(|cores| self.threads_awake() >= cores)
            && !spin::offer_core()
    }
}

impl Occupant<'_> {
    /// Gives the seat to its next tenant, or frees it.
    #[inline]
    pub(super) fn leave(&self) {
        if self.seat.tenancy.pass_on(self.tenant) {
            return;
        }
        if self.role == Role::Own {
            self.seat.occupancy.vacate();
        } else if self.seat.occupancy.give_back() {
            self.scheduler.wake_for_missed_seat();
        }
    }
}
