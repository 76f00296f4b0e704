//! ForkUnion's C++ pool through its Rust binding, with the caller as thread 0.

use anyhow::anyhow;
use bench_peers::batch_len;
use bench_workloads::abilities::{BlockSum, Body, Broadcasts, Loops, Pool, Sums};
use bench_workloads::{Backend, Partials, by_index};

struct ForkUnion {
    pool: forkunion::ThreadPool,
    threads: usize,
    partials: Partials,
    _topology: forkunion::Topology,
}

impl Pool for ForkUnion {}

impl Sums for ForkUnion {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        let partials = &self.partials;
        forkunion::for_n(&mut self.pool, blocks, |prong| {
            partials.set(prong.task_index, block_sum(prong.task_index));
        });
        partials.total()
    }
}

impl Loops for ForkUnion {
    /// By slices, since `for_n` would cross the language boundary for every item.
    fn for_each_static<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        let len = items.len();
        // SAFETY: the slices are disjoint and lie below `len`.
        let visit = unsafe { by_index(items, body) };
        forkunion::for_slices(&mut self.pool, len, move |prong, count| {
            (prong.task_index..prong.task_index + count).for_each(&visit);
        });
    }

    /// By batches, for the same reason.
    fn for_each_dynamic<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        let len = items.len();
        let batch = batch_len(len, self.threads);
        // SAFETY: `for_n_dynamic` gives out each batch once. They are disjoint and lie below `len`.
        let visit = unsafe { by_index(items, body) };
        forkunion::for_n_dynamic(&mut self.pool, len.div_ceil(batch), move |prong| {
            let first = prong.task_index * batch;
            (first..len.min(first + batch)).for_each(&visit);
        });
    }
}

impl Broadcasts for ForkUnion {
    fn broadcast(&mut self, body: impl Fn(usize) + Sync) {
        self.pool.broadcast(|thread, _domain| body(thread));
    }
}

fn main() {
    let backend = Backend::new("forkunion", |request, cores| {
        let topology = forkunion::Topology::new().map_err(|error| anyhow!("{error:?}"))?;
        let mut pool = forkunion::ThreadPool::try_spawn(&topology, request.threads)
            .map_err(|error| anyhow!("{error:?}"))?;
        pool.broadcast(|thread, _domain| cores.pin(thread));
        let partials = Partials::new(request.blocks);
        Ok(ForkUnion { pool, threads: request.threads, partials, _topology: topology })
    });
    bench_harness::serve(&backend.sums().broadcasts().static_loops().dynamic_loops().entries())
}
