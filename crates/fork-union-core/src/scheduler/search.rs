//! Finding work. A search only reads, so it costs other threads little and never holds them up.

use super::Scheduler;
use super::execute::Work;
use super::occupant::Occupant;
use super::seat::Seat;
use super::spin::{MOVE_NANOS, Step};
use crate::state::backlog::Take;
use crate::state::deque::{Kind, Offer, Slot};
use crate::state::frame::Ancestor;
use crate::state::latch::Event;
use crate::state::queue::Queue;
use crate::sys::clock::{self, Moment};
use crate::sys::sync::{Relaxed, spin_loop};

/// How many other seats a look and a sweep cover. Successive ones go round all that are active.
const SEATS_A_LOOK: usize = 2;
const SEATS_A_SWEEP: usize = 8;

/// Which work a thread will take, besides broadcasts.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    /// As an idle thread does.
    Anything,
    /// The same but for invitations, as a yield does.
    Pending,
    /// What descends from the thing that it waits for. Queues are searched near their ends only,
    /// unless the flag is set.
    Under(Ancestor, bool),
    /// Anybody's tasks, calls and `join` halves, but no piece of a loop.
    Unrelated,
}

/// Where a search has seen work.
#[derive(Clone, Copy)]
pub(super) enum Lead<'a> {
    Broadcast,
    Offer(Offer<'a>),
    Queue(&'a Queue),
    Backlog,
}

impl Wanted {
    #[inline]
    fn accepts(self, offer: Offer<'_>) -> bool {
        match self {
            Self::Anything | Self::Pending => true,
            Self::Under(ancestor, _) => offer.frame().descends_from(ancestor),
            Self::Unrelated => offer.label().kind() == Kind::Half,
        }
    }

    #[inline]
    fn in_queue(self, queue: &Queue, step: Step) -> Option<Lead<'_>> {
        let has_task = match self {
            Self::Anything | Self::Pending | Self::Unrelated => queue.has_tasks(),
            Self::Under(ancestor, is_thorough) => {
                queue.ends_under(ancestor)
                    || (step == Step::Last && queue.has_task_under(ancestor, is_thorough))
            }
        };
        has_task.then_some(Lead::Queue(queue))
    }

    #[inline]
    fn in_backlog(self) -> Option<Take> {
        match self {
            Self::Anything | Self::Pending => Some(Take::Any),
            Self::Under(..) => None,
            Self::Unrelated => Some(Take::Demanded),
        }
    }
}

impl Scheduler {
    /// Whether an idle thread would find anything but a broadcast.
    pub(super) fn has_work(&self) -> bool {
        let has_work = |seat: &Seat| {
            seat.queue.has_tasks()
                || seat.deques().any(|deque| deque.first().offers().next().is_some())
        };
        self.injector.has_tasks()
            || self.invitations.has_tasks()
            || self.has_background(Take::Any)
            || self.sleep.active.iter().any(|index| has_work(&self.seats[index]))
    }

    /// Whether more seats have lately had work than a sweep covers. A small pool never is.
    pub(super) fn is_busy(&self) -> bool {
        self.sleep.active.len() > SEATS_A_SWEEP
    }

    /// A number that changes whenever any thread forks or spawns.
    pub(super) fn activity(&self) -> u64 {
        let activity = |seat: &Seat| {
            [seat.deque.first().activity(), seat.progress.spawns.load(Relaxed) as u64]
        };
        self.sleep
            .active
            .iter()
            .flat_map(|index| activity(&self.seats[index]))
            .fold(0, u64::wrapping_add)
    }

    /// None counts until every thread has started, as a spawn handler may hold one back for good.
    pub(super) fn free_seats(&self) -> impl Iterator<Item = &Seat> {
        self.seats.iter().filter(|seat| seat.occupancy.is_free() && self.unstarted.has_happened())
    }

    pub(super) fn has_free_seat(&self) -> bool {
        self.free_seats().next().is_some()
    }
}

