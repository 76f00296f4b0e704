//! Threads that sleep on their seats, while they wait for their own work.

use super::harness::{
    Data, Gate, Stall, asleep, join_with_help, model, on_thief, pair, settle, spawn_with_help,
};
use crate::isolate;
use crate::scheduler::Order;

#[test]
fn a_stolen_half_delivers_its_result() {
    model(1, || {
        let (pool, data) = (pair(), Data::default());
        data.bump();
        on_thief(&pool, || data.bump());
        assert_eq!(data.get(), 2);
    });
}

#[test]
fn a_waiter_wakes_for_its_thiefs_job() {
    model(1, || {
        let pool = pair();
        settle();
        isolate(|| on_thief(&pool, || join_with_help(&pool)));
    });
}

#[test]
fn a_waiter_wakes_for_its_thiefs_private_job() {
    model(1, || {
        let pool = pair();
        settle();
        isolate(|| on_thief(&pool, || _ = pool.join(|| join_with_help(&pool), || ())));
    });
}

#[test]
fn a_waiter_wakes_for_its_thiefs_task() {
    model(1, || {
        let (pool, gate) = (pair(), Gate::default());
        settle();
        let thief = || pool.scope(|scope| (scope.spawn(|_| gate.open()), gate.pass()).1);
        isolate(|| on_thief(&pool, thief));
    });
}

#[test]
fn an_isolated_waiter_leaves_other_work_alone() {
    model(1, || {
        let (pool, caller) = (pair(), loom::thread::current().id());
        let other = move || assert_ne!(loom::thread::current().id(), caller);
        isolate(|| on_thief(&pool, || pool.scheduler().spawn(Order::Lifo, other)));
    });
}

#[test]
fn a_waiter_wakes_for_a_task_that_has_no_thread() {
    model(1, || {
        let (pool, (_stall, wait)) = (asleep(1), Stall::new());
        let (started, gate) = (Gate::default(), Gate::default());
        let start = started.opener();
        pool.scheduler().spawn(Order::Lifo, || (start(), wait()).1);
        started.pass();
        pool.scheduler().spawn(Order::Lifo, gate.opener());
        gate.pass();
        loom::skip_branch();
    });
}

#[test]
fn a_waiter_wakes_for_a_half_that_has_no_thread() {
    model(2, || {
        let (pool, (_stall, wait)) = (pair(), Stall::new());
        pool.scheduler().spawn(Order::Lifo, wait);
        settle();
        join_with_help(&pool);
    });
}

#[test]
fn a_searcher_that_finds_work_wakes_a_waiter() {
    model(1, || {
        let (pool, (_stall, wait)) = (asleep(2), Stall::new());
        pool.scheduler().spawn(Order::Lifo, wait);
        settle();
        spawn_with_help(&pool);
    });
}
