use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, Mutex};
use std::thread;
use std::time::Duration;

use fork_union_core::{self as fu, ThreadPool};
use testkit::{scaled, wait_until, watchdog};

use crate::{LOOPS, assert_loops_work, each_pool};

#[test]
fn each_index_runs_once() {
    each_pool(|pool| {
        let threads = pool.threads();
        for n in [0, 1, 2, threads - 1, threads, threads + 1, 97, scaled(10_000)] {
            assert_loops_work(pool, n);
        }
    });
}

#[test]
fn slices_tile_the_range_up_to_the_largest_length() {
    each_pool(|pool| {
        for n in [1, 5, 1000, usize::MAX - 1, usize::MAX] {
            let slices = Mutex::new(Vec::new());
            pool.for_slices(n, |prong, count| {
                slices.lock().unwrap().push((prong.task_index, count))
            });
            let mut slices = slices.into_inner().unwrap();
            slices.sort_unstable();
            assert_eq!(slices.len(), pool.threads().min(n));
            let end = slices.iter().fold(0, |next, &(first, count)| {
                assert!(first == next && count >= (n / pool.threads()).max(1));
                first + count
            });
            assert_eq!(end, n);
        }
    });
}

#[test]
fn a_loop_of_one_task_a_thread_runs_them_all_at_once() {
    each_pool(|pool| {
        for run in LOOPS {
            let barrier = Barrier::new(pool.threads());
            let leaders = AtomicUsize::new(0);
            run(pool, pool.threads(), &|_| {
                _ = leaders.fetch_add(barrier.wait().is_leader().into(), SeqCst)
            });
            assert_eq!(leaders.into_inner(), 1);
        }
    });
}

#[test]
fn the_caller_takes_part_on_seat_zero() {
    each_pool(|pool| {
        let caller = thread::current().id();
        pool.for_n(1, |prong| {
            assert_eq!((thread::current().id(), prong.thread_index), (caller, 0))
        });
    });
}

#[test]
fn the_rest_of_a_dynamic_share_is_stolen_while_an_item_blocks() {
    watchdog(|| {
        let (pool, done) = (fu::spawn(2), AtomicUsize::new(0));
        let n = scaled(1000);
        pool.for_n_dynamic(n, |prong| {
            if prong.task_index == 0 {
                wait_until(|| done.load(SeqCst) == n - 1);
            }
            done.fetch_add(1, SeqCst);
        });
        assert_eq!(done.into_inner(), n);
    });
}

#[test]
fn broadcast_runs_once_on_every_seat_at_the_same_time() {
    each_pool(|pool| {
        for _ in 0..scaled(200) {
            let (barrier, seen) = (Barrier::new(pool.threads()), Mutex::new(Vec::new()));
            pool.broadcast(|index| {
                barrier.wait();
                seen.lock().unwrap().push(index);
            });
            let mut seen = seen.into_inner().unwrap();
            seen.sort_unstable();
            assert!(seen.into_iter().eq(0..pool.threads()));
        }
    });
}

#[test]
fn loops_and_broadcasts_nest() {
    each_pool(|pool| {
        let count = AtomicUsize::new(0);
        for outer in LOOPS {
            outer(pool, 5, &|_| assert_loops_work(pool, 9));
            outer(pool, 3, &|_| pool.broadcast(|_| _ = count.fetch_add(1, SeqCst)));
        }
        pool.broadcast(|_| assert_loops_work(pool, 9));
        pool.broadcast(|_| pool.broadcast(|_| _ = count.fetch_add(1, SeqCst)));
        assert_eq!(count.into_inner(), (9 + pool.threads()) * pool.threads());
    });
}

#[test]
fn a_nested_loop_uses_idle_threads() {
    watchdog(|| {
        let (pool, barrier) = (fu::spawn(4), Barrier::new(4));
        let passed = AtomicUsize::new(0);
        pool.for_n(2, |_| pool.for_n(2, |_| _ = (barrier.wait(), passed.fetch_add(1, SeqCst))));
        assert_eq!(passed.into_inner(), 4);
    });
}

