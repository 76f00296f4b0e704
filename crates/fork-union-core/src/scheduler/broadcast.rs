//! Running a closure once on every seat.

use std::sync::Arc;

use super::execute::Then;
use super::find::Work;
use super::seat::Seat;
use super::{Scheduler, Staffing, Wait};
use crate::state::bulletin::{Posted, Terms};
use crate::state::group::Group;
use crate::state::job::Origin;
use crate::state::ticket::Kind;
use crate::sys::sync::write_then_read;
use crate::sys::unwind;

type ScopedBody<'a> = dyn Fn(usize) + Send + Sync + 'a;

impl Scheduler {
    /// Calls `body` with each seat's index, on that seat's own thread and never on a caller that has
    /// borrowed it, and waits for all. One panic comes out, after all have finished.
    ///
    /// # Panics
    /// In the child of a `fork()`, which has none of the pool's threads.
    pub fn broadcast(&self, body: impl Fn(usize) + Sync) {
        self.broadcast_and_wait(&body, true);
    }

    /// Like [`broadcast`](Self::broadcast), but returns at once. A panic goes to the panic hook.
    pub fn spawn_broadcast(&self, body: impl Fn(usize) + Send + Sync + 'static) {
        self.refuse_forked_child();
        let frame = self.count_detached(self.threads()).id();
        // SAFETY: it borrows nothing, and the count is one task a seat.
        unsafe {
            self.post(
                Terms { frame, kind: Kind::Spawned, own_threads: true, waiter: None },
                Arc::new(body),
            )
        };
    }

    pub(super) fn refuse_forked_child(&self) {
        assert!(
            self.settings.staffing != Staffing::ForkedChild,
            "cannot broadcast in a forked child process: the pool's threads exist only in the parent"
        );
    }

    pub(crate) fn broadcast_and_wait(&self, body: &(dyn Fn(usize) + Sync), own_threads: bool) {
        self.refuse_forked_child();
        let group = Group::new();
        let waiter = self.thread_index().map(|index| index as u16);
        let terms = Terms { frame: group.id(), kind: Kind::Scoped, own_threads, waiter };
        let wait = Wait::in_pool(self, group.id());
        // SAFETY: this seat's part and the wait both come before the return, and neither unwinds.
        if let Some((posted, round)) = unsafe { self.bulletin.post_express(terms, body) } {
            self.announce_broadcast();
            unwind::forbid(|| self.with_seat(|seat| seat.map(|seat| seat.run_broadcasts(posted))));
            wait.until(&|_| self.bulletin.express_is_done(round));
            self.bulletin.free_express();
        } else {
            group.add(self.threads());
            // SAFETY: the group counts one task a seat, and the wait outlasts them.
            unsafe { self.post(terms, Arc::new(body)) };
            wait.until(&|_| group.is_done());
        }
        group.resume_panic();
    }

    /// # Safety
    /// `terms.frame` counts one task for each seat, and what `body` borrows outlives them.
    pub(super) unsafe fn post(&self, terms: Terms, body: Arc<ScopedBody<'_>>) {
        // SAFETY: the contract is the same.
        unsafe { self.bulletin.post(terms, body) };
        self.announce_broadcast();
    }

    #[inline]
    fn announce_broadcast(&self) {
        write_then_read();
        if self.waiting.any() {
            self.wake_holders(&|_| true);
        }
        // A borrower runs its seat's part as it waits, or wakes the seat's thread as it leaves.
        let own = self.thread_index().map_or(Origin::NONE, |index| Origin(index as u16));
        if self.idle.any_but(own.0.into()) {
            self.wake_idle(own);
        }
    }
}

impl Seat<'_> {
    #[inline]
    fn run_broadcasts(&self, posted: Posted) {
        while let Some(notice) =
            self.scheduler.bulletin.read(&self.desk.tally.broadcasts_read, posted)
        {
            self.perform(Work::Broadcast(notice), Then::Return);
        }
    }
}
