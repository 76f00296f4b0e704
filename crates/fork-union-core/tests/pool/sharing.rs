//! Many callers on one pool, and many pools on one caller.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, Mutex, mpsc};
use std::thread;

use fork_union_core as fu;
use testkit::{scaled, watchdog};

use crate::{LOOPS, assert_loops_work, each_pool};

fn on_threads(count: usize, body: impl Fn() + Sync) {
    thread::scope(|threads| (0..count).for_each(|_| _ = threads.spawn(&body)));
}

#[test]
fn no_two_threads_hold_one_index() {
    each_pool(|pool| {
        let in_use: Vec<_> = (0..pool.threads()).map(|_| AtomicBool::new(false)).collect();
        on_threads(6, || {
            for round in 0..scaled(300) {
                LOOPS[round % 3](pool, 12, &|prong| {
                    assert!(!in_use[prong.thread_index].swap(true, SeqCst));
                    if prong.task_index == round % 50 {
                        thread::yield_now();
                    }
                    in_use[prong.thread_index].store(false, SeqCst);
                });
            }
        });
    });
}

#[test]
fn concurrent_broadcasts_with_barriers_finish() {
    each_pool(|pool| {
        on_threads(3, || {
            for _ in 0..scaled(100) {
                let (barrier, count) = (Barrier::new(pool.threads()), AtomicUsize::new(0));
                pool.broadcast(|_| _ = (barrier.wait(), count.fetch_add(1, SeqCst)));
                assert_eq!(count.into_inner(), pool.threads());
                assert_loops_work(pool, 10);
            }
        });
    });
}

#[test]
fn a_lock_held_across_a_nested_loop_does_not_deadlock() {
    each_pool(|pool| {
        for inner_pool in [pool, &fu::spawn(2)] {
            let total = Mutex::new(0);
            pool.for_n_dynamic(scaled(200), |_| {
                let mut total = total.lock().unwrap();
                assert_loops_work(inner_pool, 64);
                *total += 1;
            });
            assert_eq!(total.into_inner().unwrap(), scaled(200));
        }
    });
}

#[test]
fn a_thread_that_enters_a_pool_again_keeps_its_seat() {
    watchdog(|| {
        let (first, second) = (fu::spawn(1), fu::spawn(1));
        let indices = || (first.scheduler().thread_index(), second.scheduler().thread_index());
        let seen = first.install(|| second.install(|| (indices(), first.install(indices))));
        assert_eq!(seen, ((None, Some(0)), (Some(0), None)));
        assert_eq!(indices(), (None, None));
    });
}

#[test]
fn a_seat_that_is_given_back_serves_work_that_missed_it() {
    watchdog(|| {
        let pool = fu::spawn(2);
        let (lent, offered) = (Barrier::new(2), Barrier::new(2));
        let (sender, receiver) = mpsc::channel();
        thread::scope(|threads| {
            threads.spawn(|| pool.install(|| _ = (lent.wait(), offered.wait())));
            lent.wait();
            let offered = &offered;
            let first = move || (offered.wait(), receiver.recv()).1;
            assert_eq!(pool.join(first, || sender.send(7)), (Ok(7), Ok(())));
        });
    });
}
