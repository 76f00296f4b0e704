//! Waiting in isolation: a thread helps only with what it is waiting for, in every pool where it
//! holds a seat.
//!
//! Broadcasts are the exception, since they need every thread. And a program may wait for work that
//! the scheduler cannot connect to the wait, through a channel for instance, so a thread that has
//! had nothing to do for long runs stuck work as a last resort, and the background tasks that its
//! target is waiting for or that end a deadlock between pools.

use std::time::{Duration, Instant};

use super::Scheduler;
use super::execute::Then;
use super::find::{Work, first_found};
use super::seat::{Held, Seat};
use crate::state::frame::{Frame, FrameId};
use crate::state::overdue;
use crate::state::wanted::{Miss, STUCK_AFTER, Wanted};
use crate::sys::clock::Moment;
use crate::sys::spin::{Spin, Step};
use crate::sys::sync::{SeqCst, fence, park_timeout, thread};
use crate::sys::unwind;

/// Tells whether the wait is over. Its argument is true just before the thread sleeps, which is the
/// moment to arrange a wake-up that no pool would send. It runs no user code.
type Condition<'a> = &'a dyn Fn(bool) -> bool;

pub(crate) struct Wait<'a> {
    pub(crate) target: FrameId,
    /// The pool that will report the end of the wait, and the frame that it reports to its guests.
    pub(crate) host: Option<(&'a Scheduler, FrameId)>,
    /// The address of the pool that runs the target, which may be gone.
    pub(crate) pool: usize,
    pub(crate) spin: Duration,
    pub(crate) deadline: Option<Instant>,
}

type Taken<'a> = Result<(&'a Seat<'a>, Work), Miss>;

fn find<'a>(seats: impl Iterator<Item = &'a Seat<'a>>, wanted: Wanted, step: Step) -> Taken<'a> {
    first_found(seats, |seat| Ok((seat, seat.find(wanted, step)?)))
}

/// Adds up the time that a wait has had nothing to do, so that a trickle of work cannot put off the
/// last resort for ever, and a wait that is kept busy never comes to it.
struct Idleness {
    nanos: u64,
    /// The start of the idle time that is not yet counted.
    since: Moment,
}

impl Idleness {
    fn new() -> Self {
        Self { nanos: 0, since: Moment::now() }
    }

    fn count(&mut self) {
        let now = Moment::now();
        self.nanos = self.nanos.saturating_add(now.nanos_since(self.since));
        self.since = now;
    }
}

impl Scheduler {
    /// Lets other waiters know, during `wait`, that this thread has long needed `task` of `pool`.
    pub(crate) fn overdue<R>(
        task: &Frame,
        pool: usize,
        is_endless: bool,
        wait: impl FnOnce() -> R,
    ) -> R {
        Seat::with_held(|held| {
            let homes: Vec<_> = held.iter().map(|seat| seat.scheduler).collect();
            let every_seat = |pool, test: &dyn Fn(FrameId, bool) -> bool| {
                homes.iter().filter(|home| home.address() == pool).any(|home| {
                    let mut desks = home.desks.iter().enumerate();
                    desks.all(|(seat, desk)| test(desk.bed.awaited(), home.waiting.contains(seat)))
                })
            };
            overdue::listing(task, pool, is_endless, &every_seat, wait)
        })
    }
}

impl<'a> Wait<'a> {
    #[inline]
    pub(super) fn in_pool(host: &'a Scheduler, target: FrameId) -> Self {
        Self {
            target,
            host: Some((host, target)),
            pool: host.address(),
            spin: host.settings.spin,
            deadline: None,
        }
    }

    /// Returns true once `is_done` does, or false at the deadline. It never unwinds.
    pub(crate) fn until(&self, is_done: Condition<'_>) -> bool {
        unwind::forbid(|| Seat::with_held(|held| self.help_until(held, is_done)))
    }

