//! Ordered streams whose parts wait in the scheduler, where they are offered each other's work.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Barrier, mpsc};
use std::thread;
use std::time::Duration;

use fork_union_core as fu;
use fork_union_iter::{self as rayon, extras::*, prelude::*};
use testkit::{isolated, wait_until, watchdog};

use crate::pools::{Pool, built, everywhere};
use crate::shapes::linger;

/// A loop whose caller often outwaits its patience.
fn uneven_loop(n: u64) -> u64 {
    let sleep = |item: u64| thread::sleep(Duration::from_millis(1 + (7 * n + 3 * item * item) % 4));
    (0..4).into_par_iter().for_each(sleep);
    n
}

/// Runs `test` from outside the pool and from inside, with a few threads free.
fn on_few_threads(pool: &Pool, test: impl Fn() + Sync) {
    let _blocked = pool.leave_free(pool.threads.min(4));
    test();
    pool.run(&test);
}

#[test]
fn the_first_stage_of_a_pipeline_may_run_loops() {
    everywhere(|pool| {
        on_few_threads(pool, || {
            let total = (0..30).par_map_ordered(8, uneven_loop, |results| {
                results.par_map_ordered(8, |n| n + 1, |results| results.sum::<u64>())
            });
            assert_eq!(total, 465);
        });
    });
}

#[test]
fn the_map_may_run_loops_while_the_source_waits_for_the_consumer() {
    everywhere(|pool| on_few_threads(pool, || feed_back(uneven_loop, |n| n)));
}

#[test]
fn the_consumer_may_run_loops_while_the_source_waits_for_it() {
    for threads in ["1", "2", "8"] {
        isolated(&[("RAYON_NUM_THREADS", threads), ("FORK_UNION_CALLER", "0")], || {
            feed_back(|n| n, uneven_loop);
        });
    }
}

/// A stream whose consumer makes each next item.
fn feed_back(map: fn(u64) -> u64, consume: fn(u64) -> u64) {
    let (feed, source) = mpsc::channel();
    feed.send(0).unwrap();
    let last = source.into_iter().par_map_ordered(8, map, move |results| {
        results.map(consume).take_while(|&n| n < 15).inspect(|n| feed.send(n + 1).unwrap()).last()
    });
    assert_eq!(last, Some(14));
}

#[test]
fn every_thread_gets_an_item_before_the_first_ends() {
    everywhere(|pool| {
        let meet = || {
            let threads = rayon::current_num_threads();
            let barrier = Barrier::new(threads);
            let leaders = (0..threads).par_map_ordered(
                4 * threads,
                |_| barrier.wait().is_leader(),
                |results| results.filter(|&is_leader| is_leader).count(),
            );
            assert_eq!(leaders, 1);
        };
        // Narrow pools have the closest races at the start, and are quick to repeat.
        for _ in 0..(2000 / pool.threads.pow(2)).max(1) {
            meet();
            pool.run(meet);
        }
    });
}

#[test]
fn a_stream_ends_while_every_other_thread_is_blocked() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(1);
        let sum = || (0..100).par_map_ordered(16, |n| n, |results| results.sum::<u32>());
        assert_eq!(pool.run(sum), 4950);
    });
}

#[test]
fn an_item_may_call_the_pool_whose_only_seat_the_consumer_holds() {
    watchdog(|| {
        let (outer, inner) = (fu::spawn(1), fu::spawn(2));
        let (consumer, has_helper) = (thread::current().id(), AtomicBool::new(false));
        let map = |n: u32| {
            has_helper.fetch_or(thread::current().id() != consumer, SeqCst);
            wait_until(|| has_helper.load(SeqCst));
            outer.install(|| n)
        };
        let sum = || (0..4).par_map_ordered(4, map, |results| results.sum::<u32>());
        assert_eq!(outer.install(|| inner.install(sum)), 6);
    });
}

#[test]
fn a_consumer_in_a_task_may_wait_for_another_task() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(2);
        let stream = || {
            let map = |n| rayon::join(|| uneven_loop(n), || uneven_loop(n)).0;
            let consume = |n| rayon::submit(move || uneven_loop(n));
            (0..8).par_map_ordered(4, map, |results| {
                results.map(consume).map(|task| (uneven_loop(0), task.wait()).1).sum::<u64>()
            })
        };
        assert_eq!(pool.run(|| rayon::submit(stream)).wait(), 28);
    });
}

