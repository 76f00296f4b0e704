//! The pool, through its public interface.
#![cfg(not(loom))]

mod background;
mod lifetime;
mod loops;
#[cfg(all(target_os = "linux", not(miri)))]
mod os;
mod panics;
mod sharing;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fork_union_core::{Prong, ThreadPool};
use testkit::{THREAD_COUNTS, watchdog};

/// Calls `test` with a pool of each size, under a watchdog.
fn each_pool(test: impl Fn(&ThreadPool)) {
    watchdog(|| THREAD_COUNTS.iter().for_each(|&threads| test(&fork_union_core::spawn(threads))));
}

type Loop = fn(&ThreadPool, usize, &(dyn Fn(Prong) + Sync));

/// The three loops behind one signature.
const LOOPS: [Loop; 3] = [
    |pool, n, body| fork_union_core::for_n(pool, n, body),
    |pool, n, body| fork_union_core::for_n_dynamic(pool, n, body),
    |pool, n, body| {
        fork_union_core::for_slices(pool, n, |first, count| {
            (0..count).for_each(|i| body(Prong { task_index: first.task_index + i, ..first }));
        });
    },
];

/// Asserts that each kind of loop visits each index once.
#[track_caller]
fn assert_loops_work(pool: &ThreadPool, n: usize) {
    for run in LOOPS {
        let visits: Vec<_> = (0..n).map(|_| AtomicUsize::new(0)).collect();
        run(pool, n, &|prong| {
            assert!(prong.thread_index < pool.threads());
            visits[prong.task_index].fetch_add(1, Relaxed);
        });
        assert!(visits.iter().all(|count| count.load(Relaxed) == 1), "{n} tasks on {pool:?}");
    }
}
