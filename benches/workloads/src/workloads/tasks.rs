//! Tasks whose results the caller waits for.

use anyhow::{Result, ensure};
use bench_harness::protocol::Request;
use bench_harness::{Spec, scramble};

use super::Workload;
use crate::abilities::Tasks;

pub(crate) const TASKS: Spec =
    Spec::new("tasks", "Submitting this many tasks, then waiting for their results", &[1, 1_000]);

/// Small enough that the results add up without overflow.
fn task(index: u64) -> u64 {
    scramble(index) >> 32
}

pub(crate) struct RoundTrip {
    count: u64,
    total: u64,
}

impl RoundTrip {
    pub(crate) fn new(request: &Request) -> Self {
        Self { count: request.size as u64, total: 0 }
    }
}

impl<P: Tasks> Workload<P> for RoundTrip {
    fn step(&mut self, pool: &mut P) {
        self.total = pool.submit_and_wait(self.count, task);
    }

    fn check(&mut self, _: &mut P) -> Result<()> {
        let expected: u64 = (0..self.count).map(task).sum();
        ensure!(self.total == expected, "the results add up to {}, not {expected}", self.total);
        Ok(())
    }
}