/// What keeps loops quick when there are more threads than cores.
#[test]
fn a_loop_never_waits_for_threads_that_do_not_come() {
    watchdog(|| {
        let pool = ThreadPool::builder().threads(16).build_with(|_never_run| Ok(())).unwrap();
        assert_loops_work(&pool, 100);
        assert_eq!(pool.join(|| 1, || 2), (1, 2));
    });
}

#[test]
#[cfg_attr(miri, ignore)]
fn many_more_threads_than_cores_give_the_same_results() {
    watchdog(|| {
        let pool = fu::spawn(200);
        (0..100).for_each(|n| assert_loops_work(&pool, n * 7));
        let count = AtomicUsize::new(0);
        (0..10).for_each(|_| pool.broadcast(|_| _ = count.fetch_add(1, SeqCst)));
        assert_eq!(count.into_inner(), 2000);
    });
}

#[test]
fn gaps_around_the_spin_time_lose_no_wake_up() {
    watchdog(|| {
        let pool =
            ThreadPool::builder().threads(3).spin_time(Duration::from_micros(100)).build().unwrap();
        let (barrier, passed) = (Barrier::new(3), AtomicUsize::new(0));
        let rounds = scaled(600);
        for gap in 0..rounds {
            let start = std::time::Instant::now();
            wait_until(|| start.elapsed() > Duration::from_nanos(gap as u64 * 400));
            pool.for_n(3, |_| _ = (barrier.wait(), passed.fetch_add(1, SeqCst)));
        }
        assert_eq!(passed.into_inner(), 3 * rounds);
    });
}

#[test]
fn late_workers_never_run_a_finished_loop() {
    each_pool(|pool| {
        let stop = AtomicBool::new(false);
        thread::scope(|threads| {
            // Competes for the cores, which delays the workers at random.
            threads.spawn(|| wait_until(|| stop.load(SeqCst)));
            let current = AtomicUsize::new(0);
            for round in 0..scaled(3000) {
                let n = if round % 2 == 0 { 1 } else { pool.threads() };
                let visits = Box::new(AtomicUsize::new(0));
                current.store(round, SeqCst);
                LOOPS[round % 3](pool, n, &|prong| {
                    if (round + prong.task_index) % 97 == 0 {
                        thread::yield_now();
                    }
                    assert_eq!(current.load(SeqCst), round);
                    visits.fetch_add(1, SeqCst);
                });
                assert_eq!(visits.into_inner(), n);
            }
            stop.store(true, SeqCst);
        });
    });
}

#[test]
fn after_many_tiny_runs_the_first_task_of_a_loop_may_wait_for_all_others() {
    for (threads, n) in [(2, 5), (2, 100), (3, 1_000)] {
        let pool = fu::spawn(threads);
        let run = |waits: bool| {
            let done = Vec::from_iter((0..n).map(|_| AtomicBool::new(false)));
            pool.for_n_dynamic(n, |prong| {
                if waits && prong.task_index == 0 {
                    wait_until(|| done[1..].iter().all(|task| task.load(SeqCst)));
                }
                done[prong.task_index].store(true, SeqCst);
            });
            assert!(done.into_iter().all(AtomicBool::into_inner));
        };
        watchdog(|| (1..=scaled(2_000)).for_each(|round| run(round % 500 == 0)));
    }
}

#[test]
fn a_loop_that_turns_slow_after_many_tiny_runs_is_shared() {
    each_pool(|pool| {
        // The slow run finds the threads spinning, or asleep.
        for (run, rest) in LOOPS.into_iter().flat_map(|run| [(run, 0), (run, 2)]) {
            let (all, met) = (Barrier::new(pool.threads()), AtomicUsize::new(0));
            let is_slow = AtomicBool::new(false);
            let task = |_| _ = is_slow.load(SeqCst).then(|| (all.wait(), met.fetch_add(1, SeqCst)));
            (0..scaled(2_000)).for_each(|_| run(pool, pool.threads(), &task));
            thread::sleep(Duration::from_millis(rest));
            is_slow.store(true, SeqCst);
            run(pool, pool.threads(), &task);
            assert_eq!(met.into_inner(), pool.threads());
        }
    });
}
