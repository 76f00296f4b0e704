//! Loops with a state for each thread, and loops that can be cancelled.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bench_harness::{Entry, Spec};

use crate::trial::{Clock, entry, numbers, spec};

const SIZES: &[usize] = &[1000, 1_000_000];
const HISTOGRAM: Spec = spec("histogram", "Counts this many keys into 4,096 bins", SIZES);
const CANCELLABLE: Spec =
    spec("cancellable", "Sums this many integers in a loop that could be cancelled", SIZES);

const BINS: usize = 4096;

pub(crate) fn entries() -> Vec<Entry> {
    let histogram = |keys: &[u64]| keys.iter().fold(empty(), counted);
    let sum = |keys: &[u64]| Some(keys.iter().map(high_half).sum());
    vec![
        over_keys(HISTOGRAM, "serial", histogram, histogram),
        over_keys(HISTOGRAM, "rayon", on_rayon::histogram, histogram),
        over_keys(HISTOGRAM, "facade", on_facade::histogram, histogram),
        over_keys(CANCELLABLE, "serial", sum, sum),
        over_keys(CANCELLABLE, "rayon", on_rayon::cancellable, sum),
        over_keys(CANCELLABLE, "facade", on_facade::cancellable, sum),
    ]
}

fn over_keys<R: PartialEq + 'static>(
    spec: Spec,
    backend: &'static str,
    run: fn(&[u64]) -> R,
    serial: fn(&[u64]) -> R,
) -> Entry {
    entry(spec, backend, move |request| {
        let keys = numbers(request.size);
        move |clock: &mut Clock| {
            let answer = clock.time(|| run(&keys));
            clock.check(|| answer == serial(&keys));
        }
    })
}

fn empty() -> Vec<u32> {
    vec![0; BINS]
}

#[inline]
fn count(bins: &mut [u32], key: &u64) {
    bins[*key as usize % BINS] += 1;
}

#[inline]
fn counted(mut bins: Vec<u32>, key: &u64) -> Vec<u32> {
    count(&mut bins, key);
    bins
}

fn merged(mut bins: Vec<u32>, more: Vec<u32>) -> Vec<u32> {
    bins.iter_mut().zip(more).for_each(|(bin, more)| *bin += more);
    bins
}

#[inline]
fn high_half(key: &u64) -> u64 {
    key >> 32
}

mod on_rayon {
    use rayon::prelude::*;

    use super::*;

    pub(super) fn histogram(keys: &[u64]) -> Vec<u32> {
        keys.par_iter().fold(empty, counted).reduce_with(merged).unwrap_or_else(empty)
    }

    pub(super) fn cancellable(keys: &[u64]) -> Option<u64> {
        let is_cancelled = AtomicBool::new(false);
        let terms =
            keys.par_iter().map(|key| (!is_cancelled.load(Relaxed)).then(|| high_half(key)));
        terms.try_reduce(|| 0, |a, b| Some(a + b))
    }
}

mod on_facade {
    use fork_union_iter::extras::*;
    use fork_union_iter::prelude::*;

    use super::*;

    pub(super) fn histogram(keys: &[u64]) -> Vec<u32> {
        let parts = keys.par_iter().for_each_per_thread(empty, |bins, key| count(bins, key));
        parts.into_iter().reduce(merged).unwrap_or_else(empty)
    }

    pub(super) fn cancellable(keys: &[u64]) -> Option<u64> {
        keys.par_iter().cancellable(&CancelToken::new(), |keys| keys.map(high_half).sum()).ok()
    }
}
