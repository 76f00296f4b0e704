//! The core pool's own loops, joins, scopes and tasks.

use anyhow::Result;
use bench_harness::protocol::Request;
use bench_harness::{Cores, Entry};
use bench_workloads::abilities::{
    BlockSum, Body, Broadcasts, Joins, Loops, Pool, Scopes, Spawns, Sums, Tasks,
};
use bench_workloads::{Backend, Partials, by_index};
use fork_union_core as fu;

struct Core {
    pool: fu::ThreadPool,
    partials: Partials,
}

fn start(request: &Request, cores: &Cores) -> Result<Core> {
    let pool = fu::ThreadPool::builder().threads(request.threads).pin(cores.wanted()).build()?;
    Ok(Core { pool, partials: Partials::new(request.blocks) })
}

pub(crate) fn entries() -> Vec<Entry> {
    let taking_part =
        Backend::new("core", |request, cores| start(request, cores).inspect(|_| cores.pin(0)));
    let taking_part = taking_part.sums().broadcasts().static_loops().dynamic_loops().joins();
    // Here the caller feeds the pool from outside, so like Rayon's it stays unpinned.
    let feeding = Backend::new("core", start).spawns().tasks();
    taking_part.scopes().entries().into_iter().chain(feeding.entries()).collect()
}

impl Pool for Core {}

impl Sums for Core {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        let partials = &self.partials;
        self.pool
            .for_n(blocks, |prong| partials.set(prong.task_index, block_sum(prong.task_index)));
        partials.total()
    }
}

impl Loops for Core {
    fn for_each_static<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        let len = items.len();
        // SAFETY: `for_n` gives out each index below `len` exactly once.
        let visit = unsafe { by_index(items, body) };
        self.pool.for_n(len, move |prong| visit(prong.task_index));
    }

    fn for_each_dynamic<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        let len = items.len();
        // SAFETY: `for_n_dynamic` gives out each index below `len` exactly once.
        let visit = unsafe { by_index(items, body) };
        self.pool.for_n_dynamic(len, move |prong| visit(prong.task_index));
    }
}

impl Broadcasts for Core {
    fn broadcast(&mut self, body: impl Fn(usize) + Sync) {
        self.pool.broadcast(body);
    }
}

impl Joins for Core {
    type Context<'a> = &'a fu::ThreadPool;

    fn recurse(&mut self, root: impl FnOnce(&mut &fu::ThreadPool) -> u64 + Send) -> u64 {
        root(&mut &self.pool)
    }

    fn join(
        &mut pool: &mut &fu::ThreadPool,
        left: impl FnOnce(&mut &fu::ThreadPool) -> u64 + Send,
        right: impl FnOnce(&mut &fu::ThreadPool) -> u64 + Send,
    ) -> (u64, u64) {
        pool.join(move || left(&mut { pool }), move || right(&mut { pool }))
    }
}

impl Scopes for Core {
    fn spawn_each<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        self.pool.scope(|scope| {
            for (index, item) in items.iter_mut().enumerate() {
                scope.spawn(move |_| body(index, item));
            }
        });
    }
}

impl Spawns for Core {
    fn spawn(&mut self, task: impl FnOnce() + Send + 'static) {
        self.pool.detach(task);
    }
}

impl Tasks for Core {
    fn submit_and_wait(&mut self, count: u64, task: fn(u64) -> u64) -> u64 {
        let tasks: Vec<_> = (0..count).map(|index| self.pool.submit(move || task(index))).collect();
        tasks.into_iter().map(|task| task.wait()).sum()
    }
}
