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

    fn steal(&self) {
        self.offer().into_iter().for_each(run);
    }
}

fn run(offer: Offer<'_>) {
    loom::stop_exploring();
    let own = Deque::new(THIEF, 2, true);
    loom::explore();
    // SAFETY: it is new.
    if let Some((job, _)) = offer.take(THIEF, &unsafe { own.owner() }) {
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

#[test]
fn a_stale_thief_spoils_no_later_claim() {
    model(2, || {
        let shared = Arc::new(Shared::new());
        shared.own(1, |owner| {
            let thief = || {
                let shared = Arc::clone(&shared);
                beside(move || shared.steal())
            };
            let mut thieves = Vec::new();
            (0..2).for_each(|index| shared.fork(owner, index, || thieves.push(thief())));
            thieves.into_iter().for_each(|thief| thief.join().unwrap());
        });
        assert_eq!(counts(&shared.runs), [1, 1]);
    });
}

#[test]
fn a_slot_turns_public_under_its_thief() {
    model(3, || {
        let owner = |shared: &Shared| {
            shared.own(1, |owner| shared.fork(owner, 0, || shared.fork(owner, 1, || ())));
        };
        let thief = |shared: &Shared| {
            shared.offer().inspect(|offer| offer.ask_to_publish());
            shared.steal();
        };
        assert_eq!(counts(&race(Shared::new(), owner, thief).runs), [1, 1]);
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
fn a_hint_leads_into_a_new_chunk() {
    model(2, || {
        // SAFETY: the hint and the deque are freed together.
        let hint = |shared: &Shared| unsafe { shared.hint.set(shared.offer().unwrap().slot) };
        let owner = |shared: &Shared| shared.own(3, |owner| shared.fork(owner, 0, || hint(shared)));
        let thief = |shared: &Shared| {
            shared.hint.get().and_then(|slot| slot.offers().next()).into_iter().for_each(run);
        };
        assert_eq!(counts(&race(Shared::new(), owner, thief).runs), [1, 0]);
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
            let traits = shared.offer().map(|offer| offer.frame().traits());
            assert!(traits.is_none_or(|traits| traits.without(Traits::ISOLATED) == Traits::NONE));
        };
        race(Shared::new(), owner, thief);
    });
}
