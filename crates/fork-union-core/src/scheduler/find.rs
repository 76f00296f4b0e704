//! Looking for work, and taking it.

use std::ptr;

use super::seat::Seat;
use super::{Order, Scheduler};
use crate::state::bulletin::Notice;
use crate::state::desk::Desk;
use crate::state::frame::FrameId;
use crate::state::job::{Claimed, Origin};
use crate::state::offers::Slot;
use crate::state::queue::{Kinds, Label, Lanes, Queue};
use crate::state::task::{Pick, Task};
use crate::state::ticket::Ticket;
use crate::state::wanted::{Miss, Wanted};
use crate::sys::spin::Step;
use crate::sys::sync::{SeqCst, fence, write_then_read};

/// How many other seats a spinning thread looks at in one go. More would keep it from its inbox.
const VICTIMS_PER_LOOK: usize = 8;

/// Work that this thread has taken, and must run.
#[must_use]
pub(super) enum Work {
    Broadcast(Notice),
    Job(Claimed),
    Task(Ticket, Task),
}

impl Work {
    /// What it runs under, unless that is the frame of all detached tasks.
    pub(super) fn frame(&self) -> Option<FrameId> {
        let (kind, frame) = match self {
            Self::Job(claimed) => return Some(claimed.frame()),
            Self::Broadcast(notice) => (notice.terms.kind, notice.terms.frame),
            Self::Task(ticket, _) => (ticket.kind(), ticket.lineage().id()),
        };
        (!kind.is_detached()).then_some(frame)
    }
}

pub(super) type Found = Result<Work, Miss>;

/// Tries each place until one has work.
#[inline]
pub(super) fn first_found<P, W>(
    places: impl IntoIterator<Item = P>,
    mut take: impl FnMut(P) -> Result<W, Miss>,
) -> Result<W, Miss> {
    let mut miss = Miss::Nothing;
    for place in places {
        match take(place) {
            Ok(work) => return Ok(work),
            Err(Miss::Contended) => miss = Miss::Contended,
            Err(Miss::Nothing) => {}
        }
    }
    Err(miss)
}

/// Goes on to `next` if `found` is a miss, and remembers contention.
#[inline]
pub(super) fn or_else(found: Found, next: impl FnOnce() -> Found) -> Found {
    found.or_else(|miss| next().map_err(|later| if miss == Miss::Nothing { later } else { miss }))
}

#[inline]
pub(super) fn claim(slot: &Slot, wanted: Wanted) -> Found {
    slot.claim(wanted).map(Work::Job)
}

impl Scheduler {
    #[inline]
    pub(super) fn has_broadcast_for(&self, desk: &Desk) -> bool {
        self.bulletin.posted().exceeds(&desk.tally.broadcasts_read)
    }

    /// How many threads could find work right now, up to `enough`. A queue counts once, since each
    /// thief announces what it leaves there.
    pub(super) fn count_work(&self, enough: usize) -> usize {
        let kinds = self.runnable();
        let mut count = usize::from(self.shared.has(kinds));
        for desk in self.desks.iter() {
            count += desk.offers.len();
            count += usize::from(!desk.door.inbox.is_empty()) + usize::from(desk.queue.has(kinds));
            if count >= enough {
                return enough;
            }
        }
        count
    }

    /// For a thread that has just freed a seat: it sees the work, or whoever offers it sees the seat.
    pub(super) fn has_work_after_fence(&self) -> bool {
        fence(SeqCst);
        self.has_work()
    }

    /// Whether there is work that any thread could take.
    pub(super) fn has_work(&self) -> bool {
        self.count_work(1) > 0
    }
}

impl Desk {
    #[inline]
    pub(super) fn has_work(&self, kinds: Kinds, in_ring: bool, in_inbox: bool) -> bool {
        self.queue.has(kinds)
            || (in_ring && self.offers.len() > 0)
            || (in_inbox && !self.door.inbox.is_empty())
    }
}

impl<'pool> Seat<'pool> {
    /// The desks that a search of this depth covers. They include this seat's own in their turn.
    #[inline]
    pub(super) fn victims(&self, step: Step) -> impl Iterator<Item = &'pool Desk> + use<'pool> {
        let (before, after) = self.scheduler.desks.split_at(self.victim.get());
        after.iter().chain(before).take(match step {
            Step::Poll => 0,
            Step::Look | Step::Sweep => VICTIMS_PER_LOOK,
            Step::Sleep => usize::MAX,
        })
    }

    /// Moves on, so that successive looks cover the pool.
    #[inline]
    pub(super) fn next_victims(&self) {
        let seats = self.scheduler.threads();
        if seats > VICTIMS_PER_LOOK {
            self.victim.set((self.victim.get() + VICTIMS_PER_LOOK) % seats);
        }
    }

    #[inline]
    pub(super) fn find(&self, wanted: Wanted, step: Step) -> Found {
        let found = self.take_broadcast();
        let found = or_else(found, || claim(&self.desk.door.inbox, wanted));
        if step == Step::Poll {
            return or_else(found, || self.take_own(Kinds::FOREGROUND, wanted));
        }
        or_else(found, || self.search(wanted, step))
    }

