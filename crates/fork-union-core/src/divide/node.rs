//! Running the parts of a loop. It is compiled once for all loops.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Grain;
use super::pace::Pace;
use super::part::AnyPart;
use super::plan::{Cut, Plan};
use super::terms::{NO_LIMITS, Terms};
use crate::scheduler::{Offer, Scheduler, Seat, in_turn};
use crate::sys::unwind;

/// Which scheduler runs a loop.
#[derive(Clone, Copy)]
pub(super) enum Venue<'a> {
    Given(&'a Scheduler),
    CurrentOr(fn() -> &'static Scheduler),
}

impl Terms {
    pub(super) fn run_in(&self, venue: Venue<'_>, whole: &mut dyn AnyPart) {
        Scheduler::with_current(|current| {
            let scheduler = match venue {
                Venue::Given(scheduler) => scheduler,
                Venue::CurrentOr(otherwise) => current.unwrap_or_else(|| otherwise()),
            };
            scheduler.with_usable_seat(|seat| match seat {
                Some(seat) => self.run_on(seat, whole),
                None => scheduler.enter(|seat| self.run_on(seat, whole)),
            });
        });
    }

    #[inline(always)]
    fn run_on(&self, seat: &Seat<'_>, whole: &mut dyn AnyPart) {
        let Self { run, grain, .. } = *self;
        if run.len <= 1 && grain != Grain::Unindexed {
            return whole.run(seat.index);
        }
        let stake = self.stake(seat.scheduler.threads());
        let (outlook, began) = run.begin(seat, stake);
        let helped_items = seat.helped_items.get();
        conquer(whole, seat, run.len, self.plan(seat, stake, outlook));
        run.end(outlook, began, seat.helped_items.get() != helped_items);
    }
}

#[inline(always)]
fn conquer(part: &mut dyn AnyPart, seat: &Seat<'_>, len: usize, plan: Plan) {
    if plan.is_whole(len) { part.run(seat.index) } else { cut_up(part, seat, len, plan) }
}

#[inline(never)]
fn cut_up(part: &mut dyn AnyPart, seat: &Seat<'_>, len: usize, plan: Plan) {
    let limits = if plan.has_limits() { part.piece_limits() } else { NO_LIMITS };
    let mut pace = Pace::default();
    let cut = plan.cut(len, limits, &mut pace);
    part.split(&mut Node { seat, len, limits, pace, cut });
}

/// The scheduler's side of one part of a loop.
pub(super) struct Node<'a> {
    seat: &'a Seat<'a>,
    len: usize,
    limits: (usize, usize),
    pace: Pace,
    cut: Option<Cut>,
}

impl Node<'_> {
    #[inline(always)]
    pub(super) fn thread_index(&self) -> usize {
        self.seat.index
    }

    /// How many items go to the left, unless the part is to run as one piece.
    #[inline(always)]
    pub(super) fn at(&self) -> Option<usize> {
        Some(self.cut.as_ref()?.at)
    }

    #[inline(never)]
    fn bite_again(&mut self, len: usize, plan: Plan) {
        let plan = plan.next_bite(len, &mut self.pace);
        (self.len, self.cut) = (len, plan.cut(len, self.limits, &mut self.pace));
    }

    /// Runs both sides of the cut. After a bite it may leave `right` waiting, and stand for that.
    pub(super) fn run_sides(&mut self, left: &mut dyn AnyPart, right: &mut dyn AnyPart) {
        let Cut { at, left: left_plan, right: right_plan, offer } =
            *self.cut.as_ref().expect("a part is cut where its node says");
        let (seat, right_len) = (self.seat, self.len - at);
        let outcome = unwind::catch(|| match offer {
            // A piece that would find the ring full is not worth a job. The rest after a bite is.
            Some(offer)
                if offer != Offer::Piece || right_plan.follows_bite() || !seat.is_full() =>
            {
                fork(seat, offer, (left, at, left_plan), (right, right_len, right_plan))
            }
            _ => {
                let right = || conquer(right, seat, right_len, right_plan);
                in_turn(|| conquer(left, seat, at, left_plan), right);
                false
            }
        });
        match outcome {
            Ok(true) => self.bite_again(right_len, right_plan),
            Ok(false) if at == 1 && right_plan.follows_bite() => {
                seat.helped_items.set(seat.helped_items.get().wrapping_add(1));
            }
            Ok(false) => {}
            Err(payload) => {
                // Not while unwinding, when a destructor's panic would end the process.
                unwind::catch(|| left.clear()).unwrap_or_else(unwind::discard);
                unwind::catch(|| right.clear()).unwrap_or_else(unwind::discard);
                std::panic::resume_unwind(payload);
            }
        }
    }
}

type Side<'a> = (&'a mut dyn AnyPart, usize, Plan);

/// Tells whether the right side came back untouched after a bite.
#[inline(always)]
fn fork(seat: &Seat<'_>, offer: Offer, left: Side<'_>, (right, len, plan): Side<'_>) -> bool {
    // Relaxed: it is read only on the seat that wrote it.
    let (owner, left_is_done) = (seat.index, &AtomicBool::new(false));
    let run_left = |seat: &Seat<'_>| {
        conquer(left.0, seat, left.1, left.2);
        left_is_done.store(true, Relaxed);
    };
    let run_right = move |seat: &Seat<'_>| {
        let is_stolen = seat.index != owner;
        let comes_back = plan.follows_bite() && !is_stolen && left_is_done.load(Relaxed);
        if !comes_back {
            conquer(right, seat, len, plan.resumed(is_stolen));
        }
        comes_back
    };
    seat.fork::<true, _, _>(offer, run_left, run_right).1
}
