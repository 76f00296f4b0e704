//! micropool with its default spin. The caller takes part, so it has one worker fewer.

use std::thread;

use bench_peers::batch_len;
use bench_workloads::Backend;
use bench_workloads::abilities::{BlockSum, Body, Joins, Loops, Pool, Sums, Tasks};
use micropool::iter::*;

struct Micropool(micropool::ThreadPool);

impl Micropool {
    fn threads(&self) -> usize {
        self.0.num_threads() + 1
    }

    fn for_each<T: Send>(&self, batch: usize, items: &mut [T], body: impl Body<T>) {
        let split = self.0.split_per(batch);
        let items = items.par_iter_mut().enumerate();
        items.with_thread_pool(split).for_each(move |(index, item)| body(index, item));
    }
}

impl Pool for Micropool {}

impl Sums for Micropool {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        (0..blocks).into_par_iter().with_thread_pool(self.0.split_by_threads()).map(block_sum).sum()
    }
}

impl Loops for Micropool {
    fn for_each_static<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        self.for_each(items.len().div_ceil(self.threads()), items, body);
    }

    /// Its docs keep `split_per_item` for a few heavy items, and advise batches otherwise.
    fn for_each_dynamic<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        self.for_each(batch_len(items.len(), self.threads()), items, body);
    }
}

impl Joins for Micropool {
    type Context<'a> = ();

    fn recurse(&mut self, root: impl FnOnce(&mut ()) -> u64 + Send) -> u64 {
        self.0.install(|| root(&mut ()))
    }

    fn join(
        (): &mut (),
        left: impl FnOnce(&mut ()) -> u64 + Send,
        right: impl FnOnce(&mut ()) -> u64 + Send,
    ) -> (u64, u64) {
        micropool::join(|| left(&mut ()), || right(&mut ()))
    }
}

impl Tasks for Micropool {
    fn submit_and_wait(&mut self, count: u64, task: fn(u64) -> u64) -> u64 {
        let tasks: Vec<_> = (0..count).map(|i| self.0.spawn_owned(move || task(i))).collect();
        tasks.into_iter().map(micropool::OwnedTask::join).sum()
    }
}

fn main() {
    let backend = Backend::new("micropool", |request, cores| {
        let worker_cores = cores.clone();
        let pool = micropool::ThreadPoolBuilder::default()
            .num_threads(request.threads - 1)
            .spawn_handler(move |worker, run| {
                let cores = worker_cores.clone();
                thread::spawn(move || {
                    cores.pin(worker + 1);
                    run();
                })
            })
            .build();
        cores.pin(0);
        Ok(Micropool(pool))
    });
    bench_harness::serve(&backend.sums().static_loops().dynamic_loops().joins().tasks().entries())
}
