//! Tokio's multi-threaded runtime. Its tasks cannot borrow, so it runs no loop over a slice.

use std::sync::atomic::{AtomicUsize, Ordering};

use bench_workloads::Backend;
use bench_workloads::abilities::{BlockSum, Pool, Spawns, Sums, Tasks};
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

struct Tokio(Runtime);

impl Tokio {
    /// Starts every task, then waits for them in order.
    fn total<T: Default + std::ops::AddAssign>(
        &self,
        tasks: impl Iterator<Item = JoinHandle<T>>,
    ) -> T {
        let tasks: Vec<_> = tasks.collect();
        self.0.block_on(async {
            let mut total = T::default();
            for task in tasks {
                total += task.await.expect("no task panics");
            }
            total
        })
    }
}

impl Pool for Tokio {}

impl Sums for Tokio {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        self.total((0..blocks).map(|block| {
            let block_sum = block_sum.clone();
            self.0.spawn(async move { block_sum(block) })
        }))
    }
}

impl Spawns for Tokio {
    fn spawn(&mut self, task: impl FnOnce() + Send + 'static) {
        self.0.spawn(async move { task() });
    }
}

impl Tasks for Tokio {
    fn submit_and_wait(&mut self, count: u64, task: fn(u64) -> u64) -> u64 {
        self.total((0..count).map(|index| self.0.spawn_blocking(move || task(index))))
    }
}

fn main() {
    let backend = Backend::new("tokio", |request, cores| {
        let (cores, started) = (cores.clone(), AtomicUsize::new(0));
        let runtime = Builder::new_multi_thread()
            .worker_threads(request.threads)
            // Its docs advise a limit for computation, where the default of 512 is meant for I/O.
            .max_blocking_threads(request.threads)
            // Relaxed: the counter only has to give each thread a different number.
            .on_thread_start(move || cores.pin(started.fetch_add(1, Ordering::Relaxed)))
            .build()?;
        Ok(Tokio(runtime))
    });
    bench_harness::serve(&backend.sums().spawns().tasks().entries())
}
