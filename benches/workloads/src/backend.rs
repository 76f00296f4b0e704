//! Pairing a pool with the workloads that it can express.

use std::time::{Duration, Instant};

use anyhow::Result;
use bench_harness::protocol::Request;
use bench_harness::{Cores, Entry, Spec, Steps, Trial};

use crate::abilities::{Broadcasts, Joins, Loops, Pool, Scopes, Spawns, Sums, Tasks};
use crate::workloads::{
    Workload, broadcast, components, fib, items, ladder, mixes, nbody, spawn, sum, tasks,
};

/// A named way to start a pool, and the workloads listed for it so far.
#[derive(Debug)]
pub struct Backend<P> {
    name: &'static str,
    start: fn(&Request, &Cores) -> Result<P>,
    entries: Vec<Entry>,
}

impl<P: Pool> Backend<P> {
    /// A backend with no workloads yet.
    pub fn new(name: &'static str, start: fn(&Request, &Cores) -> Result<P>) -> Self {
        Self { name, start, entries: Vec::new() }
    }

    /// Lists the reductions, warm, cold and idle.
    pub fn sums(self) -> Self
    where
        P: Sums,
    {
        self.with(sum::DISPATCH, sum::per_thread)
            .with(sum::SUM, sum::whole)
            .with(sum::COLD, sum::whole)
            .with(sum::IDLE, sum::whole)
    }

    /// Lists the hand-over, for a pool whose every sum moves to the pool's own threads.
    pub fn hand_over(self) -> Self
    where
        P: Sums,
    {
        self.with(sum::HAND_OVER, sum::whole)
    }

    /// Lists the loops over items of equal cost.
    pub fn static_loops(self) -> Self
    where
        P: Loops,
    {
        self.with(nbody::STATIC, nbody::NBody::<false>::new)
            .with(nbody::CROWDED, nbody::NBody::<false>::new)
            .with(mixes::SOLVER, mixes::Solver::new)
    }

    /// Lists the loops over items of unknown cost.
    pub fn dynamic_loops(self) -> Self
    where
        P: Loops,
    {
        self.with(nbody::DYNAMIC, nbody::NBody::<true>::new)
            .with(items::TRIVIAL, items::Trivial::new)
            .with(items::SKEWED, items::Skewed::new)
            .with(mixes::FRAME, mixes::Frame::new)
            .with(components::COMPONENTS, components::Components::new)
    }

    /// Lists the light loop of many sizes.
    pub fn break_even(self) -> Self
    where
        P: Loops,
    {
        self.with(ladder::BREAK_EVEN, ladder::Light::new)
    }

    /// Lists the empty broadcast.
    pub fn broadcasts(self) -> Self
    where
        P: Broadcasts,
    {
        self.with(broadcast::BROADCAST, broadcast::Empty::new)
    }

    /// Lists the recursion.
    pub fn joins(self) -> Self
    where
        P: Joins,
    {
        self.with(fib::FIB, fib::Fib::new)
    }

    /// Lists the scope of tiny tasks.
    pub fn scopes(self) -> Self
    where
        P: Scopes,
    {
        self.with(items::SCOPE, items::Scoped::new)
    }

    /// Lists the stream and the backlog of detached tasks.
    pub fn spawns(self) -> Self
    where
        P: Spawns,
    {
        self.with(spawn::SPAWN, spawn::Stream::flowing).with(spawn::BACKLOG, spawn::Stream::held)
    }

    /// Lists the tasks that are waited for.
    pub fn tasks(self) -> Self
    where
        P: Tasks,
    {
        self.with(tasks::TASKS, tasks::RoundTrip::new)
    }

    /// The listed workloads on this backend.
    pub fn entries(self) -> Vec<Entry> {
        self.entries
    }

    fn with<W: Workload<P>>(mut self, spec: Spec, input: fn(&Request) -> W) -> Self {
        let start = self.start;
        self.entries.push(Entry {
            spec,
            backend: self.name,
            prepare: Box::new(move |request, cores| {
                Ok(Box::new(Prepared { workload: input(request), pool: start(request, cores)? }))
            }),
        });
        self
    }
}

struct Prepared<P, W> {
    pool: P,
    workload: W,
}

impl<P: Pool, W: Workload<P>> Trial for Prepared<P, W> {
    fn enter(&mut self, body: &mut (dyn FnMut(&mut dyn Steps) + Send)) {
        let workload = &mut self.workload;
        self.pool.enter(|pool| body(&mut Entered { pool, workload }));
    }
}

pub(crate) struct Entered<'a, P, W> {
    pub(crate) pool: &'a mut P,
    pub(crate) workload: &'a mut W,
}

impl<P, W: Workload<P>> Steps for Entered<'_, P, W> {
    fn time(&mut self, count: u64) -> Duration {
        let start = Instant::now();
        for _ in 0..count {
            self.workload.step(self.pool);
        }
        start.elapsed()
    }

    fn check(&mut self) -> Result<()> {
        self.workload.check(self.pool)
    }

    fn worker_share(&mut self, count: u64) -> Option<f64> {
        self.workload.worker_share(self.pool, count)
    }
}
