//! The inputs, kernels and checks.
#![forbid(unsafe_code)]

use std::ops::Range;

use anyhow::{Result, ensure};

use crate::serial::Serial;

pub(crate) mod broadcast;
pub(crate) mod components;
pub(crate) mod fib;
pub(crate) mod items;
pub(crate) mod ladder;
pub(crate) mod mixes;
pub(crate) mod nbody;
pub(crate) mod spawn;
pub(crate) mod sum;
pub(crate) mod tasks;

/// An input, and the step that a pool `P` repeats on it.
pub(crate) trait Workload<P>: Send + 'static {
    fn step(&mut self, pool: &mut P);

    /// Fails if the steps so far, or further ones run for the purpose, gave a wrong answer.
    fn check(&mut self, pool: &mut P) -> Result<()>;

    /// The fraction of `count` steps' work that threads other than the caller ran.
    fn worker_share(&mut self, _pool: &mut P, _count: u64) -> Option<f64> {
        None
    }
}

/// Enough steps for one's result to feed the next.
const CHECKED_STEPS: usize = 2;

/// The check of a workload whose every item is computed by one thread in one order, so that its
/// bits must match the serial loop's.
fn check_against_serial<P, W>(workload: &mut W, pool: &mut P) -> Result<()>
where
    W: Workload<P> + Workload<Serial> + Clone + PartialEq,
{
    let mut expected = workload.clone();
    for _ in 0..CHECKED_STEPS {
        workload.step(pool);
        expected.step(&mut Serial);
    }
    ensure!(*workload == expected, "the data differs from what the serial loop leaves");
    Ok(())
}

/// Cuts `0..len` into `parts` ranges that differ in length by one at most.
pub(crate) fn share(len: usize, parts: usize) -> impl Fn(usize) -> Range<usize> + Copy {
    let (each, extra) = (len / parts, len % parts);
    let start = move |part: usize| part * each + part.min(extra);
    move |part| start(part)..start(part + 1)
}