    fn search(&self, wanted: Wanted, step: Step) -> Found {
        let steal_job = |desk: &Desk| {
            let inbox = (step >= Step::Sweep).then_some(&desk.door.inbox);
            first_found(desk.offers.oldest_first().chain(inbox), |slot| claim(slot, wanted))
        };
        // Seats before the shared queue: their tasks were queued, or taken from there, earlier.
        let steal_task = |kinds| {
            let queues = self.victims(step).map(|desk| &desk.queue).chain([&self.scheduler.shared]);
            first_found(queues, |queue| self.steal(queue, kinds, wanted))
        };
        let found = self.take_own(Kinds::FOREGROUND, wanted);
        let found = or_else(found, || first_found(self.victims(step), steal_job));
        let found = or_else(found, || steal_task(Kinds::FOREGROUND));
        let found = or_else(found, || self.take_own(Kinds::BACKGROUND, wanted));
        // A background task may be long, or wait for the one beneath it, so it is never a last resort.
        let kinds =
            if matches!(wanted, Wanted::Stuck { .. }) { Kinds::NONE } else { Kinds::BACKGROUND };
        or_else(found, || steal_task(kinds)).inspect_err(|_| self.next_victims())
    }

    #[inline]
    pub(super) fn take_broadcast(&self) -> Found {
        let bulletin = &self.scheduler.bulletin;
        let notice = bulletin.read(&self.desk.tally.broadcasts_read, bulletin.posted());
        notice.map(Work::Broadcast).ok_or(Miss::Nothing)
    }

    #[inline]
    pub(super) fn take_own(&self, kinds: Kinds, wanted: Wanted) -> Found {
        // The last resort is for the oldest task, which `steal` takes.
        if matches!(wanted, Wanted::Stuck { .. }) {
            return Err(Miss::Nothing);
        }
        self.take_own_if(kinds, wanted, |_| true)
            .map(|(ticket, task)| Work::Task(ticket, task))
            .ok_or(Miss::Nothing)
    }

    /// The next task of this seat's newest wanted lane, if that lane passes `accept`.
    #[inline]
    pub(super) fn take_own_if(
        &self,
        kinds: Kinds,
        wanted: Wanted,
        accept: impl FnOnce(Label) -> bool,
    ) -> Option<(Ticket, Task)> {
        if !self.desk.queue.has(kinds.and(self.scheduler.runnable())) {
            return None;
        }
        let mut lanes = self.desk.queue.lock();
        let lane = lanes.newest(kinds.and(self.scheduler.runnable()), wanted)?;
        let label = Some(lanes.label(lane)).filter(|&label| accept(label))?;
        self.start(
            &mut lanes,
            lane,
            if label.order == Order::Lifo { Pick::Latest } else { Pick::Oldest },
        )
    }

    /// Takes a task to run it. Under its queue's lock, so that a pause finds it queued or counted.
    #[inline]
    pub(super) fn start(
        &self,
        lanes: &mut Lanes,
        lane: usize,
        pick: Pick,
    ) -> Option<(Ticket, Task)> {
        let (ticket, task) = lanes.take(lane, pick)?;
        if ticket.kind().is_detached() {
            self.desk.tally.detached_started.advance();
        }
        Some((ticket, task))
    }

    /// Takes a queue's oldest wanted task, and moves some of those behind it to this seat.
    fn steal(&self, queue: &Queue, kinds: Kinds, wanted: Wanted) -> Found {
        let scheduler = self.scheduler;
        if !queue.has(kinds.and(scheduler.runnable())) {
            return Err(Miss::Nothing);
        }
        let takes_more = self.haul.get() > 1
            && !ptr::eq(queue, &self.desk.queue)
            && !matches!(wanted, Wanted::Stuck { .. });
        // Own lock first: nobody blocks on a lock while holding another.
        let mut own = takes_more.then(|| self.desk.queue.lock());
        let mut lanes = queue.try_lock()?;
        let lane = lanes.oldest(kinds.and(scheduler.runnable()), wanted).ok_or(Miss::Nothing)?;
        let (label, len) = (lanes.label(lane), lanes.len(lane));
        let (ticket, task) = self.start(&mut lanes, lane, Pick::Oldest).ok_or(Miss::Nothing)?;
        let more = self.haul.get().min(len.div_ceil(2)) - 1;
        if let Some(own) = &mut own {
            lanes.transfer(lane, more, own, Label { order: Order::Fifo, ..label });
        }
        let leaves_other_lanes = lanes.count() > 0;
        // In this order, so that the moved tasks are never out of sight.
        drop((own, lanes));
        if len > 1 {
            write_then_read();
            scheduler.announce(ticket.lineage(), Origin::NONE);
        } else if leaves_other_lanes && scheduler.idle.any() {
            // Their own wake-ups may have been skipped for this thread's.
            scheduler.wake_idle(Origin::NONE);
        }
        Ok(Work::Task(ticket, task))
    }
}
