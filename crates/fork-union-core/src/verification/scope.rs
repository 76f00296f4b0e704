//! Scopes and their tasks.

use super::harness::{Data, Gate, counts, model, pair, pool};
use crate::scheduler::Order;

#[test]
fn a_scope_outlasts_its_tasks() {
    model(1, || {
        let (pool, data) = (pair(), <[Data; 3]>::default());
        crate::isolate(|| {
            pool.scope(|scope| {
                scope.spawn(|scope| (scope.spawn(|_| data[0].bump()), data[1].bump()).1);
                scope.spawn_in_order(Order::Fifo, |_| data[2].bump());
            })
        });
        assert_eq!(counts(&data), [1; 3]);
    });
}

#[test]
fn a_task_runs_beside_its_scopes_body() {
    model(2, || {
        let (pool, gate) = (pair(), Gate::default());
        pool.scope(|scope| (scope.spawn(|_| gate.open()), gate.pass()));
    });
}

#[test]
fn a_scope_outside_the_pool_waits_for_its_tasks() {
    model(2, || {
        let (pool, data) = (pool(1), Data::default());
        pool.scheduler().in_place_scope(|scope| (0..2).for_each(|_| scope.spawn(|_| data.bump())));
        assert_eq!(data.get(), 2);
    });
}

#[test]
fn an_invitation_wakes_a_thread() {
    model(2, || {
        let (pool, gate) = (pair(), Gate::default());
        pool.scope(|scope| (scope.invite(|_| gate.open()), gate.pass()));
    });
}

#[test]
fn an_invitation_that_is_taken_back_runs_once() {
    model(2, || {
        let (pool, data) = (pool(1), Data::default());
        pool.scheduler().in_place_scope(|scope| {
            scope.invite(|_| data.bump());
            scope.run_open_invitations();
        });
        assert_eq!(data.get(), 1);
    });
}
