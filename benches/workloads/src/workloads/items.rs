//! Loops and scopes whose items each count their own visits.

use std::hint::black_box;

use anyhow::{Result, bail};
use bench_harness::protocol::Request;
use bench_harness::{Spec, scramble};

use super::Workload;
use crate::abilities::{Loops, Scopes};

pub(crate) const TRIVIAL: Spec =
    Spec::new("trivial", "A dynamic loop that increments this many u32", &[10_000]);
pub(crate) const SKEWED: Spec =
    Spec::new("skewed", "A dynamic loop of this many items, the first sixteenth heavy", &[256]);
pub(crate) const SCOPE: Spec = Spec::new("scope", "A scope of this many tiny tasks", &[1_000]);

/// The length of a heavy item's chain of hashes: a few microseconds.
const HEAVY_ROUNDS: u32 = 1_200;

struct Visits {
    counts: Vec<u32>,
    steps: u32,
}

impl Visits {
    fn new(request: &Request) -> Self {
        Self { counts: vec![0; request.size], steps: 0 }
    }

    fn next_step(&mut self) -> &mut [u32] {
        self.steps = self.steps.wrapping_add(1);
        black_box(&mut self.counts)
    }

    fn check(&self) -> Result<()> {
        match self.counts.iter().enumerate().find(|(_, count)| **count != self.steps) {
            Some((index, count)) => bail!("item {index} ran {count} times in {} steps", self.steps),
            None => Ok(()),
        }
    }
}

#[inline]
fn visit(_index: usize, count: &mut u32) {
    *count = count.wrapping_add(1);
}

#[inline(never)]
fn heavy(seed: u64) {
    black_box((0..HEAVY_ROUNDS).fold(seed, |state, _| scramble(state)));
}

pub(crate) struct Trivial(Visits);

impl Trivial {
    pub(crate) fn new(request: &Request) -> Self {
        Self(Visits::new(request))
    }
}

impl<P: Loops> Workload<P> for Trivial {
    fn step(&mut self, pool: &mut P) {
        pool.for_each_dynamic(self.0.next_step(), visit);
    }

    fn check(&mut self, _: &mut P) -> Result<()> {
        self.0.check()
    }
}

pub(crate) struct Skewed(Visits);

impl Skewed {
    pub(crate) fn new(request: &Request) -> Self {
        Self(Visits::new(request))
    }
}

impl<P: Loops> Workload<P> for Skewed {
    fn step(&mut self, pool: &mut P) {
        let heavy_items = self.0.counts.len().div_ceil(16);
        pool.for_each_dynamic(self.0.next_step(), move |index, count: &mut u32| {
            if index < heavy_items {
                heavy(index as u64);
            }
            visit(index, count);
        });
    }

    fn check(&mut self, _: &mut P) -> Result<()> {
        self.0.check()
    }
}

pub(crate) struct Scoped(Visits);

impl Scoped {
    pub(crate) fn new(request: &Request) -> Self {
        Self(Visits::new(request))
    }
}

impl<P: Scopes> Workload<P> for Scoped {
    fn step(&mut self, pool: &mut P) {
        pool.spawn_each(self.0.next_step(), visit);
    }

    fn check(&mut self, _: &mut P) -> Result<()> {
        self.0.check()
    }
}
