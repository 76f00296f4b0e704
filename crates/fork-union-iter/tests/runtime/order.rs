//! The order of tasks on one thread.

use std::sync::{Mutex, mpsc};

use fork_union_iter::{self as rayon, ThreadPoolBuilder};

use crate::common::*;

fn record(body: impl FnOnce(&(dyn Fn(i32) + Sync)) + Send) -> Vec<i32> {
    let log = Mutex::new(Vec::new());
    watchdog(|| pool(1).install(|| body(&|value| log.lock().unwrap().push(value))));
    log.into_inner().unwrap()
}

#[test]
fn a_scope_goes_depth_first_and_a_fifo_scope_breadth_first() {
    let lifo = record(|log| {
        rayon::scope(|s| {
            [1, 2]
                .into_iter()
                .for_each(|n| s.spawn(move |s| (log(n), s.spawn(move |_| log(n * 10))).1))
        });
    });
    assert_eq!(lifo, [2, 20, 1, 10]);
    let fifo = record(|log| {
        rayon::scope_fifo(|s| {
            [1, 2].into_iter().for_each(|n| {
                s.spawn_fifo(move |s| (log(n), s.spawn_fifo(move |_| log(n * 10))).1)
            });
        });
    });
    assert_eq!(fifo, [1, 2, 10, 20]);
}

#[test]
fn an_inner_scope_and_a_join_finish_before_the_outer_scopes_tasks_start() {
    let order = record(|log| {
        rayon::scope(|outer| {
            outer.spawn(|_| log(5));
            rayon::scope_fifo(|inner| {
                inner.spawn_fifo(|_| log(3));
                inner.spawn_fifo(|_| log(4));
                rayon::join(|| log(1), || log(2));
            });
        });
    });
    assert_eq!(order, [1, 2, 3, 4, 5]);
}

#[test]
#[allow(deprecated)]
fn spawned_tasks_run_latest_first_inside_and_oldest_first_from_outside() {
    let order = |builder: ThreadPoolBuilder, inside: bool| {
        let (pool, (sender, receiver)) = (builder.num_threads(1).build().unwrap(), mpsc::channel());
        let spawn_all = || {
            for (turn, sender) in std::iter::repeat_n(sender, 500).enumerate() {
                pool.spawn(move || sender.send(turn).unwrap());
            }
        };
        if inside {
            pool.install(spawn_all)
        } else {
            spawn_all()
        }
        Vec::from_iter(receiver)
    };
    assert_eq!(order(ThreadPoolBuilder::new(), true), Vec::from_iter((0..500).rev()));
    assert_eq!(order(ThreadPoolBuilder::new(), false), Vec::from_iter(0..500));
    assert_eq!(order(ThreadPoolBuilder::new().breadth_first(), true), Vec::from_iter(0..500));
}
