//! Running pending work of any lineage: for user code that yields, and in a pool without threads.

use super::Scheduler;
use super::execute::Then;
use super::find::{claim, first_found, or_else};
use super::seat::Seat;
use crate::state::queue::Kinds;
use crate::state::wanted::{Miss, Wanted};
use crate::sys::spin::Step;
use crate::sys::sync::thread;

/// Where [`Scheduler::run_one`] looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// At what this thread has queued or offered, and at broadcasts.
    Own,
    /// In the whole pool.
    Everywhere,
}

impl Scheduler {
    /// Runs one piece of pending work, whatever it belongs to, and tells whether there was any.
    /// `None` if this thread is not running this pool's work.
    pub fn run_one(&self, search: Search) -> Option<bool> {
        self.with_seat(|seat| seat.map(|seat| seat.run_one(search)))
    }

    /// Whether this thread has queued or offered work that has not started. `None` if it is not
    /// running this pool's work.
    pub fn has_own_work(&self) -> Option<bool> {
        self.with_seat(|seat| seat.map(|seat| seat.desk.has_work(Kinds::ALL, true, false)))
    }

    /// Does the work of a pool without threads, or leaves it to the caller that is in there now.
    #[cold]
    pub(super) fn stand_in(&self) {
        let door = &self.desks[0].door;
        loop {
            if door.try_borrow() {
                let seat = Seat::new(self, 0, true);
                seat.hold(|| while seat.run_one(Search::Everywhere) {});
                door.give_back();
                if !self.has_work_after_fence() && !self.has_broadcast_for(&self.desks[0]) {
                    return;
                }
            } else if door.mark_missed() {
                return;
            }
        }
    }
}

impl Seat<'_> {
    fn run_one(&self, search: Search) -> bool {
        loop {
            let found = self.take_own(Kinds::ALL, Wanted::Anything);
            let latest_first = self.desk.offers.oldest_first().rev();
            let found =
                or_else(found, || first_found(latest_first, |slot| claim(slot, Wanted::Anything)));
            match or_else(found, || match search {
                Search::Own => self.take_broadcast(),
                Search::Everywhere => self.find(Wanted::Anything, Step::Sleep),
            }) {
                Ok(work) => {
                    self.perform(work, Then::Return);
                    return true;
                }
                Err(Miss::Nothing) => return false,
                Err(Miss::Contended) => thread::yield_now(),
            }
        }
    }
}
