//! Lending a seat to a deputy, and getting it back. Unordered use of a `Data` would show two
//! threads on one seat.

use loom::thread;

use super::harness::{Data, model, pool};

#[test]
fn a_borrower_sends_its_seats_thread_on_an_errand() {
    model(2, || {
        let (pool, data, caller) = (pool(1), Data::default(), thread::current().id());
        let on_own_thread = |_| (assert_ne!(thread::current().id(), caller), data.bump()).1;
        pool.install(|| (data.bump(), pool.scheduler().broadcast(on_own_thread), data.bump()));
        assert_eq!(data.get(), 3);
    });
}
