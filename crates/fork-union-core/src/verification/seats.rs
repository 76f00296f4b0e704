//! How a call gets a seat: by borrowing one, or by a hand-over.

use std::sync::Arc;

use super::harness::{Data, Pool, builder, counts, model, pair, pool, race};
use crate::scheduler::Order;
use crate::state::occupancy::Occupancy;

#[test]
fn a_seat_passes_between_its_thread_and_a_borrower() {
    model(4, || {
        let own_thread = |(seat, data): &(Occupancy, Data)| {
            seat.try_take().then(|| (data.bump(), seat.vacate()));
        };
        let borrower = |(seat, data): &(Occupancy, Data)| {
            seat.try_take().then(|| (data.bump(), seat.give_back()));
        };
        assert!(race(Default::default(), own_thread, borrower).1.get() > 0);
    });
}

#[test]
fn a_borrower_learns_of_exactly_the_marks_that_held() {
    model(4, || {
        let seat = Occupancy::default();
        assert!(seat.try_take());
        let leave =
            |(seat, marks): &(Occupancy, [Data; 2])| _ = seat.give_back().then(|| marks[0].bump());
        let mark = |(seat, marks): &(Occupancy, [Data; 2])| {
            _ = seat.mark_missed().then(|| marks[1].bump())
        };
        let shared = race((seat, Default::default()), leave, mark);
        assert!(shared.0.is_free() && shared.1[0].get() == shared.1[1].get());
    });
}

#[test]
fn two_callers_share_one_seat() {
    model(1, || {
        let call = |(pool, data): &(Pool, Data)| pool.install(|| data.bump());
        assert_eq!(race((pool(1), Data::default()), call, call).1.get(), 2);
    });
}

#[test]
fn a_call_is_handed_over() {
    model(1, || {
        let pool = Pool(builder(1).caller_takes_part(false).build().unwrap());
        let data = Data::default();
        for round in 1..=2 {
            pool.install(|| data.bump());
            assert_eq!(data.get(), round);
        }
    });
}

#[test]
fn a_loop_runs_each_share_once() {
    model(1, || {
        let (pool, data) = (pair(), <[Data; 2]>::default());
        pool.for_n(2, |prong| data[prong.task_index].bump());
        assert_eq!(counts(&data), [1, 1]);
    });
}

#[test]
fn a_pool_without_threads_runs_a_task_that_finds_its_seat_taken() {
    model(3, || {
        let (pool, data) = (Pool(builder(1).build_without_threads()), Arc::new(Data::default()));
        let inner = Arc::clone(&data);
        let spawn = move |pool: &Pool| pool.scheduler().spawn(Order::Lifo, move || inner.bump());
        let _pool = race(pool, |pool| pool.install(|| data.bump()), spawn);
        assert_eq!(data.get(), 2);
    });
}
