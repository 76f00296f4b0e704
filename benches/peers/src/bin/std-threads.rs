//! No pool: scoped threads started afresh for every loop, with the caller as thread 0.

use std::sync::Mutex;
use std::thread;

use bench_peers::batch_len;
use bench_workloads::abilities::{BlockSum, Body, Broadcasts, Loops, Pool, Sums};
use bench_workloads::{Backend, Partials};

struct Fresh {
    threads: usize,
    partials: Partials,
}

impl Fresh {
    fn fork(&self, body: impl Fn(usize) + Sync) {
        let body = &body;
        thread::scope(|scope| {
            for index in 1..self.threads {
                scope.spawn(move || body(index));
            }
            body(0);
        });
    }

    fn for_each<T: Send>(&self, len: usize, items: &mut [T], body: impl Body<T>) {
        let batches = Mutex::new(items.chunks_mut(len).enumerate());
        let next = || batches.lock().expect("no batch is run under the lock").next();
        self.fork(|_| {
            while let Some((batch, items)) = next() {
                (batch * len..).zip(items).for_each(|(index, item)| body(index, item));
            }
        });
    }
}

impl Pool for Fresh {}

impl Sums for Fresh {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        self.fork(|thread| {
            for block in blocks * thread / self.threads..blocks * (thread + 1) / self.threads {
                self.partials.set(block, block_sum(block));
            }
        });
        self.partials.total()
    }
}

impl Loops for Fresh {
    fn for_each_static<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        self.for_each(items.len().div_ceil(self.threads), items, body);
    }

    fn for_each_dynamic<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        self.for_each(batch_len(items.len(), self.threads), items, body);
    }
}

impl Broadcasts for Fresh {
    fn broadcast(&mut self, body: impl Fn(usize) + Sync) {
        self.fork(body);
    }
}

fn main() {
    let backend = Backend::new("std-threads", |request, cores| {
        // A new thread would start on its pinned parent's core, and wait there to move itself.
        cores.decline();
        Ok(Fresh { threads: request.threads, partials: Partials::new(request.blocks) })
    });
    bench_harness::serve(&backend.sums().broadcasts().static_loops().dynamic_loops().entries())
}
