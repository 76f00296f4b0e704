use crate::common::{each_pool, panic_message};
use crate::support::on_shared_pools;
use fork_union_iter::prelude::*;
use fork_union_iter::{current_num_threads, yield_now};
use std::iter;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Barrier, mpsc};

/// Runs `test` in fresh pools, whose threads it may block.
fn on_pools(test: impl Fn() + Sync) {
    each_pool(|pool| pool.install(&test));
}

#[test]
fn each_item_comes_once() {
    for len in [0, 1, 2, 3, 7, 8, 9, 20_000] {
        on_shared_pools(|| {
            let mut items: Vec<_> = (0..len).par_bridge().collect();
            items.sort_unstable();
            assert_eq!(items, Vec::from_iter(0..len));
        });
    }
}

#[test]
fn no_item_is_held_back_while_the_source_blocks() {
    on_pools(|| {
        // After a run of cheap items, each further one exists only once the last was processed.
        // The exact size hint promises items, but not that they are ready.
        let (sender, receiver) = mpsc::channel();
        let replies = (0..200).map(move |_| receiver.recv().unwrap());
        let last = (0..5000).chain(replies).par_bridge().inspect(|&n| {
            if n >= 4999 {
                _ = sender.send(n + 1);
            }
        });
        assert_eq!(last.max(), Some(5199));
    });
}

#[test]
fn slow_items_after_cheap_ones_spread_over_all_threads() {
    on_pools(|| {
        let threads = current_num_threads();
        let (everyone, leaders) = (Barrier::new(threads), AtomicUsize::new(0));
        (0..100_000 + threads).par_bridge().filter(|&n| n >= 100_000).for_each(|_| {
            leaders.fetch_add(everyone.wait().is_leader().into(), Relaxed);
        });
        assert_eq!(leaders.into_inner(), 1);
    });
}

#[test]
fn the_source_may_run_parallel_loops() {
    on_pools(|| {
        let sums = (0..200_u32).map(|n| (0..100).into_par_iter().map(|_| n).sum::<u32>());
        assert_eq!(sums.par_bridge().sum::<u32>(), 100 * (0..200).sum::<u32>());
    });
}

#[test]
fn the_source_may_run_a_bridge_of_its_own() {
    on_pools(|| {
        let counts = (0..50).map(|_| (0..500).par_bridge().count());
        assert_eq!(counts.par_bridge().sum::<usize>(), 50 * 500);
    });
}

#[test]
fn sources_may_yield_into_each_other() {
    on_pools(|| {
        let bridged = |_| (0..20).inspect(|_| _ = yield_now()).par_bridge().count();
        assert_eq!((0..200).into_par_iter().map(bridged).sum::<usize>(), 4000);
    });
}

#[test]
fn a_search_ends_an_endless_source() {
    on_pools(|| assert!((0_u64..).par_bridge().any(|n| n == 50_000)));
}

#[test]
fn the_source_is_not_called_after_its_end_or_its_panic() {
    on_pools(|| {
        let mut calls = 0;
        let resuming = iter::from_fn(|| {
            calls += 1;
            (calls != 100).then_some(())
        });
        assert_eq!((resuming.par_bridge().count(), calls), (99, 100));

        let mut calls = 0;
        let failing = iter::repeat_with(|| {
            calls += 1;
            assert!(calls != 100, "broken source");
        });
        assert_eq!(panic_message(|| failing.par_bridge().count()), "broken source");
        assert_eq!(calls, 100);
    });
}
