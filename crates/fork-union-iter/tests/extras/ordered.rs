use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, mpsc};
use std::thread;

use fork_union_iter::extras::*;
use fork_union_iter::prelude::*;

use crate::common::*;
use crate::for_all;

/// Checks the order, and that no more than `window` items are ever in flight.
fn assert_streams(len: usize, window: usize) {
    let consumed = AtomicUsize::new(0);
    let source = (0..len).inspect(|&n| assert!(n - consumed.load(SeqCst) < window));
    let map = |n: usize| {
        if n.is_multiple_of(7) {
            thread::yield_now();
        }
        n.to_string()
    };
    source.par_map_ordered(window, map, |mut results| {
        for n in 0..len {
            assert_eq!(results.size_hint(), (len - n, Some(len - n)));
            assert_eq!(results.next(), Some(n.to_string()));
            consumed.fetch_add(1, SeqCst);
        }
        assert_eq!([results.next(), results.next()], [None, None]);
    });
}

/// Each request is sent only once the answer to the last has been consumed.
fn assert_converses(between: impl Fn()) {
    let (requests, source) = mpsc::channel();
    requests.send(0).unwrap();
    source.into_iter().par_map_ordered(
        8,
        |n| n + 1,
        move |mut answers| {
            for n in 1..=scaled(100) {
                assert_eq!(answers.next(), Some(n));
                between();
                requests.send(n).unwrap();
            }
        },
    );
}

#[test]
fn results_come_in_order_within_the_window() {
    for_all(20, (0..scaled(300), 1..40_usize), |(len, window)| assert_streams(len, window));
}

#[test]
fn a_window_may_be_unlimited_but_not_zero() {
    watchdog(|| {
        assert_streams(100, usize::MAX);
        let message = panic_message(|| (0..9).par_map_ordered(0, |n| n, |_| ()));
        assert_eq!(message, "par_map_ordered needs a window of at least one item, but got 0");
    });
}

#[test]
fn every_thread_maps_at_once() {
    each_pool(|pool| {
        let threads = pool.current_num_threads();
        let barrier = Barrier::new(threads);
        for window in [threads, 64] {
            let meet = |n| (n < threads && barrier.wait().is_leader()) as usize;
            let run = || (0..100).par_map_ordered(window, meet, |leaders| leaders.sum::<usize>());
            assert_eq!(pool.install(run), 1);
        }
    });
}

#[test]
fn a_source_may_wait_for_the_consumer() {
    each_pool(|pool| {
        pool.install(|| assert_converses(|| ()));
        pool.install(|| assert_converses(|| (0..9).into_par_iter().for_each(drop)));
        pool.install(|| assert_converses(|| _ = fork_union_iter::yield_now()));
    });
}

#[test]
fn it_nests_in_loops_and_in_itself_and_chains() {
    each_pool(|pool| {
        pool.install(|| {
            (0..12).into_par_iter().for_each(|n| assert_streams(5 * n, 4));
            (0..4).into_par_iter().for_each(|_| assert_converses(|| ()));
            let triangle = |n| (0..n).par_map_ordered(3, |n| n, |terms| terms.sum::<usize>());
            let chained: Vec<_> = (0..40).par_map_ordered(5, triangle, |sums| {
                sums.par_map_ordered(7, |sum| 2 * sum, |doubles| doubles.collect())
            });
            assert!(chained.into_iter().eq((0..40_usize).map(|n| n * n - n)));
        })
    });
}

#[test]
fn it_finishes_while_every_other_thread_is_blocked() {
    each_pool(|pool| {
        let threads = pool.current_num_threads();
        let barrier = Barrier::new(threads);
        let hold_or_stream = |n| {
            barrier.wait();
            if n == 0 {
                assert_streams(100, 16);
                assert_converses(|| ());
            }
            barrier.wait();
        };
        pool.install(|| (0..threads).into_par_iter().for_each(hold_or_stream));
    });
}

#[test]
fn a_stalled_consumer_holds_the_source_back_and_no_other_thread() {
    each_pool_from(2, |pool| {
        let (pulled, others) = (AtomicUsize::new(0), pool.current_num_threads() - 1);
        let (source, barrier) =
            ((0..).inspect(|_| _ = pulled.fetch_add(1, SeqCst)), Barrier::new(others + 1));
        let consume = |mut results: OrderedResults<'_, u64>| {
            assert_eq!(results.next(), Some(0));
            wait_until(|| pulled.load(SeqCst) > 12);
            fork_union_iter::in_place_scope(|scope| {
                (0..others).for_each(|_| scope.spawn(|_| _ = barrier.wait()));
                barrier.wait();
            });
        };
        pool.install(|| source.par_map_ordered(16, |n| n, consume));
        assert!(pulled.into_inner() <= 16);
    });
}

#[test]
fn an_early_stop_or_a_panic_drops_each_value_once() {
    for_all(30, (0..4, 0..60, 1..20_usize), |(culprit, fatal, window)| {
        let value = Arc::new(());
        let fail = |place, n| {
            if place == culprit && n == fatal {
                quiet_panic("planned")
            }
        };
        let mut seen = 0;
        let mut run = || {
            let source = (0..).map(|n| (fail(0, n), (n, Arc::clone(&value))).1);
            let map = |(n, value)| (fail(1, n), (n, value)).1;
            source.par_map_ordered(window, map, |results| {
                for (n, _) in results {
                    fail(2, n);
                    if n == fatal {
                        break;
                    }
                    seen += 1;
                }
            })
        };
        match culprit {
            3 => run(),
            _ => assert_eq!(panic_message(run), "planned"),
        }
        assert_eq!((seen, Arc::strong_count(&value)), (fatal, 1));
    });
}

#[test]
fn a_panic_that_the_consumer_never_reached_still_comes_out() {
    each_pool_from(3, |pool| {
        let started = AtomicUsize::new(0);
        let map = |n| {
            if n == 1 {
                started.store(1, SeqCst);
                quiet_panic("unseen")
            }
        };
        let consume = |mut results: OrderedResults<'_, ()>| {
            results.next();
            wait_until(|| started.load(SeqCst) == 1);
        };
        let run = || pool.install(|| (0..2).par_map_ordered(4, map, consume));
        assert_eq!(panic_message(run), "unseen");
    });
}

#[test]
fn a_consumer_outside_the_pool_need_not_be_send() {
    for threads in ["1", "2", "3", "8"] {
        isolated(&[("RAYON_NUM_THREADS", threads)], || {
            let offset = Rc::new(1);
            let sum: u32 = (0..10).par_map_ordered(4, |n| 2 * n, |r| r.map(|n| n + *offset).sum());
            assert_eq!(sum, 100);
            assert_streams(1000, 16);
            assert_converses(|| ());
        });
    }
}

#[test]
fn the_map_and_the_source_may_broadcast_while_the_consumer_waits_on_a_seat() {
    each_pool(|pool| {
        let count_threads = || fork_union_iter::broadcast(|_| ()).len();
        let total = pool.install(|| {
            let source = (0..scaled(200)).map(|_| count_threads());
            source.par_map_ordered(2, |n| n + count_threads(), |results| results.sum::<usize>())
        });
        assert_eq!(total, scaled(200) * 2 * pool.current_num_threads());
    });
}
