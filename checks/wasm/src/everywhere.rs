//! Cases that hold with and without threads.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use fork_union_iter as rayon;
use fork_union_iter::extras::*;
use fork_union_iter::prelude::*;

use crate::setup::{THREADS, core_pool, start_global};

const LONG: Duration = Duration::from_secs(100);
const BRIEF: Duration = Duration::from_millis(5);

fn fibonacci(n: u32) -> u32 {
    if n < 2 {
        return n;
    }
    let (a, b) = rayon::join(|| fibonacci(n - 1), || fibonacci(n - 2));
    a + b
}

cases! {
    fn iterators_match_the_serial_ones() {
        start_global();
        let (serial, parallel) = (|| 0..100_000u64, || (0..100_000u64).into_par_iter());
        assert_eq!(parallel().sum::<u64>(), serial().sum());
        assert_eq!(parallel().map(|n| n as f64).sum::<f64>(), serial().sum::<u64>() as f64);
        let odd: Vec<_> = parallel().filter(|n| n % 2 == 1).collect();
        assert!(odd.into_iter().eq(serial().filter(|n| n % 2 == 1)));
        assert_eq!(parallel().find_first(|n| n * n > 1 << 32), Some(65_537));
        assert_eq!(parallel().flat_map(|n| 0..n % 3).count(), 99_999);
        let squares: BTreeMap<_, _> = parallel().map(|n| (n, n * n)).collect();
        assert_eq!(squares.par_iter().map(|(_, square)| *square).max(), Some(99_999 * 99_999));
        assert_eq!("a bc ".repeat(9999).par_split_whitespace().count(), 2 * 9999);
    }

    fn sorts_sort() {
        start_global();
        let mut stable: Vec<_> = (0..200_000u32).map(|n| n.wrapping_mul(0x9e37_79b9)).collect();
        let (mut unstable, mut expected) = (stable.clone(), stable.clone());
        stable.par_sort();
        unstable.par_sort_unstable();
        expected.sort();
        assert!(stable == expected && unstable == expected);
    }

    fn par_bridge_takes_each_item_once() {
        start_global();
        for _ in 0..20 {
            assert_eq!((0..50_000u64).par_bridge().sum::<u64>(), 49_999 * 25_000);
        }
    }

    fn ordered_streaming_keeps_the_order() {
        start_global();
        for window in [1, 2, 64] {
            let doubled = |results: OrderedResults<'_, u32>| results.eq((0..10_000).step_by(2));
            assert!((0..5_000).par_map_ordered(window, |n| 2 * n, doubled));
        }
    }

    fn join_scope_and_broadcast_finish() {
        start_global();
        assert_eq!(fibonacci(20), 6765);
        let count = AtomicUsize::new(0);
        rayon::scope(|scope| {
            (0..100).for_each(|_| scope.spawn(|_| _ = count.fetch_add(1, Relaxed)));
        });
        assert_eq!(count.into_inner(), 100);
        assert_eq!(rayon::current_num_threads(), THREADS);
        assert_eq!(rayon::broadcast(|context| context.index()), Vec::from_iter(0..THREADS));
    }

    fn the_core_loops_visit_each_index() {
        let (pool, total) = (core_pool(), AtomicUsize::new(0));
        for _ in 0..100 {
            pool.for_n(1000, |prong| _ = total.fetch_add(prong.task_index, Relaxed));
            pool.for_n_dynamic(1000, |prong| _ = total.fetch_add(prong.task_index, Relaxed));
            pool.for_slices(1000, |_, count| _ = total.fetch_add(count, Relaxed));
            pool.broadcast(|_| _ = total.fetch_add(1, Relaxed));
            assert_eq!(total.swap(0, Relaxed), 1_000_000 + THREADS);
        }
    }

    fn task_handles_can_be_waited_for() {
        let pool = Arc::new(core_pool());
        assert_eq!(pool.submit(|| 6 * 7).wait(), 42);
        let inner = pool.clone();
        assert_eq!(pool.submit(move || inner.submit(|| 1).wait() + 1).wait(), 2);
        let count = Arc::new(AtomicUsize::new(0));
        for count in std::iter::repeat_n(count.clone(), 50) {
            pool.detach(move || _ = count.fetch_add(1, Relaxed));
        }
        pool.wait();
        assert_eq!(count.load(Relaxed), 50);
    }

    fn timed_waits_need_no_clock() {
        let pool = core_pool();
        assert!(pool.submit(|| ()).wait_for(LONG));
        pool.detach(|| ());
        assert!(pool.wait_for(LONG));
        pool.pause();
        let held = pool.submit(|| 7);
        assert!(!held.wait_for(BRIEF));
        pool.unpause();
        assert!(held.wait_for(LONG));
        assert_eq!(held.wait(), 7);
    }
}
