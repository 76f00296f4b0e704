//! The latch and the parker.

use std::ptr::NonNull;
use std::sync::Arc;

use loom::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::harness::{Data, beside, counts, model, race, sleep_until};
use crate::scheduler::Bell;
use crate::state::latch::Latch;
use crate::sys::park::Parker;

#[test]
fn a_latch_delivers_the_results_of_all_its_work() {
    model(3, || {
        let shared = Arc::new((Latch::new(2), <[Data; 2]>::default()));
        for index in 0..2 {
            let shared = Arc::clone(&shared);
            beside(move || {
                shared.1[index].bump();
                // SAFETY: the latch counts this thread.
                unsafe { Latch::count_down(NonNull::from(&shared.0), 1) };
            });
        }
        sleep_until(&shared.0);
        assert_eq!(counts(&shared.1), [1, 1]);
    });
}

/// The count is `Relaxed`, so only the token can bring it up to date.
#[test]
fn a_token_brings_what_was_written_before_it() {
    model(4, || {
        let sleep = |(parker, count): &(Parker, AtomicUsize)| {
            while count.load(Relaxed) < 2 {
                parker.park(None);
            }
        };
        let wake = |(parker, count): &(Parker, AtomicUsize)| {
            for value in 1..=2 {
                count.store(value, Relaxed);
                parker.unpark();
            }
        };
        race(Default::default(), sleep, wake);
    });
}

#[test]
fn a_bell_wakes_its_waiter() {
    model(3, || {
        race(
            (Bell::default(), Data::default()),
            |(bell, data)| (bell.wait(false), assert_eq!(data.get(), 1)).1,
            |(bell, data)| (data.bump(), bell.ring()).1,
        );
    });
}
