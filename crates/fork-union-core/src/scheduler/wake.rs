//! Waking sleepers when work appears or ends. `state/sleepers.rs` argues why none is overlooked.
//!
//! A thread that offers work wakes at most one idle thread, and none while an earlier wake-up is
//! still under way. The woken thread first counts itself out of `waking`, then looks at all the work
//! there is and wakes a few more. So an offer that skipped its wake-up is seen by that look, and
//! wake-ups fan out without costing the caller more than one system call.
//!
//! A seat that is lent has no use for its thread. If only such seats sleep, they are marked as
//! missed, and their borrowers look for work as they leave.

use super::Scheduler;
use crate::state::desk::Desk;
use crate::state::frame::{FrameId, Lineage};
use crate::state::job::Origin;
use crate::sys::sync::{SeqCst, fence};
use crate::sys::unwind;

const FAN_OUT: usize = 2;

impl Scheduler {
    /// Follows the `SeqCst` write that offers work of this lineage.
    #[inline]
    pub(super) fn announce(&self, lineage: Lineage<'_>, origin: Origin) {
        if self.waiting.any() {
            self.wake_holders(&|awaited| lineage.is_below(awaited));
        }
        // The origin is lent until this work is done, so its thread is of no use.
        if self.idle.any_but(origin.0.into()) {
            self.wake_idle(origin);
        }
    }

    /// Follows the `SeqCst` write that ends a fork's job, whose owner holds a seat.
    #[inline]
    pub(super) fn job_finished(&self, frame: FrameId) {
        if self.waiting.any() {
            self.wake_holders(&|awaited| awaited == frame);
        }
    }

    /// Follows the `SeqCst` write that ends anything else that a thread can wait for.
    #[inline]
    pub(super) fn finished(&self, frame: FrameId) {
        self.job_finished(frame);
        if self.guests.any() {
            self.guests.wake(frame);
        }
    }

    #[cold]
    pub(super) fn wake_holders(&self, concerns: &dyn Fn(FrameId) -> bool) {
        for seat in self.waiting.iter() {
            let bed = &self.desks[seat].bed;
            if concerns(bed.awaited()) && self.waiting.remove(seat) {
                bed.holder.unpark();
            }
        }
    }

    /// Gets one more idle thread looking for work.
    #[cold]
    pub(super) fn wake_idle(&self, origin: Origin) {
        unwind::forbid(|| {
            // Signed, since a woken thread can count itself out before its waker counts it in.
            if self.waking.load(SeqCst).cast_signed() <= 0 {
                self.wake_one(origin);
            }
        });
    }

    fn wake_one(&self, origin: Origin) {
        let sleepers = || self.idle.iter().filter(|&seat| seat != usize::from(origin.0));
        let door = |seat: usize| &self.desks[seat].door;
        // Highest first, which leaves seat 0 to callers. A seat with a share waiting comes before all.
        let mut addressed = sleepers().filter(|&seat| !door(seat).inbox.is_empty());
        _ = addressed.any(|seat| door(seat).is_free() && self.wake_thread(seat))
            || sleepers().any(|seat| door(seat).is_free() && self.wake_thread(seat))
            || sleepers().any(|seat| !door(seat).mark_missed() && self.wake_thread(seat));
    }

    /// Wakes a seat's own thread, unless it is awake or someone else just has.
    pub(super) fn wake_thread(&self, seat: usize) -> bool {
        if !self.has_threads() {
            self.stand_in();
            return true;
        }
        let is_mine_to_wake = self.idle.contains(seat) && self.idle.remove(seat);
        if is_mine_to_wake {
            self.waking.fetch_add(1, SeqCst);
            self.desks[seat].bed.own_thread.unpark();
        }
        is_mine_to_wake
    }

    /// The duty of a thread that `wake_thread` has woken.
    pub(super) fn relay(&self, desk: &Desk) {
        self.waking.fetch_sub(1, SeqCst);
        fence(SeqCst); // Against the offers whose owners saw this wake-up under way.
        let is_needed = |&seat: &usize| {
            self.has_broadcast_for(&self.desks[seat]) && self.desks[seat].door.is_free()
        };
        self.idle
            .iter()
            .filter(is_needed)
            .filter(|&seat| self.wake_thread(seat))
            .take(FAN_OUT)
            .count();
        // This thread takes one piece of the other work itself, unless it has a prior duty. Its own
        // queue is one, since only thieves announce what they leave.
        let is_bound = !desk.door.errand.is_empty()
            || self.has_broadcast_for(desk)
            || desk.queue.has(self.runnable());
        let own = usize::from(!is_bound);
        for _ in own..self.count_work(own + FAN_OUT) {
            self.wake_one(Origin::NONE);
        }
    }
}
