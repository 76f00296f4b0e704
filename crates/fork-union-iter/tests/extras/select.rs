use std::cell::Cell;
use std::cmp::{Ordering, Reverse};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fork_union_iter::extras::*;
use proptest::prelude::*;

use crate::common::*;
use crate::for_all;

/// Long enough for the parallel pass, also under Miri.
const LONG: usize = if cfg!(miri) { 8300 } else { 20_000 };

fn scramble(n: usize) -> u64 {
    let bits = (n as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (bits ^ bits >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 16
}

fn sorted<T: Ord + Clone>(values: &[T]) -> Vec<T> {
    let mut values = values.to_vec();
    values.sort_unstable();
    values
}

/// Keys in one of several patterns, and an index that is often at or near an end.
fn inputs() -> impl Strategy<Value = (Vec<u64>, usize)> {
    let len = prop_oneof![1..50_usize, 8000..LONG];
    (len, 0..7, 0..5, 0..1_usize << 30).prop_map(|(len, pattern, place, seed)| {
        let key = |i: usize| match pattern {
            0 => i as u64,
            1 => (len - i) as u64,
            2 => 7,
            3 => scramble(seed + i) % 2,
            4 => scramble(seed + i) % 20,
            _ => scramble(seed + i),
        };
        let near = seed % len.div_ceil(20);
        (
            (0..len).map(key).collect(),
            [0, len - 1, near, len - 1 - near, seed % len][place as usize],
        )
    })
}

#[track_caller]
fn assert_selected<T: Ord + Clone>(before: &[T], after: &[T], index: usize) {
    assert!(after[..index].iter().all(|x| *x <= after[index]));
    assert!(after[index..].iter().all(|x| *x >= after[index]));
    assert!(sorted(before) == sorted(after));
}

#[test]
fn partitions_around_the_index() {
    for_all(30, inputs(), |(keys, index)| {
        let mut selected = keys.clone();
        let (before, nth, after) = selected.par_select_nth_unstable(index);
        assert_eq!((before.len(), after.len()), (index, keys.len() - index - 1));
        assert_eq!(*nth, sorted(&keys)[index]);
        assert_selected(&keys, &selected, index);
    });
}

#[test]
fn follows_a_comparator_or_a_key_over_large_elements_that_are_not_sync() {
    for_all(6, inputs(), |(keys, index)| {
        let records: Vec<_> = keys.iter().map(|&key| Cell::new([key; 5])).collect();
        let flipped = |v: &[Cell<[u64; 5]>]| v.iter().map(|x| Reverse(x.get())).collect::<Vec<_>>();
        let (mut by, mut by_key) = (records.clone(), records.clone());
        by.par_select_nth_unstable_by(index, |a, b| b.cmp(a));
        by_key.par_select_nth_unstable_by_key(index, |record| Reverse(record.get()[0]));
        assert_selected(&flipped(&records), &flipped(&by), index);
        assert_selected(&flipped(&records), &flipped(&by_key), index);
    });
}

/// The first elements that a selection compares are its sample. Here they rank below all others, or
/// above, or take every place but the middle ones.
#[test]
fn recovers_from_a_misleading_sample() {
    each_pool(|pool| {
        for offsets in [[-1, -1], [1, 1], [-1, 1]] {
            let (mut keys, seen) = (vec![Cell::new(None); LONG], AtomicUsize::new(0));
            let key = |cell: &Cell<Option<(i8, u64)>>| {
                let key = cell.get().unwrap_or_else(|| {
                    let n = seen.fetch_add(1, Relaxed);
                    (if n < 2 * LONG.isqrt() { offsets[n % 2] } else { 0 }, scramble(n))
                });
                cell.set(Some(key));
                key
            };
            pool.install(|| _ = keys.par_select_nth_unstable_by_key(LONG / 2, key));
            assert_selected(&keys, &keys, LONG / 2);
        }
    });
}

#[test]
fn keeps_every_element_when_the_comparator_panics_or_lies() {
    each_pool(|pool| {
        let keys: Vec<_> = (0..LONG).map(|i| Box::new(scramble(i))).collect();
        for fatal in [10, LONG, usize::MAX] {
            let (mut selected, calls) = (keys.clone(), AtomicUsize::new(0));
            let compare = |a: &_, b: &_| match calls.fetch_add(1, Relaxed) {
                call if call == fatal => quiet_panic("comparator"),
                call if fatal == usize::MAX && scramble(call).is_multiple_of(3) => Ordering::Less,
                _ => Ord::cmp(a, b),
            };
            let select = || _ = selected.par_select_nth_unstable_by(LONG / 3, compare);
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| pool.install(select)));
            assert!(outcome.is_err() || fatal == usize::MAX);
            assert!(sorted(&keys) == sorted(&selected));
        }
    });
}

#[test]
fn refuses_an_index_past_the_end() {
    let message = panic_message(|| _ = [1, 2, 3].par_select_nth_unstable(3));
    assert_eq!(message, "cannot select index 3 of a slice of length 3");
}
