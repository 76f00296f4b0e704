//! What the libraries take from the heap, counted over all threads. Each test has a process to itself.

mod common;

use std::alloc::System;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use common::{THREAD_COUNTS, each_pool, isolated};
use fork_union_iter::prelude::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const ITEMS: usize = 1000;
const CALLS: usize = 200;

/// Asserts that a run of [`CALLS`] warm calls allocates `per_call` times each. Timing decides when a
/// thread starts or first sleeps, which allocates once, so the warm-up may take several runs.
#[track_caller]
fn assert_allocations<R>(per_call: usize, mut call: impl FnMut() -> R) {
    let mut count_run = || {
        let region = Region::new(HEAP);
        (0..CALLS).for_each(|_| _ = black_box(call()));
        let change = region.change();
        change.allocations + change.reallocations
    };
    let counts: Vec<_> =
        (0..20).map(|_| count_run()).take_while(|&count| count != per_call * CALLS).collect();
    assert!(counts.len() < 20, "runs of {CALLS} calls allocated {counts:?} times");
}

fn tree(depth: u32) -> usize {
    if depth == 0 {
        return 1;
    }
    let (left, right) = fork_union_iter::join(|| tree(depth - 1), || tree(depth - 1));
    left + right
}

#[test]
fn warm_core_calls_allocate_nothing() {
    isolated(&[], || {
        for pool in THREAD_COUNTS.map(fork_union_core::spawn) {
            assert_allocations(0, || pool.for_n(ITEMS, |prong| _ = black_box(prong)));
            assert_allocations(0, || pool.for_n_dynamic(ITEMS, |prong| _ = black_box(prong)));
            assert_allocations(0, || pool.for_slices(ITEMS, |_, count| _ = black_box(count)));
            assert_allocations(0, || pool.for_n(8, |_| pool.for_n_dynamic(8, |_| {})));
            assert_allocations(0, || pool.broadcast(|index| _ = black_box(index)));
            assert_allocations(0, || pool.join(|| tree(7), || tree(7)));
        }
    });
}

fn assert_facade_allocations() {
    let input: Vec<usize> = (0..ITEMS).collect();
    let mut output = input.clone();
    assert_allocations(0, || input.par_iter().for_each(|item| _ = black_box(item)));
    assert_allocations(0, || input.par_iter().sum::<usize>());
    assert_allocations(0, || input.par_iter().copied().reduce(|| 0, usize::max));
    assert_allocations(0, || input.par_for(|item| _ = black_box(item)));
    assert_allocations(0, || input.par_map_into(&mut output, |item| item + 1));
    assert_allocations(0, || tree(8));
    assert_allocations(1, || input.par_iter().map(|item| item + 1).collect::<Vec<_>>());
}

#[test]
fn warm_iterators_allocate_only_their_result() {
    isolated(&[], || {
        assert_facade_allocations();
        each_pool(|pool| pool.install(assert_facade_allocations));
    });
}

#[test]
fn a_million_queued_tasks_take_memory_in_proportion_and_give_it_back() {
    const BYTES_PER_TASK: usize = 128;
    const BYTES_KEPT: usize = 256 << 10;
    static RAN: AtomicUsize = AtomicUsize::new(0);

    isolated(&[], || {
        let pool = fork_union_core::spawn(2);
        let region = Region::new(HEAP);
        let in_use = || {
            let change = region.change();
            change.bytes_allocated.saturating_sub(change.bytes_deallocated)
        };
        pool.pause();
        for queued in 1..=1_000_000 {
            pool.detach(move || _ = RAN.fetch_add(usize::from(queued > 0), Relaxed));
            if queued % 10_000 == 0 {
                assert!(in_use() <= queued * BYTES_PER_TASK, "{} bytes for {queued}", in_use());
            }
        }
        assert!(in_use() > BYTES_KEPT);
        pool.unpause();
        pool.wait();
        assert_eq!(RAN.load(Relaxed), 1_000_000);
        assert!(in_use() <= BYTES_KEPT, "{} bytes are kept", in_use());
    });
}
