//! The inputs, kernels and checks.
#![forbid(unsafe_code)]

use std::ops::Range;

use anyhow::Result;

pub(crate) mod broadcast;
pub(crate) mod fib;
pub(crate) mod items;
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

/// Cuts `0..len` into `parts` ranges that differ in length by one at most.
pub(crate) fn share(len: usize, parts: usize) -> impl Fn(usize) -> Range<usize> + Copy {
    let (each, extra) = (len / parts, len % parts);
    let start = move |part: usize| part * each + part.min(extra);
    move |part| start(part)..start(part + 1)
}
