//! The workloads in Rayon's API. This file is compiled twice, against the `library` of
//! `on_rayon` and of `on_facade`.

use std::sync::{Arc, OnceLock, mpsc};

use anyhow::{Result, anyhow};
use bench_workloads::abilities::{
    BlockSum, Body, Broadcasts, Joins, Loops, Pool, Scopes, Spawns, Sums, Tasks,
};

use super::library::prelude::*;
use super::library::{self, ThreadPool, ThreadPoolBuilder};

/// Calls the library's free functions and iterators, which run on the current pool.
pub(super) struct Current {
    threads: usize,
    /// The pool to move into before any step, or `None` to call the global pool from outside.
    pub(super) installed: Option<Arc<ThreadPool>>,
}

impl Current {
    pub(super) fn new(threads: usize) -> Self {
        Self { threads, installed: None }
    }
}

/// Starts the global pool, unless an earlier workload in this process has.
pub(super) fn start_global(builder: ThreadPoolBuilder) -> Result<()> {
    static OUTCOME: OnceLock<Result<(), String>> = OnceLock::new();
    let outcome = OUTCOME.get_or_init(|| builder.build_global().map_err(|error| error.to_string()));
    outcome.clone().map_err(|error| anyhow!(error))
}

impl Pool for Current {
    fn enter(&mut self, body: impl FnOnce(&mut Self) + Send) {
        match self.installed.clone() {
            Some(pool) => pool.install(|| body(self)),
            None => body(self),
        }
    }
}

fn sum(blocks: usize, block_sum: &impl BlockSum) -> f32 {
    (0..blocks).into_par_iter().map(block_sum).sum()
}

impl Sums for Current {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        sum(blocks, block_sum)
    }
}

impl Loops for Current {
    fn for_each_static<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        let share = items.len().div_ceil(self.threads);
        items.par_chunks_mut(share).enumerate().for_each(move |(chunk, items)| {
            (chunk * share..).zip(items).for_each(|(index, item)| body(index, item));
        });
    }

    fn for_each_dynamic<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        items.par_iter_mut().enumerate().for_each(move |(index, item)| body(index, item));
    }
}

impl Broadcasts for Current {
    fn broadcast(&mut self, body: impl Fn(usize) + Sync) {
        library::broadcast(|context| body(context.index()));
    }
}

impl Joins for Current {
    type Context<'a> = ();

    fn recurse(&mut self, root: impl FnOnce(&mut ()) -> u64 + Send) -> u64 {
        root(&mut ())
    }

    fn join(
        (): &mut (),
        left: impl FnOnce(&mut ()) -> u64 + Send,
        right: impl FnOnce(&mut ()) -> u64 + Send,
    ) -> (u64, u64) {
        library::join(|| left(&mut ()), || right(&mut ()))
    }
}

impl Scopes for Current {
    fn spawn_each<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        library::scope(|scope| {
            for (index, item) in items.iter_mut().enumerate() {
                scope.spawn(move |_| body(index, item));
            }
        });
    }
}

impl Spawns for Current {
    fn spawn(&mut self, task: impl FnOnce() + Send + 'static) {
        library::spawn(task);
    }
}

impl Tasks for Current {
    fn submit_and_wait(&mut self, count: u64, task: fn(u64) -> u64) -> u64 {
        let (sender, results) = mpsc::channel();
        for index in 0..count {
            let sender = sender.clone();
            library::spawn(move || sender.send(task(index)).expect("the caller is waiting"));
        }
        results.iter().take(count as usize).sum()
    }
}

/// A built pool that every loop is handed over to.
pub(super) struct HandOver(pub(super) ThreadPool);

impl Pool for HandOver {}

impl Sums for HandOver {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        self.0.install(|| sum(blocks, block_sum))
    }
}
