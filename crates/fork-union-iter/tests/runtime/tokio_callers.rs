//! A caller inside a Tokio runtime stays out of the global pool, so that items may block.

use fork_union_iter::extras::*;
use fork_union_iter::prelude::*;
use fork_union_iter::{self as rayon};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc;

use crate::common::*;
use crate::global::caller_takes_part;

fn runtime() -> Runtime {
    Builder::new_current_thread().build().unwrap()
}

#[test]
fn items_halves_and_tasks_may_block_on_a_future() {
    for threads in ["1", "2", "8"] {
        isolated(&[("RAYON_NUM_THREADS", threads)], || {
            let runtime = runtime();
            let double = |n: u32| runtime.handle().block_on(async { 2 * n });
            runtime.block_on(async {
                assert_eq!((0..100).into_par_iter().map(double).sum::<u32>(), 9_900);
                assert_eq!(rayon::join(|| double(1), || double(2)), (2, 4));
                rayon::scope(|scope| scope.spawn(|_| assert_eq!(double(3), 6)));
            });
            assert_eq!(rayon::stats().calls_handed_over.inside_runtime, 3);
            wait_until(caller_takes_part);
        });
    }
}

#[test]
fn an_ordered_map_may_block_on_a_future_even_if_its_source_waits_for_the_consumer() {
    for threads in ["1", "2", "8"] {
        isolated(&[("RAYON_NUM_THREADS", threads)], || {
            let runtime = runtime();
            let next = |n: u32| runtime.handle().block_on(async { n + 1 });
            runtime.block_on(async {
                for window in [1, 2, 64] {
                    assert!((0..500).par_map_ordered(window, next, |results| results.eq(1..=500)));

                    let (sender, source) = std::sync::mpsc::channel();
                    sender.send(0).unwrap();
                    let feed_back = move |results: OrderedResults<'_, u32>| {
                        results.take(50).inspect(|&n| sender.send(n).unwrap()).last()
                    };
                    assert_eq!(
                        source.into_iter().par_map_ordered(window, next, feed_back),
                        Some(50)
                    );
                }
            });
        });
    }
}

#[test]
fn the_source_of_an_ordered_map_may_block_on_a_future() {
    for threads in ["1", "2", "8"] {
        isolated(&[("RAYON_NUM_THREADS", threads)], || {
            let runtime = runtime();
            let source = (0..100).map(|n| runtime.handle().block_on(async { n + 1 }));
            let is_whole = async { source.par_map_ordered(1, |n| n, |all| all.eq(1..=100)) };
            assert!(runtime.block_on(is_whole));
        });
    }
}

#[test]
fn items_may_use_blocking_send() {
    isolated(&[], || {
        runtime().block_on(async {
            let (sender, receiver) = mpsc::channel(100);
            (0..100).into_par_iter().for_each(|item| sender.blocking_send(item).unwrap());
            assert_eq!(receiver.len(), 100);
        });
    });
}

#[test]
fn a_submitted_task_may_block_and_is_awaited_without_blocking_the_runtime() {
    isolated(&[], || {
        let (sender, mut receiver) = mpsc::channel(1);
        let total = runtime().block_on(async {
            let total = tokio::spawn(rayon::submit(move || {
                std::iter::from_fn(|| receiver.blocking_recv()).par_bridge().sum::<u32>()
            }));
            for n in 0..100 {
                sender.send(n).await.unwrap();
            }
            drop(sender);
            total.await
        });
        assert_eq!(total.unwrap(), 4_950);
    });
}
