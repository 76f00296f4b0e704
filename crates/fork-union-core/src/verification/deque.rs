//! A deque's owner against its thieves. Here slot 0 is public, slot 1 is private, and slot 2 ends
//! the first chunk.

use std::sync::Arc;

use super::harness::{Data, beside, counts, model, race, sleep_until};
use crate::state::deque::{Deque, Hint, Kind, Label, Offer, Owner};
use crate::state::frame::{Frame, Traits};
use crate::state::job::Job;
use crate::state::local;
use crate::sys::barrier;

const THIEF: usize = 1;

struct Shared {
    deque: Deque,
    /// How often each job has run.
    runs: Arc<[Data; 2]>,
    hint: Hint,
}

impl Shared {
    fn new() -> Self {
        let deque = Deque::new(0, 2, barrier::register());
        Self { deque, runs: Arc::default(), hint: Hint::default() }
    }

    /// Calls `body` as the owner, above `depth` jobs that no thief looks at.
    fn own(&self, depth: usize, body: impl FnOnce(&Owner<'_>)) {
        // SAFETY: each model calls this once.
        let owner = unsafe { self.deque.owner() };
        for _ in 0..depth {
            let job = Box::leak(Box::new(Job::new(|| ())));
            // SAFETY: the job is never freed, and the deque is not used again.
            unsafe { owner.push(job.erased(), Frame::ROOT, Label::new(Kind::Part)) };
        }
        body(&owner);
    }

    /// Offers job `index` while `first` runs, and returns when the job has run.
    fn fork(&self, owner: &Owner<'_>, index: usize, first: impl FnOnce()) {
        let runs = Arc::clone(&self.runs);
        // Leaked, so that a job which is wrongly taken fails the model and not the process.
        let job = &*Box::leak(Box::new(Job::new(move || runs[index].bump())));
        // SAFETY: it is popped below, and never freed.
        let slot = unsafe { owner.push(job.erased(), local::frame(), Label::new(Kind::Half)) };
        first();
        match owner.pop(slot) {
            // SAFETY: the pop has given it back.
            Ok(()) => (unsafe { job.take_body() })(),
            Err(thief) => {
                assert_eq!(thief, THIEF);
                // SAFETY: it is never freed.
                sleep_until(unsafe { &job.erased().as_ref().latch });
            }
        }
        assert_eq!(self.runs[index].get(), 1);
    }

    fn offer(&self) -> Option<Offer<'_>> {
        self.deque.first().offers().find(|offer| offer.label().kind() == Kind::Half)
    }

    /// Makes the first job public, as a thief's request would at the next push.
    fn ask_to_publish(&self) {
        self.offer().inspect(|offer| offer.ask_to_publish());
    }

    fn steal(&self) {
        self.offer().into_iter().for_each(run);
    }
}

fn run(offer: Offer<'_>) {
    loom::stop_exploring();
    let own = Deque::new(THIEF, 2, true);
    loom::explore();
    let frame_seen = offer.frame();
    // SAFETY: it is new.
    if let Some((job, frame)) = offer.take(THIEF, &unsafe { own.owner() }) {
        // A waiting thread picks a job by the frame that it sees first.
        assert!(frame == frame_seen);
        drop(job.run());
    }
}

/// The thief may stand still while its slot is popped and used again.
fn two_forks_in_one_slot(depth: usize) {
    let owner = |shared: &Shared| {
        shared.own(depth, |owner| (0..2).for_each(|index| shared.fork(owner, index, || ())));
    };
    assert_eq!(counts(&race(Shared::new(), owner, Shared::steal).runs), [1, 1]);
}

#[test]
fn a_public_slot_gives_each_job_to_one_thread() {
    model(4, || two_forks_in_one_slot(0));
}

#[test]
fn a_private_slot_gives_each_job_to_one_thread() {
    model(4, || two_forks_in_one_slot(1));
}

