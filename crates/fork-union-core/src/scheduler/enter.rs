//! Getting a call onto a seat: one already held, a borrowed one, or another thread's.

use super::seat::Seat;
use super::{Order, Scheduler, Wait};
use crate::state::frame::FrameId;
use crate::state::group::Group;
use crate::state::job::{Job, Origin};
use crate::state::queue::Kinds;
use crate::state::task::Task;
use crate::state::ticket::Kind;
use crate::sys::once::{self, Once};
use crate::sys::sync::write_then_read;
use crate::sys::unwind;

type Call<'a> = &'a mut (dyn for<'pool> once::Call<Seat<'pool>> + Send);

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
    pub(crate) fn enter<R: Send>(&self, body: impl FnOnce(&Seat<'_>) -> R + Send) -> R {
        let mut body = Once::new(body);
        self.call(&mut body);
        body.result.expect("a call runs once or panics")
    }

    /// Calls `body` with this thread's seat, if it can run more of this pool's work there at once.
    #[inline(always)]
    pub(crate) fn with_usable_seat<R>(&self, body: impl FnOnce(Option<&Seat<'_>>) -> R) -> R {
        self.with_seat(|seat| body(seat.filter(|seat| !seat.must_delegate())))
    }

    fn call(&self, call: Call<'_>) {
        Seat::with_held(|held| match held.of(self) {
            Some(seat) if seat.must_delegate() => seat.delegate(call, None),
            Some(seat) => seat.work_on(|| call.call(seat)),
            None => match self.find_seat() {
                Some(index) => self.borrow(index, call),
                None => self.hand_over(call),
            },
        });
    }

    /// Takes a free seat, unless that would overtake work that was queued first: the call might
    /// block on it.
    #[inline]
    fn find_seat(&self) -> Option<usize> {
        let earlier = Kinds::FOREGROUND.and(self.runnable());
        if self.callers_stay_out() || self.shared.has(earlier) {
            return None;
        }
        self.desks.iter().enumerate().position(|(index, desk)| {
            if !desk.door.try_borrow() {
                return false;
            }
            let is_needed = desk.queue.has(earlier) || self.has_broadcast_for(desk);
            if is_needed {
                self.give_back(index);
            }
            !is_needed
        })
    }

    /// Runs `call` on a seat taken at its door, and gives the seat back.
    #[inline]
    fn borrow(&self, index: usize, call: Call<'_>) {
        let seat = Seat::new(self, index, true);
        let outcome = seat.hold(|| unwind::catch(|| call.call(&seat)));
        self.give_back(index);
        unwind::resume(outcome);
    }

    #[inline]
    fn give_back(&self, index: usize) {
        let desk = &self.desks[index];
        let was_missed = desk.door.give_back();
        write_then_read();
        if self.has_broadcast_for(desk) || (was_missed && self.has_work_after_fence()) {
            self.wake_idle(Origin::NONE);
        }
    }

    #[cold]
    fn hand_over(&self, call: Call<'_>) {
        let group = Group::new();
        let run = |_| Seat::with_current(|seat| call.call(seat.expect("tasks run on a seat")));
        group.add(1);
        // SAFETY: the wait below outlasts the task.
        let task = unsafe { Task::borrowing(run) };
        self.enqueue(group.lineage(), Kind::Call, Order::Fifo, task);
        Wait::in_pool(self, group.id()).until(&|_| group.is_done());
        group.resume_panic();
    }
}

impl Seat<'_> {
    /// Whether the pool has been closed to callers since this one borrowed its seat.
    #[inline]
    pub(super) fn must_delegate(&self) -> bool {
        self.borrowed && self.scheduler.callers_stay_out()
    }

    /// Has the seat's own thread run `call` on it, and nothing else, while this borrower waits.
    /// `works_under` is the call's own frame, if it has one.
    #[cold]
    pub(super) fn delegate(&self, call: Call<'_>, works_under: Option<FrameId>) {
        let job = Job::new::<Seat<'_>>(Origin::NONE, false, |seat| call.call(seat));
        let errand = job.erased();
        let earlier = self.errand.replace(Some(errand));
        // SAFETY: the wait below outlasts the job.
        let accepted = unsafe { self.desk.door.errand.offer(errand) };
        assert!(accepted, "only the seat's borrower sends errands, one at a time");
        write_then_read();
        self.scheduler.wake_thread(self.index);
        let wait = Wait::in_pool(self.scheduler, errand.frame());
        let wait = Wait { target: works_under.unwrap_or(wait.target), ..wait };
        // SAFETY: the job is on this stack.
        wait.until(&|_| unsafe { errand.is_done() });
        self.errand.set(earlier);
        // SAFETY: the job is done.
        unwind::resume(unsafe { errand.take_panic() }.map_or(Ok(()), Err));
    }
}
