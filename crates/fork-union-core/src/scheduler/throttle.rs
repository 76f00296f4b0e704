//! When a thread has enough on offer, so that it may split work without making jobs of it.

use super::Scheduler;
use super::seat::Seat;
use crate::state::offers::MOST_OFFERS;
use crate::sys::clock::Moment;

/// A half of a `join` that ends within this time would have lost a few percent to its job.
const FINE_JOIN_NANOS: u64 = 1_000;

/// Deeper joins need no job, which spares the stack.
const LONGEST_CHAIN: usize = 512;

impl Scheduler {
    /// Whether this thread holds a seat here that has enough on offer.
    #[inline(always)]
    pub(crate) fn is_saturated(&self) -> bool {
        self.with_seat(|seat| seat.is_some_and(Seat::is_saturated))
    }

    /// Whether this thread's latest offer is still untaken, so that splitting further feeds no one.
    #[inline]
    pub fn has_spare_work(&self) -> bool {
        self.with_seat(|seat| seat.is_some_and(Seat::has_spare_work))
    }
}

impl Seat<'_> {
    #[inline]
    pub(crate) fn has_spare_work(&self) -> bool {
        self.desk.offers.has_untaken(1)
    }

    /// Whether a fork would find no room for its offer.
    #[inline(always)]
    pub(crate) fn is_full(&self) -> bool {
        self.desk.offers.has_untaken(MOST_OFFERS)
    }

    #[inline(always)]
    fn is_saturated(&self) -> bool {
        self.desk.offers.has_untaken(self.enough_offers.get())
    }

    /// Until joins prove fine each gets a job, so that a long chain of them can still be shared.
    /// Far down a fine recursion the halves are small and many, so fewer offers count as enough.
    #[inline(always)]
    pub(super) fn set_join_depth(&self, depth: usize) {
        self.join_depth.set(depth);
        let is_fine = self.joins_are_fine.get() && depth > 0;
        self.joins_are_fine.set(is_fine);
        self.enough_offers.set(match depth {
            ..LONGEST_CHAIN if !is_fine => 0,
            ..MOST_OFFERS => MOST_OFFERS,
            _ => MOST_OFFERS / 2,
        });
    }

    /// Runs the second half of a `join` that there was no room to offer, and notes if it is fine.
    pub(super) fn judge_join(&self, half: &dyn Fn()) {
        let began = (!self.joins_are_fine.get()).then(Moment::now);
        half();
        if let Some(began) = began {
            self.joins_are_fine.set(Moment::now().nanos_since(began) < FINE_JOIN_NANOS);
        }
    }
}
