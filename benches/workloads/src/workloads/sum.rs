//! Sums of `f32`, from a few values to far more than the caches hold.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use bench_harness::protocol::{Probe, Request};
use bench_harness::{Pace, Spec, scramble};

use super::{Workload, share};
use crate::abilities::{BlockSum, Sums};

pub(crate) const DISPATCH: Spec = Spec {
    pace: Pace::Latency,
    ..spec("dispatch", "Pure dispatch: a sum of this many f32 a thread", &[16])
};
pub(crate) const SUM: Spec = spec("sum", "A sum of this many f32", &[1 << 14, 1 << 20, 1 << 26]);
pub(crate) const HAND_OVER: Spec =
    spec("hand-over", "`install` on a built pool, around a sum of this many f32", &[1 << 10]);
pub(crate) const COLD: Spec = Spec {
    pace: Pace::Cold(Duration::from_millis(3)),
    probes: &[Probe::Time],
    ..spec("cold", "A sum of this many f32 after 3 ms of rest", &[40_000])
};
pub(crate) const IDLE: Spec = Spec {
    pace: Pace::Idle(Duration::from_millis(10)),
    probes: &[Probe::Time],
    ..spec("idle", "CPU used with a sum of this many f32 every 10 ms", &[40_000])
};

const fn spec(name: &'static str, about: &'static str, sizes: &'static [usize]) -> Spec {
    Spec { takes_blocks: true, ..Spec::new(name, about, sizes) }
}

/// Independent accumulators, which let the compiler vectorize a float sum.
const LANES: usize = 16;

/// Never inlined, so that every backend runs the same machine code.
#[inline(never)]
fn kernel(values: &[f32]) -> f32 {
    let (groups, rest) = values.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for group in groups {
        lanes.iter_mut().zip(group).for_each(|(lane, value)| *lane += value);
    }
    lanes.iter().chain(rest).sum()
}

thread_local!(static IS_CALLER: Cell<bool> = const { Cell::new(false) });

pub(crate) struct Sum<B> {
    blocks: usize,
    block_sum: B,
    expected: f32,
    wrong: Option<f32>,
}

pub(crate) fn whole(request: &Request) -> Sum<impl BlockSum + use<>> {
    new(request.size, request.blocks)
}

pub(crate) fn per_thread(request: &Request) -> Sum<impl BlockSum + use<>> {
    new(request.size * request.threads, request.blocks)
}

fn new(len: usize, blocks: usize) -> Sum<impl BlockSum> {
    // Small odd integers around zero keep every partial sum exact, whatever the order of adding.
    let mut expected = 0;
    let values: Arc<[f32]> = (0..len as u64)
        .map(|index| {
            let value = (scramble(index) % 8) as i32 * 2 - 7;
            expected += value;
            value as f32
        })
        .collect();
    let range_of = share(len, blocks);
    let block_sum = move |block| kernel(&values[range_of(block)]);
    Sum { blocks, block_sum, expected: expected as f32, wrong: None }
}

impl<P: Sums, B: BlockSum> Workload<P> for Sum<B> {
    fn step(&mut self, pool: &mut P) {
        let total = pool.sum(self.blocks, black_box(&self.block_sum));
        if total != self.expected {
            self.wrong = Some(total);
        }
    }

    fn check(&mut self, pool: &mut P) -> Result<()> {
        let total = self.wrong.unwrap_or(self.expected);
        ensure!(total == self.expected, "the sum is {total}, not {}", self.expected);
        // Every step has the same answer, so a stale partial sum could hide a skipped block.
        let count = pool.sum(self.blocks, &|_| 1.0);
        ensure!(count == self.blocks as f32, "{count} of {} blocks ran", self.blocks);
        Ok(())
    }

    fn worker_share(&mut self, pool: &mut P, count: u64) -> Option<f64> {
        IS_CALLER.set(true);
        let block_sum = self.block_sum.clone();
        let on_worker = move |block| {
            black_box(block_sum(block));
            f32::from(!IS_CALLER.get())
        };
        let moved: f64 = (0..count).map(|_| f64::from(pool.sum(self.blocks, &on_worker))).sum();
        Some(moved / count as f64 / self.blocks as f64)
    }
}
