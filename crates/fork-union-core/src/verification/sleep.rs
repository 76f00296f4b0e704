//! Idle threads: the sleep protocol, and then each of its short cuts.

use super::harness::{
    Gate, asleep, beside, builder, hold_back_first, join_with_help, model, on_thief, pair, pool,
    settle,
};
use crate::scheduler::{Order, Search};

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
fn other_work_renews_announcements() {
    model(1, || {
        let pool = pair();
        let scheduler = pool.scheduler();
        let unrelated = || {
            let join =
                |current: Option<&crate::scheduler::Scheduler>| current.unwrap().join(|| (), || ());
            crate::scheduler::Scheduler::with_current(join);
        };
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
    model(1, || {
        let (pool, gate, done) = (asleep(2), Gate::default(), Gate::default());
        let (pass, finish) = (gate.passer(), done.opener());
        pool.scheduler().spawn(Order::Lifo, || _ = (pass(), finish()));
        pool.scheduler().spawn(Order::Lifo, gate.opener());
        done.pass();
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