    fn help_until(&self, held: Held<'_>, is_done: Condition<'_>) -> bool {
        let then = if self.deadline.is_some() { Then::Return } else { Then::Drain };
        let (mut spin, mut idleness) = (Spin::new(self.spin), Idleness::new());
        let mut step = Step::Look;
        while !is_done(false) {
            if self.time_left().is_some_and(|left| left.is_zero()) {
                return false;
            }
            let taken = match step {
                Step::Sleep => self.sleep_once(held, is_done),
                _ => find(held.iter(), Wanted::Below(self.target), step),
            };
            if step > Step::Poll || taken.is_ok() {
                idleness.count();
            }
            step = match (taken, step) {
                (Ok((seat, work)), _) => {
                    seat.perform(work, then);
                    idleness.since = Moment::now();
                    spin.reset();
                    Step::Look
                }
                (Err(Miss::Nothing), Step::Sleep) => Step::Sleep,
                (Err(Miss::Contended), Step::Sleep) => {
                    spin.reset();
                    spin.pause()
                }
                (Err(_), _) => spin.pause(),
            };
            if u128::from(idleness.nanos) >= STUCK_AFTER.as_nanos() {
                self.rescue(held, is_done);
                idleness = Idleness::new();
            }
        }
        true
    }

    #[inline]
    fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Runs stuck work, in pools where no thread is free to do so, until there is none or the wait is over.
    /// One search stamps what it sees, and only a later one takes it.
    #[cold]
    fn rescue(&self, held: Held<'_>, is_done: Condition<'_>) {
        if held.any() {
            overdue::needed_for(self.target).into_iter().for_each(Scheduler::run_named);
            let is_mine = |pool| held.iter().any(|seat| seat.scheduler.address() == pool);
            if self.deadline.is_none()
                && let Some(task) = overdue::way_out(self.target, &is_mine)
            {
                Scheduler::run_named(task);
            }
        }
        // A call may wait for a background task that is beneath it. The risk is taken only if the
        // wait may lead out of the pool, from where the call may have come.
        let stays_in_pool = |seat: &Seat<'_>| seat.scheduler.address() == self.pool;
        let calls =
            !held.iter().all(stays_in_pool) || !held.iter().any(|seat| seat.in_background.get());
        let is_full =
            |seat: &&Seat<'_>| !seat.scheduler.desks.iter().any(|desk| desk.door.is_free());
        while !is_done(false)
            && self.deadline.is_none()
            && let Ok((seat, work)) =
                find(held.iter().filter(is_full), Wanted::Stuck { calls }, Step::Sleep)
        {
            seat.perform(work, Then::Return);
        }
    }

    /// One round of the protocol in `state/sleepers.rs`. `Miss::Contended` stands for any reason to
    /// stay awake. No user code runs here, so none can consume the thread's park token.
    #[cold]
    fn sleep_once<'s>(&self, held: Held<'s>, is_done: Condition<'_>) -> Taken<'s> {
        if self.host.is_some_and(|(host, _)| !host.process.is_current()) {
            unwind::abort("a forked child is waiting for work that its parent's threads had begun");
        }
        let guests = self.host.filter(|(host, _)| held.of(host).is_none()).map(|(host, end)| {
            host.guests.enter(end);
            &host.guests
        });
        for seat in held.iter() {
            seat.desk.bed.holder.set_to_current();
            seat.desk.bed.set_awaited(self.target);
            seat.scheduler.waiting.insert(seat.index);
        }
        fence(SeqCst);
        let mut taken = match is_done(true) {
            true => Err(Miss::Contended),
            false => find(held.iter(), Wanted::Below(self.target), Step::Sleep),
        };
        match taken {
            Err(Miss::Nothing) => {
                let tick = held.any().then_some(STUCK_AFTER / 3);
                tick.into_iter()
                    .chain(self.time_left())
                    .min()
                    .map_or_else(thread::park, park_timeout);
            }
            Err(Miss::Contended) if !is_done(false) => thread::yield_now(),
            _ => {}
        }
        guests.inspect(|guests| guests.leave());
        let woken = held.iter().filter(|seat| !seat.scheduler.waiting.remove(seat.index)).count();
        if taken.is_err() && (woken > 0 || is_done(false)) {
            taken = Err(Miss::Contended);
        }
        taken
    }
}