/// If the first thief could undo the second's claim and then restore it, the owner might miss it.
#[test]
fn a_stale_thief_spoils_no_later_claim() {
    model(2, || {
        let shared = Arc::new(Shared::new());
        let thief = |attempts| {
            let shared = Arc::clone(&shared);
            beside(move || (0..attempts).for_each(|_| shared.steal()));
        };
        shared.own(1, |owner| {
            shared.fork(owner, 0, || thief(2));
            shared.fork(owner, 1, || (thief(1), loom::thread::yield_now()).1);
        });
    });
}

#[test]
fn a_slot_turns_public_under_its_thief() {
    model(3, || {
        let owner = |shared: &Shared| {
            shared.own(1, |owner| shared.fork(owner, 0, || shared.fork(owner, 1, || ())));
        };
        let thief = |shared: &Shared| {
            shared.ask_to_publish();
            shared.steal();
        };
        assert_eq!(counts(&race(Shared::new(), owner, thief).runs), [1, 1]);
    });
}

#[test]
fn a_slot_that_has_turned_public_publishes_its_job() {
    model(2, || {
        let owner = |shared: &Shared| {
            shared.own(1, |owner| {
                shared.fork(owner, 0, || (shared.ask_to_publish(), shared.fork(owner, 1, || ())).1);
            });
        };
        assert_eq!(counts(&race(Shared::new(), owner, Shared::steal).runs), [1, 1]);
    });
}

#[test]
fn a_request_is_granted_at_the_next_push() {
    model(0, || {
        let shared = Shared::new();
        shared.own(1, |owner| {
            shared.fork(owner, 0, || {
                let offer = shared.offer().unwrap();
                assert!(!offer.is_public());
                offer.ask_to_publish();
                shared.fork(owner, 1, || assert!(offer.again().unwrap().is_public()));
            });
        });
    });
}

#[test]
fn a_thief_follows_the_owner_into_a_new_chunk() {
    model(2, || {
        let owner = |shared: &Shared| shared.own(3, |owner| shared.fork(owner, 0, || ()));
        assert_eq!(counts(&race(Shared::new(), owner, Shared::steal).runs), [1, 0]);
    });
}

#[test]
fn a_sleeper_follows_the_owner_into_a_new_chunk() {
    model(2, || {
        // In a pool this large, the last public slot lies in the second chunk.
        let shared = Shared { deque: Deque::new(0, 16, true), ..Shared::new() };
        let owner = |shared: &Shared| shared.own(3, |_| ());
        race(shared, owner, |shared| assert!(!shared.deque.is_deep()));
    });
}

#[test]
fn a_hint_leads_into_a_new_chunk() {
    model(2, || {
        let shared = Arc::new(Shared::new());
        let (finder, follower) = (Arc::clone(&shared), Arc::clone(&shared));
        // SAFETY: the hint and the deque are freed together.
        beside(move || _ = finder.offer().inspect(|offer| unsafe { finder.hint.set(offer.slot) }));
        beside(move || {
            follower.hint.get().and_then(|slot| slot.offers().next()).into_iter().for_each(run);
        });
        shared.own(3, |owner| shared.fork(owner, 0, loom::thread::yield_now));
    });
}

#[test]
fn a_stale_thief_may_read_a_newer_frame() {
    model(3, || {
        let owner = |shared: &Shared| {
            shared.own(0, |owner| {
                shared.fork(owner, 0, || ());
                crate::isolate(|| shared.fork(owner, 1, || ()));
            });
        };
        let thief = |shared: &Shared| {
            let is_isolated = |offer: &Offer<'_>| offer.frame().traits().has(Traits::ISOLATED);
            shared
                .offer()
                .filter(|offer| offer.frame() == Frame::ROOT || is_isolated(offer))
                .into_iter()
                .for_each(run);
        };
        assert_eq!(counts(&race(Shared::new(), owner, thief).runs), [1, 1]);
    });
}
