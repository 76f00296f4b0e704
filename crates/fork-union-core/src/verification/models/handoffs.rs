//! Each piece of shared state on its own. In the whole scheduler loom takes any two `SeqCst` fences
//! as a hand-over of all memory, which would hide a missing `Release` or `Acquire` here.

use std::sync::Arc;

use super::{Data, beside, model};
use crate::state::bulletin::{Bulletin, Terms};
use crate::state::desk::{Count, Door};
use crate::state::frame::FrameId;
use crate::state::job::{Job, JobRef, Origin};
use crate::state::offers::{Ring, Slot};
use crate::state::ticket::Kind;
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
    Box::leak(Box::new(Job::new(Origin::NONE, true, |(): &()| {}))).erased()
}

fn offer(slot: &Slot, job: JobRef) -> JobRef {
    // SAFETY: the job is never freed.
    assert!(unsafe { slot.offer(job) });
    job
}

fn steal(slot: &Slot) {
    if let Ok(claimed) = slot.claim(Wanted::Anything) {
        // SAFETY: this thread has claimed the job, which takes `()`.
        unsafe { claimed.run(&()) }.report();
    }
}

/// Pins the job, writes its first sighting, and puts it back.
fn inspect(slot: &Slot) {
    assert!(slot.claim(Wanted::Stuck { calls: true }).is_err());
}

/// Writes the header of a job that this thread has taken back, as freeing or replacing it would.
fn overwrite(job: JobRef) {
    let private = Slot::default();
    offer(&private, job);
    inspect(&private);
}

#[test]
fn an_offer_publishes_its_job() {
    model(3, || race(Slot::default(), |slot| _ = offer(slot, new_job()), steal));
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
        let job = offer(&slot, new_job());
        let take_back = |slot: &Slot| {
            assert!(slot.take_back(job));
            overwrite(job);
        };
        race(slot, take_back, inspect);
    });
}

#[test]
fn a_claim_sees_the_latest_job_at_an_address() {
    model(3, || {
        let slot = Slot::default();
        let job = offer(&slot, new_job());
        let replace = |slot: &Slot| {
            assert!(slot.take_back(job));
            overwrite(job);
            offer(slot, job);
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

/// Posts to a pool of one seat if the express place is free, and returns the round.
fn post(bulletin: &Bulletin) -> Option<u64> {
    let terms =
        Terms { frame: FrameId::NONE, kind: Kind::Scoped, own_threads: false, waiter: None };
    // SAFETY: the body is static, and no notice is run, so nothing follows the frame.
    unsafe { bulletin.post_express(terms, &|_| {}) }.map(|(_, round)| round)
}

/// Reads the `round`-th broadcast as the one seat, and tells whether it is there.
fn read(bulletin: &Bulletin, round: u64) -> bool {
    let earlier = Count::default();
    (1..round).for_each(|_| earlier.advance());
    bulletin.read(&earlier, bulletin.posted()).is_some()
}

#[test]
fn the_express_place_passes_from_one_broadcast_to_the_next() {
    fn broadcast(bulletin: &Bulletin) {
        if let Some(round) = post(bulletin) {
            assert!(read(bulletin, round) && bulletin.arrive(0) && bulletin.express_is_done(round));
            bulletin.free_express();
        }
    }
    model(3, || race(Bulletin::new(1), broadcast, broadcast));
}

#[test]
fn a_broadcast_publishes_its_notice() {
    model(3, || {
        race(Bulletin::new(1), |bulletin| _ = post(bulletin), |bulletin| _ = read(bulletin, 1))
    });
}
