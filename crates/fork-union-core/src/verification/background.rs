//! Background tasks and their handles.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Wake};

use super::harness::{Data, Gate, beside, builder, hold_back_first, model, pool};
use crate::scheduler::Order;

impl Wake for Gate {
    fn wake(self: Arc<Self>) {
        self.open();
    }
}

fn bumper(data: &Arc<Data>) -> impl FnOnce() + Send + use<> {
    let data = Arc::clone(data);
    move || data.bump()
}

#[test]
fn a_handle_wakes_its_waiter() {
    model(2, || {
        let (pool, data) = (pool(1), Arc::default());
        let task = pool.submit(bumper(&data));
        if task.is_done() {
            assert_eq!(data.get(), 1);
        }
        task.wait();
        assert_eq!(data.get(), 1);
    });
}

#[test]
fn a_handle_wakes_its_future() {
    model(2, || {
        let (pool, woken) = (pool(1), Gate::default());
        let (waker, mut task) = (Arc::new(woken.clone()).into(), pin!(pool.submit(|| ())));
        if task.as_mut().poll(&mut Context::from_waker(&waker)).is_pending() {
            woken.pass();
            assert!(task.poll(&mut Context::from_waker(&waker)).is_ready());
        }
    });
}

#[test]
fn a_task_is_cancelled_or_runs() {
    model(2, || {
        let (pool, data) = (pool(1), Arc::default());
        let has_run = pool.submit(bumper(&data)).cancel().is_err();
        pool.wait();
        assert_eq!(data.get(), usize::from(has_run));
    });
}

#[test]
fn waiting_for_all_outlasts_a_spawned_task() {
    model(3, || {
        let (pool, data) = (pool(1), Arc::default());
        pool.scheduler().spawn(Order::Lifo, bumper(&data));
        pool.wait();
        assert_eq!(data.get(), 1);
    });
}

#[test]
fn nothing_starts_after_a_pause_and_a_wait() {
    model(2, || {
        let (pool, data) = (pool(1), Arc::default());
        pool.detach(bumper(&data));
        pool.pause();
        pool.wait();
        assert_eq!(data.get() + pool.tasks_queued(), 1);
        pool.unpause();
        pool.wait();
        assert_eq!(data.get(), 1);
    });
}

#[test]
fn cancelling_the_last_task_ends_a_wait_for_all() {
    model(2, || {
        let (pool, _never_started) = hold_back_first(builder(1));
        let task = pool.submit(|| ());
        beside(|| task.cancel().unwrap());
        pool.wait();
    });
}
