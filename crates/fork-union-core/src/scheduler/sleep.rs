//! Sleeping and waking, and why no wake-up is lost.
//!
//! A thread sleeps as *idle*, with no seat, or as a *waiter*, on its seat. Both sides write before
//! they read, so at least one sees the other:
//!
//! | A thread that falls asleep | A thread that makes work |
//! |---|---|
//! | Joins `idle` or `waiting`, and advances `epoch` | Publishes the work |
//! | Fence | Fence |
//! | Looks at every `active` seat once more | Reads `epoch`, then the sets, and wakes |
//!
//! A private push has only a light fence, so a sleeper that finds no work issues a heavy one if any
//! deque is deep enough for that, and looks again. A seat is `active` before any work is published there.
//!
//! Work wakes each waiter that it descends from, and one idle thread. If there is none, it wakes the
//! waiters that have run out of patience. There are four short cuts, and each leaves a duty with
//! someone who advances `epoch`, fences, and looks for work in turn:
//!
//! 1. A thread that has announced a job announces no more of its kind until `epoch` moves or it
//!    starts other work. It would find the same threads asleep, and the same reasons to leave them.
//! 2. No idle thread is woken while one is `searching`: woken, and yet to find work. That one has the
//!    duty when it finds some or sleeps again. It wakes several, so wake-ups fan out.
//! 3. An idle thread whose seat is taken cannot help. The seat is marked as missed, and its occupant
//!    has the duty as it leaves. Work that is part of that occupant's own call needs no mark.
//! 4. No idle thread is woken for the jobs of a call whose caller is watching. That has the duty when
//!    it stops.
//!
//! What a waiter waits for wakes it directly, through the parker that it leaves there.

use crossbeam_utils::CachePadded;

use super::occupant::Occupant;
use super::{Scheduler, Threads};
use crate::state::frame::{Ancestor, Frame, Traits};
use crate::state::local;
use crate::state::seat_set::SeatSet;
use crate::sys::barrier;
use crate::sys::park::Parker;
use crate::sys::sync::{
    AcqRel, Acquire, AtomicBool, AtomicRef, AtomicUsize, Relaxed, SeqCst, fence,
};

/// How many threads a woken one wakes in turn, if it sees more work.
const FAN_OUT: usize = 3;

/// Where a search for idle threads usually begins: above the last seat, which callers borrow least.
const TOP: usize = usize::MAX;

pub(super) struct Sleep {
    /// Releases each change below to those who read it. It is odd, so never 0.
    epoch: CachePadded<AtomicUsize>,
    /// Signed, since a woken thread may subtract itself before its waker has added it.
    searching: CachePadded<AtomicUsize>,
    idle: SeatSet,
    waiting: SeatSet,
    /// The seats that may have work on offer. It spares a large pool a look at every seat.
    pub(super) active: SeatSet,
}

/// The threads that sleep at one seat. The waiter's fields are released by `waiting`.
#[derive(Default)]
pub(super) struct Sleepers {
    pub(super) own_thread: Parker,
    waiter: AtomicRef<Parker>,
    ancestor_depth: AtomicUsize,
    ancestor_id: AtomicUsize,
    pub(super) takes_unrelated: AtomicBool,
}

impl Sleep {
    pub(super) fn new(seats: usize, threads: Threads) -> Self {
        let [idle, waiting, active] = [(); 3].map(|()| SeatSet::new(seats));
        if !threads.exist() {
            // Whoever would wake the seat's thread does its work instead.
            idle.insert(0);
        }
        Self {
            epoch: CachePadded::new(AtomicUsize::new(1)),
            searching: CachePadded::default(),
            idle,
            waiting,
            active,
        }
    }

    /// For the seat's occupant.
    #[inline]
    pub(super) fn mark_active(&self, seat: usize) {
        if !self.active.contains(seat) {
            self.active.insert(seat);
        }
    }

    #[inline]
    pub(super) fn is_idle(&self, seat: usize) -> bool {
        self.idle.contains(seat)
    }

    #[inline]
    fn has_searcher(&self) -> bool {
        self.searching.load(Acquire).cast_signed() > 0
    }
}

