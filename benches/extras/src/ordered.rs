//! A stream mapped in parallel, whose results are folded in order.

use std::rc::Rc;
use std::sync::Barrier;
use std::thread;

use bench_harness::{Entry, Spec};
use fork_union_iter::extras::*;
use pariter::IteratorExt;

use crate::trial::{Clock, churn, entry, spec};

const FAST: Spec =
    spec("ordered-1us", "Maps this many 1 µs items, and folds them in order", &[100, 20_000]);
const SLOW: Spec =
    spec("ordered-100us", "Maps this many 100 µs items, and folds them in order", &[10, 500]);

/// Both libraries get the same window, which is much wider than pariter's default.
const WINDOW_PER_THREAD: usize = 32;

pub(crate) fn entries() -> Vec<Entry> {
    [backends::<1>(FAST), backends::<100>(SLOW)].into_iter().flatten().collect()
}

/// Any change of order changes it.
fn digest(results: impl Iterator<Item = u64>) -> u64 {
    results.fold(0, |digest, result| digest.wrapping_mul(31).wrapping_add(result))
}

fn backends<const MICROS: u64>(spec: Spec) -> [Entry; 4] {
    let map = |n| churn(n, MICROS);
    let serial = move |len, _| digest((0..len).map(map));
    let backend = |name, run: Rc<dyn Fn(u64, usize) -> u64>| {
        entry(spec, name, move |request| {
            let (run, len, threads) = (run.clone(), request.size as u64, request.threads);
            move |clock: &mut Clock| {
                let answer = clock.time(|| run(len, threads));
                clock.check(|| answer == serial(len, 1));
            }
        })
    };
    let pariter = move |len, threads| {
        let window = WINDOW_PER_THREAD * threads;
        digest((0..len).parallel_map_custom(|with| with.threads(threads).buffer_size(window), map))
    };
    let facade = move |len, threads| {
        (0..len).par_map_ordered(WINDOW_PER_THREAD * threads, map, |results| digest(results))
    };
    [
        backend("serial", Rc::new(serial)),
        perfect(spec, map),
        backend("pariter", Rc::new(pariter)),
        backend("facade", Rc::new(facade)),
    ]
}

/// A bound: running threads that each map a share, and meet only at its end.
fn perfect(spec: Spec, map: fn(u64) -> u64) -> Entry {
    entry(spec, "perfect", move |request| {
        let (len, threads) = (request.size as u64, request.threads as u64);
        move |clock: &mut Clock| {
            let barrier = Barrier::new(threads as usize);
            let share = |thread: u64| -> Vec<_> {
                (len * thread / threads..len * (thread + 1) / threads).map(map).collect()
            };
            let shares: Vec<_> = thread::scope(|scope| {
                let (share, barrier) = (&share, &barrier);
                let start = |thread| scope.spawn(move || (barrier.wait(), share(thread)).1);
                let others: Vec<_> = (1..threads).map(start).collect();
                barrier.wait();
                let joined = others.into_iter().map(|other| other.join().expect("it cannot panic"));
                clock.time(|| [share(0)].into_iter().chain(joined).collect())
            });
            clock.check(|| shares.into_iter().flatten().eq((0..len).map(map)));
        }
    })
}
