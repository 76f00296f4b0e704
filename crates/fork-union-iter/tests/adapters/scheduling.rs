//! How work is cut up, as far as a program can tell.

use std::collections::HashSet;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fork_union_iter::prelude::*;

use crate::common::{each_pool, each_pool_from, pool, scaled, watchdog};

#[test]
fn slow_items_that_stand_together_are_spread_over_the_threads() {
    // The two slow items finish only if they run at the same time. A thread takes cheap items in
    // bulk, so the quick ones here are as long as a bite.
    each_pool_from(2, |pool| {
        for first_slow in [0, 99, 198] {
            let meeting = Barrier::new(2);
            pool.install(|| {
                (0..200).into_par_iter().for_each(|i| match i - first_slow {
                    0 | 1 => _ = meeting.wait(),
                    _ => std::thread::sleep(std::time::Duration::from_micros(50)),
                });
            });
        }
    });
}

#[test]
fn a_short_inner_iterator_is_shared_when_threads_are_idle() {
    each_pool_from(2, |pool| {
        let meeting = Barrier::new(2);
        let inner = (0..1).into_par_iter().flat_map(|_| 0..2);
        assert_eq!(pool.install(|| inner.filter(|_| meeting.wait().is_leader()).count()), 1);
    });
}

#[test]
fn costly_inner_iterators_keep_being_shared_when_the_outer_cannot_split() {
    each_pool_from(2, |pool| {
        // The sleep makes each inner iterator costly, and the barrier needs it on two threads.
        let meeting = Barrier::new(2);
        let leads = |_: &i32| {
            std::thread::sleep(std::time::Duration::from_micros(50));
            meeting.wait().is_leader()
        };
        let inner = (0..40).into_par_iter().with_min_len(40).flat_map(|_| 0..2);
        assert_eq!(pool.install(|| inner.filter(leads).count()), 40);
    });
}

#[test]
fn a_float_sum_has_one_bit_pattern() {
    let magnitude = |i: usize| 10_f32.powi((i * 7 % 13) as i32 - 6);
    let values = Vec::from_iter((0..scaled(300_000)).map(|i| (i as f32).sin() * magnitude(i)));
    each_pool(|pool| {
        let sum = || pool.install(|| values.par_iter().sum::<f32>()).to_bits();
        // With the eight pools, that is over 500 sums.
        assert_eq!((0..scaled(64)).map(|_| sum()).collect::<HashSet<_>>().len(), 1);
    });
}

#[test]
fn a_flattened_float_sum_has_the_same_bits_at_every_thread_count() {
    let rows = Vec::from_iter((0..scaled(900)).map(|row| vec![1.0 / (row + 1) as f32; row % 70]));
    let sums = crate::common::THREAD_COUNTS.into_iter().flat_map(|threads| {
        let builder = fork_union_iter::ThreadPoolBuilder::new().num_threads(threads);
        let pool = builder.reproducible(16).build().unwrap();
        [(); 10].map(|()| pool.install(|| rows.par_iter().flatten().sum::<f32>()).to_bits())
    });
    assert_eq!(sums.collect::<HashSet<_>>().len(), 1);
}

#[test]
fn state_is_set_up_at_most_sixteen_times_a_thread() {
    each_pool(|pool| {
        let (inits, limit) = (AtomicUsize::new(0), 16 * pool.current_num_threads());
        let (init, items) = (|| inits.fetch_add(1, Relaxed), || (0..4000).into_par_iter());
        pool.install(|| items().for_each_init(init, |_, _| std::thread::yield_now()));
        assert!((1..=limit).contains(&inits.swap(0, Relaxed)));
        pool.install(|| items().map_init(init, |_, i| i).zip(items()).rev().for_each(drop));
        assert!((1..=limit).contains(&inits.swap(0, Relaxed)));
    });
}

#[test]
fn piece_limits_hold_under_other_adapters() {
    each_pool(|pool| {
        let limited = || (0..1000).into_par_iter().with_min_len(10).with_max_len(30);
        let sizes = |sizes: Vec<usize>| assert!(sizes.iter().all(|size| (10..=30).contains(size)));
        pool.install(|| {
            sizes(limited().zip(0..1000).rev().enumerate().fold(|| 0, |n, _| n + 1).collect());
            sizes(
                (0..9).into_par_iter().flat_map(|_| limited()).fold(|| 0, |n, _| n + 1).collect(),
            );
        });
    });
}

#[test]
fn lengths_around_the_thread_count_visit_each_index_once() {
    each_pool(|pool| {
        let threads = pool.current_num_threads();
        for len in [0, 1, threads - 1, threads, threads + 1] {
            let visits = Vec::from_iter((0..len).map(|_| AtomicUsize::new(0)));
            let visit = |i: usize| visits[i].fetch_add(1, Relaxed);
            pool.install(|| (0..len).into_par_iter().for_each(|i| assert_eq!(visit(i), 0)));
            assert_eq!(pool.install(|| (0..len).into_par_iter().map(visit).sum::<usize>()), len);
        }
    });
}

#[test]
fn lengths_near_the_maximum_do_not_overflow() {
    const MAX: usize = usize::MAX;
    let all = || (0..MAX).into_par_iter();
    watchdog(|| {
        pool(3).install(|| {
            assert!(all().enumerate().rev().take(2).eq([(MAX - 1, MAX - 1), (MAX - 2, MAX - 2)]));
            assert!(all().step_by(MAX / 2).eq([0, MAX / 2, MAX - 1]));
            assert!(all().step_by(MAX).eq([0]));
            assert!((0..MAX - 1).into_par_iter().chain([7]).rev().take(2).eq([7, MAX - 2]));
            assert!((0..MAX - 1).into_par_iter().interleave([7]).take(3).eq([0, 7, 1]));
            assert!(all().chunks(2).rev().take(1).eq([vec![MAX - 1]]));
            assert_eq!(all().skip(MAX).len(), 0);
        });
    });
}

#[test]
fn a_first_item_can_wait_for_all_others_however_cheap_they_are() {
    each_pool_from(2, |pool| {
        pool.install(|| {
            for _ in 0..scaled(500) {
                let others = AtomicUsize::new(0);
                (0..40).into_par_iter().for_each(|i| match i {
                    0 => testkit::wait_until(|| others.load(Relaxed) == 39),
                    _ => _ = others.fetch_add(1, Relaxed),
                });
            }
        });
    });
}

#[test]
fn a_tiny_loop_keeps_its_results_and_its_limits_over_many_runs() {
    let values = Vec::from_iter((0..70).map(|i| (i as f32).sin() * 10_f32.powi(i % 9)));
    each_pool(|pool| {
        pool.install(|| {
            let sum = || values.par_iter().sum::<f32>().to_bits();
            let first = sum();
            for _ in 0..scaled(300) {
                assert_eq!(sum(), first);
                assert_eq!((0..70).into_par_iter().sum::<u32>(), 2_415);
                let pieces = (0..70).into_par_iter().with_max_len(3).filter(|_| true);
                let pieces = pieces.fold(|| 0, |n, _| n + 1).collect::<Vec<_>>();
                assert!(pieces.iter().all(|&n| n <= 3) && pieces.iter().sum::<u32>() == 70);
            }
        });
    });
}