impl Occupant<'_> {
    /// Wakes whoever should know of a job that this thread has just pushed.
    #[inline(always)]
    pub(super) fn announce_job(&self, is_half: bool) {
        let epoch = self.scheduler.sleep.epoch.load(Acquire);
        if self.announced[usize::from(is_half)].get() != epoch {
            self.announce_job_at(epoch, is_half);
        }
    }

    #[cold]
    fn announce_job_at(&self, epoch: usize, is_half: bool) {
        self.announced[usize::from(is_half)].set(epoch);
        let (scheduler, frame) = (self.scheduler, local::frame());
        scheduler.wake_waiters(|ancestor, _| frame.descends_from(ancestor));
        if !self.is_watched() && !scheduler.wake_one(frame.traits()) && is_half {
            scheduler.wake_waiters(|_, takes_unrelated| takes_unrelated);
        }
    }

    #[inline]
    fn is_watched(&self) -> bool {
        // SAFETY: it is null, or set for the length of the call whose caller keeps the flag.
        unsafe { self.watcher.get().as_ref() }.is_some_and(|is_watching| is_watching.load(Relaxed))
    }

    /// For a thread that turns to work in another frame. That may call into any pool where it has a seat.
    #[inline]
    pub(super) fn forget_announcements(&self) {
        Occupant::with_held(|held| {
            held.flat_map(|occupant| &occupant.announced).for_each(|epoch| epoch.set(0));
        });
    }

    /// Whether this thread's next job is likely to wake another, which costs some microseconds.
    #[inline]
    pub(crate) fn would_wake(&self) -> bool {
        let sleep = &self.scheduler.sleep;
        sleep.idle.iter().any(|seat| seat != self.index)
            && !sleep.has_searcher()
            && !self.is_watched()
    }

    /// Joins the sleeping waiters. The caller must then look for work once more.
    pub(super) fn start_waiting(
        &self,
        parker: &'static Parker,
        ancestor: Ancestor,
        takes_unrelated: bool,
    ) {
        let sleepers = &self.seat.sleepers;
        sleepers.waiter.set(Some(parker));
        sleepers.ancestor_depth.store(ancestor.depth, Relaxed);
        sleepers.ancestor_id.store(ancestor.id, Relaxed);
        sleepers.takes_unrelated.store(takes_unrelated, Relaxed);
        self.scheduler.sleep.waiting.insert(self.index);
        self.scheduler.advance_epoch();
        self.scheduler.reveal_private_jobs(Some(self));
    }

    pub(super) fn stop_waiting(&self) {
        self.scheduler.sleep.waiting.remove(self.index);
    }
}

impl Scheduler {
    /// After this, the caller sees any work whose maker has not seen the caller's earlier changes,
    /// except for private jobs.
    fn advance_epoch(&self) {
        self.sleep.epoch.fetch_add(2, AcqRel);
        fence(SeqCst);
    }

    /// Extends that to private jobs, and tells whether there may be any.
    fn reveal_private_jobs(&self, own: Option<&Occupant<'_>>) -> bool {
        let deques = self.sleep.active.iter().flat_map(|index| self.seats[index].deques());
        let mut others =
            deques.filter(|deque| own.is_none_or(|own| !own.deque.owns(deque.first())));
        // If the OS refuses, private jobs cannot be stolen anyway.
        others.any(|deque| deque.is_deep()) && barrier::heavy()
    }

    /// The look that follows a new epoch. It spares the heavy fence if it finds work without.
    fn finds_work(&self) -> bool {
        self.has_work() || (self.reveal_private_jobs(None) && self.has_work())
    }

    /// Wakes whoever should know of a task in `frame` that this thread has just queued.
    #[inline]
    pub(super) fn announce_task(&self, frame: Frame) {
        fence(SeqCst);
        let has_taker = self.wake_one(frame.traits());
        self.wake_waiters(|ancestor, takes_unrelated| {
            (takes_unrelated && !has_taker) || frame.descends_from(ancestor)
        });
    }

    /// Wakes whoever must run a broadcast that this thread has just posted, and will itself run on
    /// seat `own`.
    #[inline]
    pub(super) fn announce_broadcast(&self, own: Option<usize>) {
        fence(SeqCst);
        self.wake_waiters(|_, _| true);
        self.wake_for_broadcast(1, TOP, own);
    }

    /// Wakes the holder of a seat that a tenant has just asked back.
    pub(super) fn announce_tenant(&self, index: usize) {
        fence(SeqCst);
        self.wake_waiter(index);
    }

    /// Wakes each waiter that `cares`, given what it waits for and whether it takes unrelated work.
    #[inline]
    fn wake_waiters(&self, cares: impl Fn(Ancestor, bool) -> bool) {
        for index in self.sleep.waiting.iter() {
            let sleepers = &self.seats[index].sleepers;
            let (depth, id) =
                (sleepers.ancestor_depth.load(Relaxed), sleepers.ancestor_id.load(Relaxed));
            if cares(Ancestor { depth, id }, sleepers.takes_unrelated.load(Relaxed)) {
                self.wake_waiter(index);
            }
        }
    }