#[test]
fn a_waiting_consumer_starts_no_task_that_needs_its_results() {
    watchdog(|| {
        let (pool, has_helper) = (fu::spawn(2), AtomicBool::new(false));
        let consumer = thread::current().id();
        let map = |n: u32| {
            if thread::current().id() != consumer {
                has_helper.store(true, SeqCst);
                thread::sleep(Duration::from_millis(10));
            }
            wait_until(|| has_helper.load(SeqCst));
            n
        };
        let ((feed, fed), (send_total, total)) = (mpsc::channel(), mpsc::channel());
        pool.install(|| {
            (0..4).par_map_ordered(4, map, move |mut results| {
                feed.send(results.next().unwrap()).unwrap();
                rayon::spawn(move || send_total.send(fed.iter().sum::<u32>()).unwrap());
                results.for_each(|n| feed.send(n).unwrap());
            });
        });
        assert_eq!(total.recv(), Ok(6));
    });
}

#[test]
fn a_consumer_that_stays_out_is_served_by_a_waiting_thread() {
    isolated(&[("RAYON_NUM_THREADS", "2"), ("FORK_UNION_CALLER", "0")], || {
        let ((feed, fed), (send_start, starts)) = (mpsc::channel(), mpsc::channel());
        let announce = move || send_start.send(()).unwrap();
        let announce_too = announce.clone();
        let total = rayon::submit(move || (announce(), fed.iter().sum::<u32>()).1);
        starts.recv().unwrap();
        let relay = rayon::submit(move || (announce_too(), total.wait()).1);
        starts.recv().unwrap();
        (0..20).par_map_ordered(
            8,
            |n| n,
            move |results| results.for_each(|n| feed.send(n).unwrap()),
        );
        assert_eq!(relay.wait(), 190);
    });
}

#[test]
fn the_consumer_may_spawn_the_task_that_feeds_the_source() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(2);
        let crawl = || {
            let (feed, source) = mpsc::channel();
            feed.send(0).unwrap();
            let follow = |&n: &u64| {
                let feed = feed.clone();
                rayon::spawn(move || _ = feed.send(n + 1));
            };
            let pages = source.into_iter().take(10);
            pages.par_map_ordered(4, uneven_loop, |results| results.inspect(follow).sum::<u64>())
        };
        assert_eq!(pool.run(crawl), 45);
    });
}

#[test]
fn the_results_may_be_consumed_in_a_pool_that_the_map_calls() {
    everywhere(|pool| {
        let other = built(1);
        let map = |n: u32| (linger(), other.install(|| n)).1;
        let sum = || (0..20).par_map_ordered(4, map, |results| other.install(|| results.sum()));
        on_few_threads(pool, || assert_eq!(190_u32, sum()));
    });
}

#[test]
fn a_loop_on_every_thread_may_feed_the_source_of_a_consumer_that_stays_out() {
    for threads in ["1", "2", "8"] {
        isolated(&[("RAYON_NUM_THREADS", threads), ("FORK_UNION_CALLER", "0")], || {
            let (len, (feed, source)) = (20 * rayon::current_num_threads(), mpsc::channel());
            let item = move |n| (linger(), feed.send(n).unwrap()).1;
            rayon::spawn(move || (0..len).into_par_iter().for_each(item));
            let mut source = source.into_iter();
            source.nth(len / 4).unwrap();
            // Its first pull lasts until the loop has ended.
            let rest = std::iter::once(source).map(Iterator::count);
            assert_eq!(rest.par_map_ordered(4, |n| n + len / 4 + 1, |all| all.last()), Some(len));
        });
    }
}

#[test]
fn a_waiting_item_in_a_task_starts_no_work_that_needs_its_result() {
    watchdog(|| {
        let stream = || {
            let (consumer, has_helper) = (thread::current().id(), AtomicBool::new(false));
            let (slow, other, (feed, fed)) = (built(1), &built(1), mpsc::channel());
            let map = |n: u32| {
                if thread::current().id() != consumer {
                    has_helper.store(true, SeqCst);
                    slow.install(|| thread::sleep(Duration::from_millis(30)));
                }
                wait_until(|| has_helper.load(SeqCst));
                n
            };
            rayon::scope(|scope| {
                (0..4).par_map_ordered(4, map, move |mut results| {
                    feed.send(results.next().unwrap()).unwrap();
                    scope.spawn(|_| assert_eq!(other.install(|| fed.into_iter().sum::<u32>()), 6));
                    results.for_each(|n| feed.send(n).unwrap());
                });
            });
        };
        built(2).submit(stream).wait();
    });
}
