//! Three reductions: with the pool's own loop, with iterators, and with the same bits on any machine.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fork_union_iter::prelude::*;
use fork_union_iter::{ThreadPoolBuildError, ThreadPoolBuilder};

const COUNT: u64 = 1_000_000;

fn main() -> Result<(), ThreadPoolBuildError> {
    let values: Vec<u64> = (1..=COUNT).collect();

    // Each slice is summed alone, so the shared total is touched once a slice.
    let total = AtomicU64::new(0);
    fork_union_core::spawn(4).for_slices(values.len(), |prong, count| {
        total.fetch_add(values[prong.task_index..][..count].iter().sum(), Relaxed);
    });
    let total = total.into_inner();
    assert_eq!(total, COUNT * (COUNT + 1) / 2);
    println!("sum: {total}");

    let widen = |a: (u64, u64), b: (u64, u64)| (a.0.min(b.0), a.1.max(b.1));
    let extremes = values.par_iter().map(|&value| (value, value)).reduce_with(widen);
    assert_eq!(extremes, Some((1, COUNT)));
    println!("extremes: {extremes:?}");

    // A float sum depends on where it is split. A fixed number of pieces settles that.
    let harmonic = |threads| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).reproducible(64).build()?;
        Ok(pool.install(|| values.par_iter().map(|&value| 1.0 / value as f64).sum::<f64>()))
    };
    let (on_one, on_seven) = (harmonic(1)?, harmonic(7)?);
    assert_eq!(on_one.to_bits(), on_seven.to_bits());
    println!("harmonic sum: {on_one} on 1 thread, {on_seven} on 7");
    Ok(())
}
