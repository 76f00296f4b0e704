//! The one way that work splits: run one half, offer the other, and take it back if nobody came.

use std::mem::ManuallyDrop;

use super::attention::await_share;
use super::seat::Seat;
use super::{Scheduler, Wait};
use crate::state::desk::Door;
use crate::state::frame::Lineage;
use crate::state::job::{Claimed, Job, JobRef, Ran};
use crate::state::waitlist::Entry;
use crate::sys::clock::Moment;
use crate::sys::once::{Call, Once};
use crate::sys::sync::write_then_read;
use crate::sys::unwind::{self, Payload};

/// To whom the second half of a fork is offered.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Offer {
    /// To anyone who may run it.
    Piece,
    /// To one seat first.
    Share(u16),
    /// Like a share, but if there is a sentry, nobody is woken for it.
    HushedShare(u16),
    /// Like a piece, and as a last resort also to threads that wait for something else.
    Join,
}

/// Where an offer lies.
#[derive(Clone, Copy)]
enum Posted<'a> {
    /// With the time of the offer, unless it is unlikely to be taken.
    Inbox(&'a Door, Option<Moment>),
    /// In the ring, or waiting for room there.
    Ring,
}

/// How the halves of a fork ended.
struct Panics {
    /// The first half's, or else the second's. Without drop glue, which each fork would repeat.
    any: ManuallyDrop<Option<Payload>>,
    in_job: bool,
}

impl Scheduler {
    /// Runs `a` and `b`, at the same time if a thread is free.
    ///
    /// If one panics the other still runs, and the panic comes out afterwards: `a`'s, if both do.
    #[inline(always)]
    pub fn join<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.is_saturated() { in_turn(a, b) } else { self.pair(Offer::Join, a, b) }
    }

    /// [`join`](Self::join) for two pieces of one parallel operation, which do not wait for each
    /// other. A thread that is waiting for something else never runs them.
    #[inline(always)]
    pub fn fork<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.is_saturated() { in_turn(a, b) } else { self.pair(Offer::Piece, a, b) }
    }

    /// Out of line, so that a recursion's frames stay small where it offers nothing.
    #[inline(never)]
    pub(crate) fn pair<A: Send, B: Send>(
        &self,
        offer: Offer,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        self.with_usable_seat(|seat| match seat {
            Some(seat) => seat.fork::<false, _, _>(offer, |_| a(), |_| b()),
            None => self.install(|| self.pair(offer, a, b)),
        })
    }
}

/// Runs both halves on this thread, with the same promise about panics as a fork.
#[inline(always)]
pub(crate) fn in_turn<A, B>(a: impl FnOnce() -> A, b: impl FnOnce() -> B) -> (A, B) {
    match unwind::catch(a) {
        Ok(first) => (first, b()),
        Err(payload) => finish_then_resume(Some(payload), &mut Once::new(|_: &()| drop(b()))),
    }
}

#[cold]
fn finish_then_resume(payload: Option<Payload>, rest: &mut dyn Call<()>) -> ! {
    unwind::catch(|| rest.call(&())).unwrap_or_else(unwind::discard);
    std::panic::resume_unwind(payload.expect("a half without a result has panicked"))
}