    fn wake_waiter(&self, index: usize) {
        if self.sleep.waiting.remove(index)
            && let Some(parker) = self.seats[index].sleepers.waiter.get()
        {
            self.counters.count_wake_up();
            parker.unpark();
        }
    }

    /// Sees to it that an idle thread looks for work with these traits, or returns false.
    #[inline]
    fn wake_one(&self, traits: Traits) -> bool {
        self.sleep.has_searcher()
            || self.wake_idle(1, TOP, |index| !traits.is_on_borrowed(&self.seats[index])) > 0
    }

    #[inline]
    fn wake_for_broadcast(&self, most: usize, start: usize, own: Option<usize>) {
        self.wake_idle(most, start, |index| {
            Some(index) != own && self.has_broadcast_for(&self.seats[index])
        });
    }

    /// Wakes up to `most` idle threads that `are_needed`, and returns how many. It goes round the
    /// seats from below `start`.
    #[inline]
    fn wake_idle(&self, most: usize, start: usize, are_needed: impl Fn(usize) -> bool) -> usize {
        let mut woken = 0;
        for index in self.sleep.idle.around(start) {
            if are_needed(index) && self.try_wake(index) {
                woken += 1;
                if woken == most {
                    break;
                }
            }
        }
        woken
    }

    #[cold]
    fn try_wake(&self, index: usize) -> bool {
        let seat = &self.seats[index];
        if seat.occupancy.mark_missed() {
            return false;
        }
        if !self.has_threads() {
            self.work_without_threads();
            return true;
        }
        let is_first = self.sleep.idle.remove(index);
        if is_first {
            self.sleep.searching.fetch_add(1, AcqRel);
            self.counters.count_wake_up();
            seat.sleepers.own_thread.unpark();
        }
        is_first
    }

    /// The duty that each short cut leaves: wakes up to `most` threads for whatever is waiting.
    fn pass_on_duty(&self, most: usize, start: usize) {
        if self.finds_work() && self.wake_idle(most, start, |_| true) == 0 {
            self.wake_waiters(|_, takes_unrelated| takes_unrelated);
        }
    }

    /// For a searching thread that has found work for seat `own`.
    pub(super) fn stop_searching(&self, own: usize) {
        self.sleep.searching.fetch_sub(1, AcqRel);
        self.advance_epoch();
        // The seats form a tree from the last one down, so that wakers do not race for one sleeper.
        let start = self.threads() - ((self.threads() - 1 - own) * FAN_OUT + 1) % self.threads();
        self.pass_on_duty(FAN_OUT, start);
        self.wake_for_broadcast(FAN_OUT, start, Some(own));
    }

    /// For a caller that has lowered its watcher's flag.
    pub(super) fn stop_watching(&self) {
        self.advance_epoch();
        if !self.sleep.has_searcher() {
            self.pass_on_duty(1, TOP);
        }
    }

    #[cold]
    pub(super) fn wake_for_missed_seat(&self) {
        self.stop_watching();
        self.wake_for_broadcast(1, TOP, None);
    }

    #[inline]
    pub(super) fn threads_awake(&self) -> usize {
        self.threads() - self.sleep.idle.len()
    }

    /// Puts the thread of seat `index` to sleep, unless it has something to do. Afterwards it is searching.
    pub(super) fn fall_asleep(&self, index: usize, was_searching: bool) {
        let (sleep, seat) = (&self.sleep, &self.seats[index]);
        sleep.idle.insert(index);
        if was_searching {
            sleep.searching.fetch_sub(1, AcqRel);
        }
        self.advance_epoch();
        let is_needed = self.finds_work() || self.has_broadcast_for(seat);
        if !is_needed || seat.occupancy.mark_missed() {
            if is_needed && was_searching {
                self.pass_on_duty(1, TOP);
            }
            if was_searching {
                self.wake_for_broadcast(1, TOP, Some(index));
            }
            // Errands and the pool's end unpark the thread whether or not it is in the set.
            while sleep.idle.contains(index) && !seat.tenancy.has_errand() && !self.is_finished() {
                seat.sleepers.own_thread.park(None);
            }
        }
        if sleep.idle.remove(index) {
            sleep.searching.fetch_add(1, AcqRel);
        }
    }
}
