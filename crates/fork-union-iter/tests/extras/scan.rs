use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use fork_union_iter::extras::*;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::common::*;
use crate::for_all;

#[test]
fn matches_the_serial_scan_for_an_operation_that_does_not_commute() {
    for_all(40, vec(any::<u8>(), 0..200), |bytes| {
        let mut prefixes: Vec<_> = bytes.iter().map(|&byte| vec![byte]).collect();
        prefixes.par_scan(|a, b| [&a[..], b].concat());
        assert!(prefixes.iter().eq((1..=bytes.len()).map(|end| &bytes[..end])));
    });
}

#[test]
fn takes_every_short_length_of_a_type_that_is_neither_clone_nor_sync() {
    struct Count(Cell<usize>);
    each_pool(|pool| {
        for len in 0..40 {
            let mut counts: Vec<_> = (0..len).map(|_| Count(1.into())).collect();
            pool.install(|| counts.par_scan(|a, b| Count((a.0.get() + b.0.get()).into())));
            assert!(counts.iter().map(|count| count.0.get()).eq(1..=len));
        }
    });
}

#[test]
fn floats_repeat_bit_for_bit() {
    each_pool(|pool| {
        let scanned = || {
            let mut terms: Vec<_> = (1..scaled(20_000)).map(|n| 1.0 / n as f32).collect();
            pool.install(|| terms.par_scan(|a, b| a + b));
            terms
        };
        let first = scanned();
        assert!((0..10).all(|_| scanned() == first));
    });
}

#[test]
fn the_first_pass_is_shared() {
    each_pool_from(2, |pool| {
        let threads = Mutex::new(std::collections::HashSet::new());
        let add = |a: &u32, b: &u32| {
            threads.lock().unwrap().insert(std::thread::current().id());
            wait_until(|| threads.lock().unwrap().len() > 1);
            a + b
        };
        let mut ones = [1; 30];
        pool.install(|| ones.par_scan(add));
        assert!(ones.into_iter().eq(1..=30));
    });
}

#[test]
fn a_panic_drops_each_value_once() {
    each_pool(|pool| {
        for fatal in [0, 20, 58] {
            let (value, calls) = (Arc::new(()), AtomicUsize::new(0));
            let mut values = vec![Arc::clone(&value); 60];
            let op = |a: &Arc<()>, _: &Arc<()>| match calls.fetch_add(1, Relaxed) == fatal {
                true => quiet_panic("op"),
                false => Arc::clone(a),
            };
            assert_eq!(panic_message(|| pool.install(|| values.par_scan(op))), "op");
            assert_eq!(Arc::strong_count(&value), 61);
        }
    });
}
