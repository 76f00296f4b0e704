//! Closing a pool.

use std::sync::Arc;

use super::harness::{Data, Gate, asleep, builder, model, pool, settle};
use crate::ThreadPool;
use crate::scheduler::Order;

#[test]
fn closing_runs_the_tasks_that_a_pause_held_back() {
    model(2, || {
        let (pool, data) = (builder(1).build().unwrap(), Arc::new(Data::default()));
        let inner = Arc::clone(&data);
        pool.pause();
        pool.detach(move || inner.bump());
        drop(pool);
        assert_eq!(data.get(), 1);
    });
}

#[test]
fn closing_outlasts_a_spawned_task() {
    model(3, || {
        let (pool, data) = (builder(1).build().unwrap(), Arc::new(Data::default()));
        let inner = Arc::clone(&data);
        pool.scheduler().spawn(Order::Lifo, move || inner.bump());
        drop(pool);
        assert_eq!(data.get(), 1);
    });
}

#[test]
fn the_last_task_ends_every_thread() {
    model(1, || {
        let (pool, data) = (builder(2).build().unwrap(), Arc::new(Data::default()));
        settle();
        let inner = Arc::clone(&data);
        pool.scheduler().spawn(Order::Lifo, move || inner.bump());
        drop(pool);
        assert_eq!(data.get(), 1);
    });
}

#[test]
fn cancelling_the_last_task_ends_every_thread() {
    model(1, || {
        let mut pool = builder(2).build().unwrap();
        settle();
        let task = pool.submit(|| ());
        pool.detach_threads();
        drop(pool);
        _ = task.cancel();
    });
}

#[test]
fn hooks_have_the_seat_before_and_after_all_work() {
    model(1, || {
        let data = Arc::new(Data::default());
        let hook = |earlier| {
            let data = Arc::clone(&data);
            move |_| (assert_eq!(data.get(), earlier), data.bump()).1
        };
        let pool = builder(1).on_start(hook(0)).on_exit(hook(2)).build().unwrap();
        // SAFETY: no other thread has the pool.
        unsafe { pool.scheduler().wait_until_started() };
        pool.install(|| data.bump());
        drop(pool);
        assert_eq!(data.get(), 3);
    });
}

/// Resets a pool whose running task needs a queued one, which in turn outlasts the reset.
fn reset_between_tasks(reset: fn(&mut ThreadPool)) {
    let (mut pool, carried_over, has_reset) = (asleep(1), Gate::default(), Gate::default());
    pool.detach(carried_over.passer());
    settle();
    let (start, pass) = (carried_over.opener(), has_reset.passer());
    pool.detach(|| _ = (start(), pass()));
    reset(&mut pool.0);
    loom::skip_branch();
    has_reset.open();
}

#[test]
fn a_reset_passes_queued_tasks_to_the_new_threads() {
    model(1, || reset_between_tasks(|pool| pool.reset(1).unwrap()));
}

#[test]
fn a_reset_waits_only_for_the_tasks_of_the_old_threads() {
    model(1, || {
        reset_between_tasks(|pool| {
            builder(1).build_without_threads().install(|| pool.reset(1).unwrap());
        });
    });
}

#[test]
fn a_reset_outlasts_a_spawned_task() {
    model(1, || {
        let (mut pool, data) = (pool(1), Arc::new(Data::default()));
        let inner = Arc::clone(&data);
        pool.scheduler().spawn(Order::Lifo, move || inner.bump());
        pool.0.reset(1).unwrap();
        assert_eq!(data.get(), 1);
    });
}
