//! Running a closure once on every seat.

use std::ptr::NonNull;

use super::execute::Work;
use super::occupant::{Occupant, Role};
use super::search::{Lead, Wanted};
use super::seat::Seat;
use super::wait::Wait;
use super::{Scheduler, Threads};
use crate::state::broadcasts::{Body, Notice, Report, Turn};
use crate::state::deque::Kind;
use crate::state::frame::{Child, Traits};
use crate::state::latch::{Finished, Group};
use crate::state::local;
use crate::sys::sync::Relaxed;
use crate::sys::unwind;

impl Scheduler {
    /// Calls `body` with each seat's index, on that seat's own thread and never on a caller that has
    /// borrowed it, and waits for all. One panic comes out, after all have finished.
    ///
    /// # Panics
    /// In the child of a `fork()`, which has none of the pool's threads.
    pub fn broadcast(&self, body: impl Fn(usize) + Sync) {
        self.broadcast_and_wait(&body, true);
    }

    /// Like [`broadcast`](Self::broadcast), but on whichever thread has each seat. The caller takes
    /// one if it may.
    #[inline]
    pub fn broadcast_on_seats(&self, body: impl Fn(usize) + Sync) {
        let body = &body;
        self.install(|| self.broadcast_and_wait(body, false));
    }

    /// Like [`broadcast`](Self::broadcast), but returns at once. A panic goes to the panic hook.
    pub fn spawn_broadcast(&self, body: impl Fn(usize) + Send + Sync + 'static) {
        self.prepare_broadcast(true);
        self.count_detached(Notice::reports(self.threads()));
        // SAFETY: the body borrows nothing, and each report is counted as a detached task.
        unsafe { self.post_without_waiting(body, None) };
    }

    /// # Panics
    /// In the child of a `fork()`.
    #[inline]
    pub(super) fn prepare_broadcast(&self, is_for_own_threads: bool) {
        assert!(
            self.settings.threads != Threads::LeftInParent,
            "cannot broadcast in a forked child process: the pool's threads exist only in the parent"
        );
        if is_for_own_threads && self.has_threads() {
            if !self.has_thread_state.load(Relaxed) {
                self.has_thread_state.store(true, Relaxed);
            }
            self.with_occupant(|own| own.map(Occupant::prepare_to_post));
        }
    }

    /// # Safety
    /// `group`, or else the pool's count of detached tasks, has a count for each report. What `body`
    /// borrows outlives them.
    pub(super) unsafe fn post_without_waiting(
        &self,
        body: impl Fn(usize) + Send + Sync,
        group: Option<NonNull<Group>>,
    ) {
        // SAFETY: it is posted next, and the caller answers for the borrows.
        let notice = unsafe { Notice::owning(body, group, self.threads()) };
        // SAFETY: the notice keeps itself and its body alive, and the caller answers for the group.
        unsafe { self.broadcasts.post(notice, Wait::is_isolated()) };
        self.announce_broadcast(None);
    }

    fn broadcast_and_wait(&self, body: &Body<'_>, is_for_own_threads: bool) {
        self.prepare_broadcast(is_for_own_threads);
        let _frame = local::enter(local::frame().child());
        let group = Group::new(local::frame(), Notice::reports(self.threads()), false);
        let notice =
            Notice::new(body, Some(NonNull::from(&group)), is_for_own_threads, self.threads());
        unwind::forbid(|| {
            // SAFETY: the group counts each report, and the wait below outlasts them.
            unsafe { self.broadcasts.post(NonNull::from(&notice), Wait::is_isolated()) };
            self.announce_broadcast(self.thread_index());
            Wait::new(group.frame.as_ancestor(), &self.settings.spin).until(&group.latch);
        });
        group.resume_panic();
    }

    #[inline]
    pub(super) fn has_broadcast_for(&self, seat: &Seat) -> bool {
        self.broadcasts.has_next(&seat.progress.broadcasts)
    }
}

impl Occupant<'_> {
    fn prepare_to_post(&self) {
        self.seat.progress.spawns_at_post.store(self.spawn_mark(), Relaxed);
        self.seat.progress.has_posted.store(true, Relaxed);
        self.notice_closing();
    }

    /// A task or `join` half that was offered at this seat before it posted a broadcast. Every other
    /// thread may be inside the broadcast, waiting for that.
    fn take_earlier_work(&self) -> Option<Work> {
        (!Wait::is_isolated()).then_some(())?;
        let mark = self.seat.progress.spawns_at_post.load(Relaxed);
        let is_earlier = |number: usize| number.wrapping_sub(mark).cast_signed() < 0;
        let queue = &self.seat.queue;
        let task = queue.pop_newest(|number, _| is_earlier(number));
        task.or_else(|| queue.pop_first(|number, _| is_earlier(number))).map(Work::Task).or_else(
            || {
                let offers = || self.deque.deque().first().offers();
                loop {
                    let half =
                        offers().filter(|offer| offer.label().kind() == Kind::Half).last()?;
                    if let work @ Some(_) = self.take(Lead::Offer(half), Wanted::Anything) {
                        return work;
                    }
                }
            },
        )
    }

    /// Takes this seat's next turn, or what must come before that.
    #[inline]
    pub(super) fn take_broadcast(&self) -> Option<Work> {
        if self.seat.progress.has_posted.load(Relaxed) {
            match self.take_earlier_work() {
                None => self.seat.progress.has_posted.store(false, Relaxed),
                earlier => return earlier,
            }
        }
        // SAFETY: only a thread that has the seat takes work on it.
        let turn = unsafe {
            self.scheduler.broadcasts.take_next(&self.seat.progress.broadcasts, self.index)
        }?;
        self.notice_closing();
        Some(Work::Broadcast(turn))
    }

    /// Has a borrower stay out from now on, if the pool has closed to callers.
    #[inline]
    fn notice_closing(&self) {
        if self.role == Role::Borrower
            && self.scheduler.is_closed()
            && !self.stays_out.replace(true)
        {
            // Each fork under way then checks before it takes its second half back.
            self.count_spawn();
        }
    }

    #[inline(never)]
    pub(super) fn run_broadcast(&self, turn: Turn) -> Finished {
        self.run_in(turn.group(), || {
            let _frame = turn.is_isolated.then(|| {
                let child = local::frame().child();
                let traits = child.traits.with(Traits::ISOLATED).with(Traits::ON_LOAN);
                local::enter(Child { traits, ..child })
            });
            turn.run();
        });
        let Some(Report { member, keeper }) = turn.end() else { return Finished::UNAWAITED };
        if keeper.is_some() {
            self.run_in(member.as_ref().map(|member| member.group()), || drop(keeper));
        }
        self.scheduler.finish(member)
    }
}
