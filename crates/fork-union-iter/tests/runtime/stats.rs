//! What a pool counts.

use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use fork_union_iter::prelude::*;
use fork_union_iter::{self as rayon, Stats, ThreadPoolBuilder};

use crate::common::*;

/// Calls by the caller, and those handed over: by choice, after a broadcast, and for lack of a seat.
fn calls(stats: Stats) -> [u64; 4] {
    let handed = stats.calls_handed_over;
    let reasons = [handed.callers_stay_out, handed.after_broadcast, handed.no_free_seat];
    assert_eq!(handed.total(), reasons.iter().sum());
    [stats.calls_by_caller, reasons[0], reasons[1], reasons[2]]
}

#[test]
fn each_call_from_outside_counts_once_however_much_nests_in_it() {
    each_pool(|pool| {
        for _ in 0..7 {
            pool.install(|| (0..20).into_par_iter().for_each(|_| _ = pool.join(|| (), || ())));
        }
        assert_eq!(calls(pool.stats()).iter().sum::<u64>(), 7);
        assert_eq!(pool.install(rayon::stats).threads, pool.current_num_threads());
    });
}

#[test]
fn a_call_that_is_handed_over_counts_under_its_reason() {
    isolated(&[("RAYON_NUM_THREADS", "1")], || {
        let (both, call) = (Barrier::new(2), || rayon::join(|| (), || ()));
        thread::scope(|threads| {
            threads.spawn(|| (both.wait(), call()));
            rayon::scope(|_| (both.wait(), wait_until(|| calls(rayon::stats()) == [1, 0, 0, 1])));
        });
        rayon::broadcast(|_| ());
        (0..3).for_each(|_| _ = call());
        assert_eq!(calls(rayon::stats()), [1, 0, 3, 1]);

        let built = pool(2);
        built.install(call);
        assert_eq!(calls(built.stats()), [0, 1, 0, 0]);
    });
}

#[test]
fn waking_a_sleeping_thread_counts() {
    watchdog(|| {
        let pool = fork_union_core::spawn(2);
        wait_until(|| {
            thread::sleep(Duration::from_millis(2));
            pool.submit(|| ()).wait();
            pool.stats().wake_ups >= 3
        });
    });
}

#[test]
fn times_are_kept_only_on_request() {
    isolated(&[], || {
        for is_timed in [false, true] {
            let builder = ThreadPoolBuilder::new().num_threads(2).caller_takes_part(true);
            let (pool, both) = (builder.time_threads(is_timed).build().unwrap(), Barrier::new(2));
            let half = || (both.wait(), thread::sleep(Duration::from_millis(2)));
            pool.join(half, half);
            let stats = pool.stats();
            assert_eq!([stats.working, stats.helping].map(|time| time.is_zero()), [!is_timed; 2]);
            assert_eq!(0.0 < stats.shared_fraction() && stats.shared_fraction() < 1.0, is_timed);
            assert!(is_timed || (stats.spinning + stats.asleep).is_zero());
            wait_until(|| pool.stats().asleep.is_zero() != is_timed);
        }
    });
}
