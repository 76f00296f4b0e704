//! paralight: fixed ranges for items of equal cost, work stealing for the others. The caller waits.

use anyhow::Result;
use bench_harness::Cores;
use bench_harness::protocol::Request;
use bench_workloads::Backend;
use bench_workloads::abilities::{BlockSum, Body, Loops, Pool, Sums};
use paralight::prelude::*;

struct Paralight(ThreadPool);

fn start(request: &Request, cores: &Cores, range_strategy: RangeStrategy) -> Result<Paralight> {
    let num_threads = ThreadCount::Count(request.threads.try_into()?);
    let cpu_pinning =
        if cores.wanted() { CpuPinningPolicy::IfSupported } else { CpuPinningPolicy::No };
    Ok(Paralight(ThreadPoolBuilder { num_threads, range_strategy, cpu_pinning }.build()))
}

impl Pool for Paralight {}

impl Sums for Paralight {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        (0..blocks).into_par_iter().with_thread_pool(&mut self.0).map(block_sum).sum()
    }
}

/// The schedule belongs to the pool, so both loops read the same.
impl Loops for Paralight {
    fn for_each_static<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        let items = items.par_iter_mut().enumerate();
        items.with_thread_pool(&mut self.0).for_each(move |(index, item)| body(index, item));
    }

    fn for_each_dynamic<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        self.for_each_static(items, body);
    }
}

fn main() {
    let fixed = Backend::new("paralight", |r, cores| start(r, cores, RangeStrategy::Fixed));
    let stealing =
        Backend::new("paralight", |r, cores| start(r, cores, RangeStrategy::WorkStealing));
    let mut entries = fixed.sums().static_loops().entries();
    entries.extend(stealing.dynamic_loops().entries());
    bench_harness::serve(&entries)
}
