//! Idle threads: the sleep protocol, and then each of its short cuts.

use std::sync::Arc;

use super::harness::{
    Data, Gate, Pool, asleep, beside, builder, hold_back_first, join_with_help, model, on_thief,
    pair, pool, race, settle, spawn_with_help, with_scheduler,
};
use crate::scheduler::{Order, Scheduler, Search};
use crate::state::seat_set::SeatSet;

#[test]
fn a_set_of_seats_publishes_what_came_before() {
    type Shared = (SeatSet, Data);
    model(2, || {
        let sleeper = |(set, data): &Shared| {
            data.bump();
            set.insert(0);
            loom::thread::yield_now();
            (!set.contains(0)).then(|| data.bump());
        };
        let waker = |(set, data): &Shared| {
            set.iter().for_each(|seat| (data.bump(), assert!(set.remove(seat))).1);
        };
        assert!(race((SeatSet::new(1), Data::default()), sleeper, waker).1.get() > 0);
    });
}

#[test]
fn a_job_wakes_a_thread() {
    model(1, || join_with_help(&pair()));
}

#[test]
fn a_private_job_wakes_a_thread() {
    model(1, || {
        let pool = pair();
        pool.join(|| join_with_help(&pool), || ());
    });
}

#[test]
fn a_task_wakes_a_thread() {
    model(3, || {
        let (pool, gate) = (pool(1), Gate::default());
        pool.scheduler().spawn(Order::Lifo, gate.opener());
        gate.pass();
    });
}

#[test]
fn a_new_epoch_renews_announcements() {
    model(1, || {
        let pool = pair();
        pool.install(|| (pool.join(|| (), || ()), join_with_help(&pool)));
    });
}

#[test]
fn the_start_of_other_work_renews_announcements() {
    model(1, || {
        let (pool, posted) = (pair(), Gate::default());
        let wait_for_broadcast = posted.passer();
        settle();
        pool.scheduler().spawn(Order::Lifo, || {
            wait_for_broadcast();
            settle();
            with_scheduler(|scheduler| {
                scheduler.join(|| (), || ());
                assert_eq!(scheduler.run_one(Search::Own), Some(true));
            });
        });
        settle();
        let turn = |seat| if seat == 0 { posted.open() } else { join_with_help(&pool) };
        crate::isolate(|| pool.broadcast(turn));
    });
}

#[test]
fn work_in_another_pool_renews_announcements() {
    model(1, || {
        let pool = Arc::new(Pool(builder(2).build_with(|_| Ok(())).unwrap()));
        let other = Pool(builder(1).caller_takes_part(false).build().unwrap());
        let borrowed = Arc::clone(&pool);
        // The other pool's thread holds a seat in each, and runs the call below from there.
        let on_both_seats = move |other: &Scheduler| {
            borrowed.install(|| {
                settle();
                borrowed.join(|| (), || ());
                assert_eq!(other.install(|| other.run_one(Search::Everywhere)), Some(true));
            });
        };
        pool.install(|| {
            other.scheduler().spawn(Order::Lifo, || with_scheduler(on_both_seats));
            crate::isolate(|| other.install(|| join_with_help(&pool)));
        });
    });
}

#[test]
fn the_end_of_other_work_renews_announcements() {
    model(1, || {
        let pool = pair();
        let scheduler = pool.scheduler();
        let unrelated = || with_scheduler(|scheduler| _ = scheduler.join(|| (), || ()));
        let thief = || {
            settle();
            scheduler.spawn(Order::Lifo, unrelated);
            assert_eq!(scheduler.run_one(Search::Own), Some(true));
            join_with_help(&pool);
        };
        crate::isolate(|| on_thief(&pool, thief));
    });
}

#[test]
fn a_searcher_that_finds_work_wakes_another() {
    model(1, || spawn_with_help(&asleep(2)));
}

#[test]
fn a_searcher_that_finds_work_sees_a_private_job() {
    model(1, || {
        let (pool, _never_started) = hold_back_first(builder(3));
        let gate = Gate::default();
        settle();
        let open = || (loom::skip_branch(), gate.open());
        pool.join(|| pool.join(gate.passer(), open), gate.passer());
    });
}

#[test]
fn a_searcher_that_loses_its_seat_wakes_another() {
    model(1, || {
        let (pool, done) = (asleep(2), Gate::default());
        // The second task has the first seat's thread woken, which may then find nothing.
        pool.scheduler().spawn(Order::Lifo, || ());
        pool.scheduler().spawn(Order::Lifo, done.opener());
        done.pass();
        join_with_help(&pool);
    });
}

#[test]
fn a_searcher_that_loses_its_seat_passes_a_broadcast_on() {
    model(0, || {
        let (pool, other_caller) = (Arc::new(asleep(2)), Gate::default());
        let (other, reached) = (Arc::clone(&pool), Gate::default());
        let leave = other_caller.passer();
        let first_seat = beside(move || other.install(leave));
        settle();
        // This wakes the second seat's thread, and the call below may take that seat before it does.
        let gate = reached.clone();
        pool.scheduler().spawn_broadcast(move |seat| _ = (seat == 0).then(|| gate.open()));
        pool.install(|| {
            other_caller.open();
            first_seat.join().unwrap();
            reached.pass();
            loom::skip_branch();
        });
    });
}

#[test]
fn a_missed_seat_wakes_its_thread() {
    model(2, || {
        let (pool, gate) = (pool(1), Gate::default());
        pool.install(|| pool.scheduler().spawn(Order::Lifo, gate.opener()));
        gate.pass();
    });
}

#[test]
fn a_caller_that_stops_watching_wakes_a_thread() {
    model(1, || {
        let (pool, first) = hold_back_first(builder(2).caller_takes_part(false));
        settle();
        beside(|| first.run());
        join_with_help(&pool);
    });
}
