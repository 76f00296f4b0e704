//! One light loop at many sizes, to find where running it in parallel starts to pay.

use anyhow::Result;
use bench_harness::protocol::{Probe, Request};
use bench_harness::{Spec, scramble};

use super::{Workload, check_against_serial};
use crate::abilities::Loops;

const SIZES: &[usize] = &[256, 512, 1_024, 2_048, 4_096, 8_192, 16_384, 32_768, 65_536, 262_144];

pub(crate) const BREAK_EVEN: Spec = Spec {
    probes: &[Probe::Time],
    ..Spec::new("break-even", "A plain loop that hashes this many u64 in place", SIZES)
};

#[derive(Clone, PartialEq)]
pub(crate) struct Light(Vec<u64>);

impl Light {
    pub(crate) fn new(request: &Request) -> Self {
        Self((0..request.size as u64).collect())
    }
}

impl<P: Loops> Workload<P> for Light {
    fn step(&mut self, pool: &mut P) {
        pool.for_each_dynamic(&mut self.0, |_, item: &mut u64| *item = scramble(*item));
    }

    fn check(&mut self, pool: &mut P) -> Result<()> {
        check_against_serial(self, pool)
    }
}
