//! Closing a pool.

use std::sync::Arc;

use super::harness::{Data, builder, model, settle};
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
