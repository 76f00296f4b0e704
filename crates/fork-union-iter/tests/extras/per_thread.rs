use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fork_union_iter::extras::*;
use fork_union_iter::prelude::*;
use fork_union_iter::{current_num_threads, yield_now};

use crate::common::*;
use crate::for_all;

fn sorted(states: Vec<Vec<usize>>) -> Vec<usize> {
    let mut items = states.concat();
    items.sort_unstable();
    items
}

#[track_caller]
fn assert_gathers(items: impl ParallelIterator<Item = usize>, len: usize) {
    let inits = AtomicUsize::new(0);
    let init = || (inits.fetch_add(1, Relaxed), Vec::new()).1;
    let states = items.for_each_per_thread(init, Vec::push);
    assert_eq!(states.len(), inits.into_inner());
    assert!(states.len() <= current_num_threads());
    assert!(states.iter().all(|state| !state.is_empty()));
    assert!(sorted(states).into_iter().eq(0..len));
}

#[test]
fn each_item_reaches_one_of_at_most_one_state_a_thread() {
    for_all(15, 0..scaled(2000), |len| {
        assert_gathers((0..len).into_par_iter(), len);
        assert_gathers((0..len).into_par_iter().with_max_len(1), len);
        assert_gathers((0..len).par_bridge(), len);
        assert_gathers((0..2 * len).into_par_iter().filter(|&n| n < len), len);
        assert_gathers((0..3).into_par_iter().flat_map(|n| n * len..(n + 1) * len), 3 * len);
        let nested = |n: usize| (0..4).into_par_iter().map(|_| n).max().unwrap();
        assert_gathers((0..len).into_par_iter().map(nested), len);
    });
}

#[test]
fn no_items_make_no_state_and_one_makes_one() {
    assert_gathers((0..0).into_par_iter(), 0);
    assert_gathers((0..1).into_par_iter(), 1);
}

#[test]
fn every_thread_works_at_once() {
    each_pool(|pool| {
        let threads = pool.current_num_threads();
        let (barrier, items) = (Barrier::new(threads), (0..threads).into_par_iter());
        let states = pool.install(|| items.for_each_per_thread(|| (), |(), _| _ = barrier.wait()));
        assert_eq!(states.len(), threads);
    });
}

#[test]
fn an_item_started_inside_another_gets_a_state_of_its_own() {
    each_pool(|pool| {
        let op = |state: &mut Vec<usize>, item| {
            let len = state.len();
            yield_now();
            assert_eq!(state.len(), len);
            state.push(item);
        };
        let items = (0..100).into_par_iter().with_max_len(1);
        let states = pool.install(|| items.for_each_per_thread(Vec::new, op));
        assert!(sorted(states).into_iter().eq(0..100));
    });
}

#[test]
fn a_panic_comes_out_and_drops_the_states() {
    each_pool(|pool| {
        let state = std::sync::Arc::new(());
        let op = |_: &mut _, item| {
            if item == 40 {
                quiet_panic("op")
            }
        };
        let run = || (0..100).into_par_iter().for_each_per_thread(|| state.clone(), op);
        assert_eq!(panic_message(|| pool.install(run)), "op");
        assert_eq!(std::sync::Arc::strong_count(&state), 1);
    });
}
