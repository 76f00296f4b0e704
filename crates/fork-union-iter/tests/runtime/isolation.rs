//! What a waiting thread may run, and what it must.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use fork_union_iter::prelude::*;
use fork_union_iter::{self as rayon};

use crate::common::*;

#[test]
fn a_mutex_held_across_an_inner_sum_does_not_deadlock() {
    each_pool(|outer| {
        for inner in [outer, &pool(2), &open_pool(2)] {
            let total = Mutex::new(0);
            let item = |_| {
                let mut total = total.lock().unwrap();
                *total +=
                    inner.install(|| (0..scaled(2000)).into_par_iter().map(|_| 1).sum::<usize>());
            };
            outer.install(|| (0..scaled(200)).into_par_iter().for_each(item));
            assert_eq!(total.into_inner().unwrap(), scaled(2000) * scaled(200));
        }
    });
}

#[test]
fn even_a_long_wait_starts_no_other_item_of_the_outer_loop() {
    thread_local!(static IN_ITEM: Cell<bool> = const { Cell::new(false) });
    watchdog(|| {
        let other = pool(2);
        let item = |_| {
            assert!(!IN_ITEM.replace(true));
            // Outlasts the patience of the waiting thread.
            other.install(|| thread::sleep(Duration::from_millis(10)));
            IN_ITEM.set(false);
        };
        pool(2).install(|| (0..4).into_par_iter().chain(0..1).for_each(item));
    });
}

#[test]
fn yielding_runs_a_task_when_no_other_thread_is_free() {
    each_pool(|pool| {
        let results = pool.broadcast(|_| {
            let done = Arc::new(AtomicBool::new(false));
            let flag = done.clone();
            rayon::spawn(move || flag.store(true, SeqCst));
            wait_until(|| rayon::yield_local().is_some() && done.load(SeqCst));
        });
        assert_eq!(results.len(), pool.current_num_threads());
    });
}

#[test]
fn a_waiting_thread_runs_the_task_that_the_stolen_half_needs() {
    watchdog(|| {
        for pool in [pool(2), open_pool(2)] {
            let (stolen, (sender, receiver)) = (&Barrier::new(2), mpsc::channel());
            let first = || (stolen.wait(), rayon::spawn(move || sender.send(7).unwrap()));
            assert_eq!(pool.join(first, move || (stolen.wait(), receiver.recv()).1).1, Ok(7));
        }
    });
}

#[test]
fn a_waiting_thread_runs_the_half_of_a_join_that_another_pool_needs() {
    watchdog(|| {
        let (other, (sender, receiver)) = (pool(1), mpsc::channel());
        let first = || other.install(move || receiver.recv());
        assert_eq!(pool(1).join(first, || sender.send(7)), (Ok(7), Ok(())));
    });
}

#[test]
fn full_pools_that_install_into_each_other_both_finish() {
    watchdog(|| {
        for threads in THREAD_COUNTS {
            let (pools, all_busy) =
                ([pool(threads), open_pool(threads)], Barrier::new(2 * threads));
            let cross = |from: usize| {
                let visit = |_: rayon::BroadcastContext<'_>| {
                    (all_busy.wait(), pools[1 - from].install(|| 1)).1
                };
                pools[from].broadcast(visit).into_iter().sum::<usize>()
            };
            let visits = thread::scope(|s| {
                [0, 1].map(|from| s.spawn(move || cross(from))).map(|t| t.join().unwrap())
            });
            assert_eq!(visits, [threads; 2]);
        }
    });
}

#[test]
fn calls_and_broadcasts_bounce_between_pools() {
    let other = pool(1);
    each_pool(|pool| {
        assert_eq!(pool.install(|| other.install(|| pool.install(|| other.install(|| 7)))), 7);
        let counts = pool.install(|| other.broadcast(|_| pool.broadcast(|_| ()).len()));
        assert_eq!(counts, [pool.current_num_threads()]);
    });
}

#[test]
fn a_trickle_of_work_or_endless_spinning_does_not_put_off_the_last_resort() {
    watchdog(|| {
        let spinning = rayon::ThreadPoolBuilder::new().num_threads(2).spin_time(Duration::MAX);
        for pool in [pool(2), spinning.build().unwrap()] {
            let (stolen, flag) = (Barrier::new(2), Arc::new(AtomicBool::new(false)));
            let raised = flag.clone();
            let first = || (stolen.wait(), rayon::spawn(move || raised.store(true, SeqCst)));
            let poll =
                || wait_until(|| (0..64).into_par_iter().filter(|_| flag.load(SeqCst)).count() > 0);
            pool.join(first, || (stolen.wait(), poll()));
            assert!(flag.load(SeqCst));
        }
    });
}

#[test]
fn a_seat_is_usable_again_as_soon_as_its_part_of_a_broadcast_ends() {
    watchdog(|| {
        let (first, second) = (open_pool(1), open_pool(1));
        for _ in 0..scaled(200) {
            let (sender, receiver) = mpsc::channel();
            thread::scope(|threads| {
                first.install(|| {
                    second.install(|| {
                        threads.spawn(|| {
                            second.broadcast(|_| first.broadcast(|_| sender.send(7).unwrap()))
                        });
                        first.broadcast(|_| thread::yield_now());
                    });
                });
            });
            assert_eq!(receiver.try_recv(), Ok(7));
        }
    });
}
