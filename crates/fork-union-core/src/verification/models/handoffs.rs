//! Each piece of shared state on its own. In the whole scheduler loom takes any two `SeqCst` fences
//! as a hand-over of all memory, which would hide a missing `Release` or `Acquire` here.

use std::sync::Arc;

use super::{Data, beside, model};
use crate::state::bulletin::{Borrowed, Bulletin, Terms};
use crate::state::desk::Door;
use crate::state::frame::FrameId;
use crate::state::job::{Job, JobRef, Origin};
use crate::state::offers::{Ring, Slot};
use crate::state::queue::Kind;
use crate::state::wanted::Wanted;

/// Runs `first` and `second` at the same time.
fn race<S: Send + Sync + 'static>(
    shared: S,
    first: impl FnOnce(&S),
    second: impl FnOnce(&S) + Send + 'static,
) {
    let shared = Arc::new(shared);
    let other = Arc::clone(&shared);
    let second = beside(move || second(&other));
    first(&shared);
    second.join().unwrap();
}

/// A job that is made now, so that only an offer can publish it. It outlives the model's threads.
fn new_job() -> JobRef {
    Box::leak(Box::new(Job::new(FrameId::NONE, Origin::NONE, true, |(): &()| {}))).erased()
}

fn offer_new_job(slot: &Slot) -> JobRef {
    let job = new_job();
    // SAFETY: the job is never freed.
    assert!(unsafe { slot.offer(job) });
    job
}

fn steal(slot: &Slot) {
    if let Ok(claimed) = slot.claim(Wanted::Anything) {
        // SAFETY: this thread has claimed the job, which takes `()`.
        unsafe { claimed.into_job().run(&()) };
    }
}

/// Pins the job, writes its first sighting, and puts it back.
fn inspect(slot: &Slot) {
    assert!(slot.claim(Wanted::Stuck).is_err());
}

#[test]
fn an_offer_publishes_its_job() {
    model(3, || race(Slot::default(), |slot| _ = offer_new_job(slot), steal));
    model(3, || {
        // SAFETY: the job is never freed.
        let push = |ring: &Ring| _ = unsafe { ring.push(new_job()) };
        race(Ring::default(), push, |ring| ring.oldest_first().for_each(steal));
    });
}

#[test]
fn a_job_comes_back_after_its_inspection() {
    model(3, || {
        let slot = Slot::default();
        let job = offer_new_job(&slot);
        let take_back = |slot: &Slot| {
            assert!(slot.take_back(job));
            // SAFETY: the job is this thread's again. Writing its header stands for freeing it.
            unsafe { job.is_wanted(Wanted::Stuck) };
        };
        race(slot, take_back, inspect);
    });
}

#[test]
fn a_claim_sees_the_latest_job_at_an_address() {
    model(3, || {
        let slot = Slot::default();
        let job = offer_new_job(&slot);
        let replace = |slot: &Slot| {
            assert!(slot.take_back(job));
            // SAFETY: the job is this thread's again. Writing its header stands for making the next.
            unsafe { job.is_wanted(Wanted::Stuck) };
            // SAFETY: the job is never freed.
            assert!(unsafe { slot.offer(job) });
        };
        race(slot, replace, inspect);
    });
}

#[test]
fn a_seat_passes_between_its_thread_and_a_borrower() {
    model(3, || {
        let occupy = |(door, data): &(Door, Data)| {
            door.try_occupy().then(|| (data.bump(), door.vacate()));
        };
        let borrow = |(door, data): &(Door, Data)| {
            door.try_borrow().then(|| (data.bump(), door.give_back()));
        };
        race(Default::default(), occupy, borrow);
    });
}

#[test]
fn the_express_place_passes_from_one_broadcast_to_the_next() {
    /// Takes a broadcast through a pool of one seat, if the place is free.
    fn broadcast(bulletin: &Bulletin) {
        let terms =
            Terms { frame: FrameId::NONE, kind: Kind::Scoped, own_threads: false, waiter: None };
        // SAFETY: the body is static.
        if let Some((number, round)) = unsafe { bulletin.post_express(terms, Borrowed(&|_| {})) } {
            // SAFETY: it is posted, and whoever holds the express place acts as the seat.
            unsafe { bulletin.read(number) };
            assert!(bulletin.arrive(0) && bulletin.express_is_done(round));
            bulletin.free_express();
        }
    }
    model(3, || race(Bulletin::new(1), broadcast, broadcast));
}

#[test]
fn a_broadcast_publishes_its_notice() {
    model(3, || {
        let terms =
            Terms { frame: FrameId::NONE, kind: Kind::Scoped, own_threads: false, waiter: None };
        // SAFETY: the body is static.
        let post =
            |bulletin: &Bulletin| _ = unsafe { bulletin.post_express(terms, Borrowed(&|_| {})) };
        // SAFETY: the one seat reads it once, after it is posted.
        let read =
            |bulletin: &Bulletin| _ = (bulletin.posted() == 1).then(|| unsafe { bulletin.read(0) });
        race(Bulletin::new(1), post, read);
    });
}