impl<'a> Occupant<'a> {
    /// Looks where a thread can without taking anything from another: at broadcasts and its own queue.
    #[inline]
    pub(super) fn search_own(&self) -> Option<Lead<'a>> {
        if self.scheduler.has_broadcast_for(self.seat) {
            return Some(Lead::Broadcast);
        }
        Wanted::Anything.in_queue(&self.seat.queue, Step::Poll)
    }

    /// Looks at what the seats have on offer.
    #[inline]
    pub(super) fn search_seats(&self, wanted: Wanted, step: Step) -> Option<Lead<'a>> {
        let hinted = self.seat.hint.get().and_then(|slot| self.search_from(slot, wanted, step));
        let seats = match step {
            _ if hinted.is_some() => return hinted,
            Step::Poll => return None,
            Step::Look => SEATS_A_LOOK,
            Step::Sweep => SEATS_A_SWEEP,
            Step::Last => usize::MAX,
        };
        for index in self.scheduler.sleep.active.around(self.last_victim.get()).take(seats) {
            let seat = &self.scheduler.seats[index];
            let offer =
                seat.deques().find_map(|deque| self.search_from(deque.first(), wanted, step));
            if let Some(lead) = offer.or_else(|| wanted.in_queue(&seat.queue, step)) {
                self.suspect(index);
                return Some(lead);
            }
            self.last_victim.set(index);
        }
        None
    }

    /// Has the next search begin at seat `index`.
    #[inline]
    pub(super) fn suspect(&self, index: usize) {
        self.last_victim.set(index + 1);
    }

    /// Looks at what was queued for the pool as a whole. Background tasks come last of all.
    #[inline]
    pub(super) fn search_pool(&self, wanted: Wanted, step: Step) -> Option<Lead<'a>> {
        let Scheduler { injector, invitations, .. } = self.scheduler;
        let invitation = || match wanted {
            Wanted::Anything | Wanted::Under(..) => wanted.in_queue(invitations, step),
            Wanted::Pending | Wanted::Unrelated => None,
        };
        let background =
            || self.scheduler.has_background(wanted.in_backlog()?).then_some(Lead::Backlog);
        wanted
            .in_queue(injector, step)
            .or_else(|| (step > Step::Poll).then(|| invitation().or_else(background))?)
    }

    pub(super) fn search(&self, wanted: Wanted, step: Step) -> Option<Lead<'a>> {
        self.search_seats(wanted, step).or_else(|| self.search_pool(wanted, step))
    }

    #[inline]
    fn search_from(&self, slot: &'a Slot, wanted: Wanted, step: Step) -> Option<Lead<'a>> {
        let is_open = |offer: &Offer<'_>| step >= Step::Sweep || !self.is_for_another(*offer);
        slot.offers().filter(is_open).find(|&offer| wanted.accepts(offer)).map(Lead::Offer)
    }

    /// Whether it is a share for another seat, whose thread may be about to take it.
    #[inline]
    fn is_for_another(&self, offer: Offer<'_>) -> bool {
        offer
            .label()
            .addressee()
            .is_some_and(|seat| seat != self.index && !self.scheduler.sleep.is_idle(seat))
    }

    /// Gives an offer a moment to be withdrawn, taken by the seat it is for, or made public, where
    /// that is likely to save time. `None` if it is gone.
    #[inline]
    pub(super) fn confirm(&self, lead: Lead<'a>, must_last: bool) -> Option<Lead<'a>> {
        let Lead::Offer(mut offer) = lead else { return Some(lead) };
        let must_last = must_last || self.is_for_another(offer);
        if (offer.is_public() && !must_last) || !clock::RUNS || self.deque.owns(offer.slot) {
            return Some(lead);
        }
        if !offer.is_public() {
            offer.ask_to_publish();
        }
        let began = Moment::now();
        while (must_last || !offer.is_public()) && Moment::now().nanos_since(began) < MOVE_NANOS {
            spin_loop();
            offer = offer.again().filter(|offer| !offer.is_taken())?;
        }
        Some(Lead::Offer(offer))
    }

    /// Takes what a search has seen, unless another thread was quicker. This one must have the seat.
    #[inline]
    pub(super) fn take(&self, lead: Lead<'a>, wanted: Wanted) -> Option<Work> {
        match (lead, wanted) {
            (Lead::Broadcast, _) => self.take_broadcast(),
            (Lead::Offer(offer), _) => self.take_offer(offer),
            (Lead::Queue(queue), Wanted::Under(ancestor, is_thorough)) => {
                queue.pop_under(ancestor, is_thorough).map(Work::Task)
            }
            (Lead::Queue(queue), _) if std::ptr::eq(queue, &self.seat.queue) => {
                queue.pop_newest(|_, _| true).map(Work::Task)
            }
            (Lead::Queue(queue), _) => queue.pop_oldest().map(|stolen| Work::Task(stolen.task)),
            (Lead::Backlog, _) => self.scheduler.start_background(wanted.in_backlog()?),
        }
    }

    #[inline]
    fn take_offer(&self, offer: Offer<'a>) -> Option<Work> {
        let (job, frame) = offer.take(self.index, &self.deque)?;
        let label = offer.label();
        if label.addressee().is_none() && !self.deque.owns(offer.slot) {
            // The next job is likely to be the oldest of the same seat.
            let oldest = self.scheduler.seats[offer.slot.seat()].deque.first();
            // SAFETY: a search sees only this pool's slots.
            unsafe { self.seat.hint.set(if offer.slot.is_far_up() { offer.slot } else { oldest }) };
        }
        Some(Work::Job(job, frame, label.kind()))
    }
}
