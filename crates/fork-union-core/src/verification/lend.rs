//! Lending a seat to a deputy, and getting it back. Unordered use of a `Data` would show two
//! threads on one seat.

use std::sync::Arc;

use loom::thread;

use super::harness::{
    Data, Gate, Pool, Stall, asleep, builder, join_with_help, model, pool, settle, with_scheduler,
};
use crate::scheduler::{Callers, Order};

#[test]
fn a_borrower_sends_its_seats_thread_on_an_errand() {
    model(1, || {
        let (pool, data, caller) = (pool(1), Data::default(), thread::current().id());
        let on_own_thread = |_| (assert_ne!(thread::current().id(), caller), data.bump()).1;
        pool.install(|| (data.bump(), pool.scheduler().broadcast(on_own_thread), data.bump()));
        assert_eq!(data.get(), 3);
    });
}

#[test]
fn a_borrower_leaves_unrelated_work_to_its_seats_thread() {
    model(1, || {
        let (pool, data, caller) = (pool(1), Arc::new(Data::default()), thread::current().id());
        let inner = Arc::clone(&data);
        let task = move || (assert_ne!(thread::current().id(), caller), inner.bump()).1;
        pool.install(|| {
            pool.scheduler().spawn(Order::Lifo, task);
            data.bump();
            pool.wait();
            data.bump();
        });
        assert_eq!(data.get(), 3);
    });
}

#[test]
fn a_broadcast_closes_the_pool_to_its_own_caller() {
    model(1, || {
        let pool = Pool(builder(1).callers(Callers::TakePartIfSafe(|| false)).build().unwrap());
        let (data, caller) = (Data::default(), thread::current().id());
        let on_own_thread = || (assert_ne!(thread::current().id(), caller), data.bump()).1;
        let broadcast = || {
            loom::stop_exploring();
            pool.scheduler().broadcast(|_| on_own_thread());
            loom::explore();
        };
        // Isolated, or the second half would go ahead of the broadcast.
        crate::isolate(|| pool.join(broadcast, on_own_thread));
        assert_eq!(data.get(), 2);
    });
}

#[test]
fn a_deputys_job_finds_a_thief() {
    model(1, || {
        let pool = asleep(2);
        let on_first_seat = |seat| _ = (seat == 0).then(|| join_with_help(&pool));
        pool.install(|| pool.scheduler().broadcast(on_first_seat));
    });
}

#[test]
fn a_stand_in_that_waits_for_its_lender_gives_the_seat_back() {
    model(2, || {
        let (pool, (stall, wait)) = (asleep(1), Stall::new());
        let (data, done) = (Arc::new(Data::default()), Gate::default());
        let (inner, finish) = (Arc::clone(&data), done.opener());
        let lender = pool.submit(move || (wait(), inner.bump()));
        settle();
        loom::stop_exploring();
        pool.scheduler().spawn(Order::Lifo, move || {
            data.bump();
            drop(stall);
            loom::explore();
            lender.wait();
            assert_eq!(data.get(), 2);
            loom::skip_branch();
            finish();
        });
        done.pass();
    });
}

#[test]
fn a_stand_in_leaves_a_broadcast_to_its_lender() {
    model(1, || {
        let (pool, (_stall, wait), done) = (asleep(1), Stall::new(), Gate::default());
        pool.detach(wait);
        settle();
        let finish = done.opener();
        pool.scheduler().spawn(Order::Lifo, || {
            let (data, stand_in) = (Data::default(), thread::current().id());
            let on_lender = |_| (assert_ne!(thread::current().id(), stand_in), data.bump()).1;
            with_scheduler(|scheduler| scheduler.broadcast(on_lender));
            assert_eq!(data.get(), 1);
            loom::skip_branch();
            finish();
        });
        done.pass();
    });
}
