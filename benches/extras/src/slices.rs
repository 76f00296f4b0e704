//! Scans and selection. Each step starts from a fresh copy, whose making is not timed.

use std::rc::Rc;

use bench_harness::{Entry, Spec};
use fork_union_iter::extras::*;
use rayon::prelude::*;
use rayon_scan::ScanParallelIterator;

use crate::trial::{Clock, entry, numbers, spec};

const SIZES: &[usize] = &[1000, 30_000, 1_000_000];
const SCAN: Spec = spec("scan", "Running sums of this many `u64`", SIZES);
const FLOAT_SCAN: Spec = spec("scan-f64", "Running sums of this many `f64`", SIZES);
const SELECT: Spec = spec("select", "The median of this many random `u64`", SIZES);

type Scan<T> = Rc<dyn Fn(&mut Vec<T>)>;

pub(crate) fn entries() -> Vec<Entry> {
    // Small whole numbers add exactly as floats, in any grouping.
    let floats = scans(FLOAT_SCAN, |bits| (bits >> 56) as f64, |a, b| a + b);
    let integers = scans(SCAN, |bits| bits, |a, b| a.wrapping_add(*b));
    let selections = [
        select("serial", |v, index| _ = v.select_nth_unstable(index)),
        select("facade", |v, index| _ = v.par_select_nth_unstable(index)),
    ];
    integers.into_iter().chain(floats).chain(selections).collect()
}

fn scans<T: Copy + Default + PartialEq + Send + Sync + 'static>(
    spec: Spec,
    element: fn(u64) -> T,
    add: impl Fn(&T, &T) -> T + Copy + Send + Sync + 'static,
) -> [Entry; 3] {
    let serial = move |v: &mut Vec<T>| {
        let mut sum = T::default();
        for element in v {
            sum = add(&sum, element);
            *element = sum;
        }
    };
    // It has no form that works in place.
    let peer = move |v: &mut Vec<T>| *v = v.par_iter().copied().scan(add, T::default()).collect();
    let backend = |name, scan: Scan<T>| {
        entry(spec, name, move |request| {
            let input: Vec<_> = numbers(request.size).into_iter().map(element).collect();
            let (scan, mut sums, mut expected) = (Rc::clone(&scan), Vec::new(), input.clone());
            serial(&mut expected);
            move |clock: &mut Clock| {
                sums.clone_from(&input);
                clock.time(|| scan(&mut sums));
                clock.check(|| sums == expected);
            }
        })
    };
    [
        backend("serial", Rc::new(serial)),
        backend("rayon-scan", Rc::new(peer)),
        backend("facade", Rc::new(move |v| v.par_scan(add))),
    ]
}

/// Steps take turns at many inputs, which a branch predictor cannot learn, and whose pivots vary
/// in luck.
fn select(backend: &'static str, select: fn(&mut [u64], usize)) -> Entry {
    entry(SELECT, backend, move |request| {
        let (input, index) = (numbers(request.size), request.size / 2);
        let (mut copy, mut turn) = (Vec::new(), 0);
        move |clock: &mut Clock| {
            turn += 1;
            let mask = bench_harness::scramble(turn);
            copy.clear();
            copy.extend(input.iter().map(|bits| bits ^ mask));
            clock.time(|| select(&mut copy, index));
            clock.check(|| {
                let below = input.iter().filter(|&bits| bits ^ mask < copy[index]).count();
                below == index && copy[..index].iter().all(|key| *key < copy[index])
            });
        }
    })
}