impl<'pool> Seat<'pool> {
    /// `INLINE` makes it faster and far larger, which suits code that is compiled once.
    #[inline(always)]
    pub(crate) fn fork<const INLINE: bool, A, B: Send>(
        &self,
        offer: Offer,
        a: impl FnOnce(&Seat<'_>) -> A,
        b: impl FnOnce(&Seat<'_>) -> B + Send,
    ) -> (A, B) {
        let run_both = if INLINE { Self::run_both } else { Self::run_both_out_of_line };
        let job = Job::new::<Seat<'_>>(self.origin.get(), offer == Offer::Join, b);
        let mut first = Once::new(a);
        // SAFETY: the job is on this stack, and takes a `Seat`.
        let Panics { any, in_job } = unsafe { run_both(self, &mut first, job.erased(), offer) };
        // SAFETY: the job has run, and returned unless it panicked.
        let second = if in_job { None } else { Some(unsafe { job.result() }) };
        match (first.result, second) {
            (Some(first), Some(second)) => (first, second),
            survivor => finish_then_resume(
                ManuallyDrop::into_inner(any),
                &mut Once::new(|_: &()| drop(survivor)),
            ),
        }
    }

    /// # Safety
    /// As for `run_both`.
    unsafe fn run_both_out_of_line(
        &self,
        first: &mut dyn Call<Self>,
        job: JobRef,
        offer: Offer,
    ) -> Panics {
        // SAFETY: the contract is the same.
        unsafe { self.run_both(first, job, offer) }
    }

    /// The part of a fork that does not depend on its closures. It never unwinds.
    ///
    /// # Safety
    /// The job is alive, has not run, and takes a `Seat`.
    #[inline(always)]
    unsafe fn run_both(&self, first: &mut dyn Call<Self>, job: JobRef, offer: Offer) -> Panics {
        let depth = self.join_depth.get();
        let (is_join, entry) = (offer == Offer::Join, Entry::new(job));
        if is_join {
            self.set_join_depth(depth + 1);
        }
        // SAFETY: `settle` follows, since nothing in between unwinds.
        let posted = unsafe { self.post(&entry, offer) };
        let in_first = unwind::catch(|| first.call(self)).err();
        // SAFETY: by the contract.
        unsafe { self.settle(&entry, posted, is_join) };
        if is_join {
            self.set_join_depth(depth);
        }
        // SAFETY: `settle` returns once the job has run.
        let in_second = unsafe { job.take_panic() };
        let in_job = in_second.is_some();
        let any = match (in_first, in_second) {
            (Some(first), Some(second)) => {
                unwind::discard(second);
                Some(first)
            }
            (first, second) => first.or(second),
        };
        Panics { any: ManuallyDrop::new(any), in_job }
    }

    /// # Safety
    /// The entry and its job stay in place until [`settle`](Self::settle) has returned for them, and
    /// later posts are settled first.
    #[inline(always)]
    unsafe fn post(&self, entry: &Entry, offer: Offer) -> Posted<'pool> {
        let (scheduler, job) = (self.scheduler, entry.job);
        if let Offer::Share(seat) | Offer::HushedShare(seat) = offer {
            let door = &scheduler.desks[usize::from(seat)].door;
            // SAFETY: by the contract.
            if door.is_free() && unsafe { door.inbox.offer(job) } {
                write_then_read();
                // An idle thread looks in its inbox before it takes other work or sleeps.
                let is_hushed = || offer != Offer::Share(seat) && scheduler.sentry.is_staffed();
                if !door.is_free() || (scheduler.idle.contains(seat.into()) && !is_hushed()) {
                    self.announce();
                }
                return Posted::Inbox(door, (!door.is_ignored()).then(Moment::now));
            }
        }
        // SAFETY: by the contract.
        if unsafe { self.waitlist.enter(entry, &self.desk.offers) } {
            self.announce_ring();
        }
        Posted::Ring
    }

    #[inline]
    fn announce_ring(&self) {
        write_then_read();
        self.announce();
    }

    /// Runs a job that never found room in the ring, after offering older ones in its place.
    #[inline(never)]
    fn run_unoffered(&self, run: &dyn Fn(), is_join: bool) {
        // SAFETY: it is the ring that `post` passes.
        if unsafe { self.waitlist.advance(&self.desk.offers) } {
            self.announce_ring();
        }
        if is_join { self.judge_join(run) } else { run() }
    }

    #[inline]
    fn announce(&self) {
        Lineage::with_current(|lineage| self.scheduler.announce(lineage, self.origin.get()));
    }

    /// The thief's side of a fork or an errand.
    #[inline]
    pub(super) fn run_claimed(&self, claimed: Claimed) -> Ran {
        // SAFETY: every job is made for a `Seat`, here or in `delegate`.
        self.with_origin(claimed.origin(), || unsafe { claimed.run(self) })
    }

    /// Runs the job, or waits for the thread that took it.
    ///
    /// # Safety
    /// The job is alive, takes a `Seat`, and `posted` is what [`post`](Self::post) returned for it.
    #[inline(always)]
    unsafe fn settle(&self, entry: &Entry, posted: Posted<'_>, is_join: bool) {
        let job = entry.job;
        // SAFETY: by the contract.
        let is_done = || unsafe { job.is_done() };
        let help = || _ = Wait::in_pool(self.scheduler, job.frame()).until(&|_| is_done());
        // SAFETY: it is called only if nobody else has the job.
        let run = || unsafe { job.run(self) };
        match posted {
            Posted::Inbox(door, offered) => {
                // Before any look at the thief's progress, which is a cache miss.
                let own_half = offered.map(|offered| offered..Moment::now());
                if !is_done() && door.inbox.take_back(job) {
                    door.note_regret();
                    run();
                } else {
                    await_share(door, own_half, is_done, help);
                }
            }
            // SAFETY: the first half has ended, and so have all later forks.
            Posted::Ring => match unsafe { self.waitlist.leave(entry, &self.desk.offers) } {
                Some(slot) if slot.take_back(job) => run(),
                Some(_) => help(),
                None => self.run_unoffered(&run, is_join),
            },
        }
    }
}
