//! smol: one executor, run by several threads. Its tasks cannot borrow from a caller that comes
//! and goes, so it runs no loop over a slice.

use std::{future, thread};

use bench_workloads::Backend;
use bench_workloads::abilities::{BlockSum, Pool, Spawns, Sums, Tasks};
use smol::future::block_on;
use smol::{Executor, Task};

static EXECUTOR: Executor<'static> = Executor::new();

struct Smol;

/// Starts every task, then waits for them in order.
fn total<T: std::iter::Sum>(tasks: impl Iterator<Item = Task<T>>) -> T {
    let tasks: Vec<_> = tasks.collect();
    tasks.into_iter().map(block_on).sum()
}

impl Pool for Smol {}

impl Sums for Smol {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        total((0..blocks).map(|block| {
            let block_sum = block_sum.clone();
            EXECUTOR.spawn(async move { block_sum(block) })
        }))
    }
}

impl Spawns for Smol {
    fn spawn(&mut self, task: impl FnOnce() + Send + 'static) {
        EXECUTOR.spawn(async move { task() }).detach();
    }
}

impl Tasks for Smol {
    fn submit_and_wait(&mut self, count: u64, task: fn(u64) -> u64) -> u64 {
        total((0..count).map(|index| EXECUTOR.spawn(async move { task(index) })))
    }
}

fn main() {
    let backend = Backend::new("smol", |request, cores| {
        for index in 0..request.threads {
            let cores = cores.clone();
            thread::Builder::new().spawn(move || {
                cores.pin(index);
                block_on(EXECUTOR.run(future::pending::<()>()));
            })?;
        }
        Ok(Smol)
    });
    bench_harness::serve(&backend.sums().spawns().tasks().entries())
}
