//! The kinds of pool that a program can find itself on.

use std::sync::{Arc, Barrier};

use fork_union_core::scheduler::Order;
use fork_union_iter::{self as rayon, ThreadPoolBuilder};

pub(crate) const WIDTHS: [usize; 3] = [2, 8, 64];

#[derive(Clone)]
enum Kind {
    Global,
    Built(Arc<rayon::ThreadPool>),
    Core(Arc<fork_union_core::ThreadPool>),
}

#[derive(Clone)]
pub(crate) struct Pool {
    pub(crate) threads: usize,
    kind: Kind,
}

/// Calls `test` with each kind of pool, in a process for each of the [`WIDTHS`]. It must be a
/// closure written directly in the `#[test]` function.
pub(crate) fn everywhere<F: Fn(&Pool)>(test: F) {
    at_widths(WIDTHS, test);
}

/// The same, and on pools of one thread too.
pub(crate) fn everywhere_and_alone<F: Fn(&Pool)>(test: F) {
    at_widths([1].into_iter().chain(WIDTHS), test);
}

fn at_widths<F: Fn(&Pool)>(widths: impl IntoIterator<Item = usize>, test: F) {
    for threads in widths {
        let test_on = |name, kind| {
            eprintln!("on {name}");
            test(&Pool { threads, kind });
        };
        testkit::isolated_for::<F>(&[("RAYON_NUM_THREADS", &threads.to_string())], || {
            test_on("the global pool", Kind::Global);
            test_on("a core pool", Kind::Core(fork_union_core::spawn(threads).into()));
            test_on("a built pool", Kind::Built(built(threads).into()));
            rayon::broadcast(|_| ());
            test_on("the global pool after a broadcast", Kind::Global);
        });
    }
}

pub(crate) fn built(threads: usize) -> rayon::ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

impl Pool {
    /// Runs `body` on one of the pool's seats.
    pub(crate) fn run<R: Send>(&self, body: impl FnOnce() -> R + Send) -> R {
        match &self.kind {
            Kind::Global => rayon::scope(|_| body()),
            Kind::Built(pool) => pool.install(body),
            Kind::Core(pool) => pool.install(body),
        }
    }

    /// Queues `task` from outside the pool.
    pub(crate) fn spawn(&self, task: impl FnOnce() + Send + 'static) {
        match &self.kind {
            Kind::Global => rayon::spawn(task),
            Kind::Built(pool) => pool.spawn(task),
            Kind::Core(pool) => pool.scheduler().spawn(Order::Lifo, task),
        }
    }

    /// Blocks all but `free` of the pool's threads until the result is dropped.
    pub(crate) fn leave_free(&self, free: usize) -> Blocked {
        let barrier = Arc::new(Barrier::new(self.threads - free + 1));
        for barrier in std::iter::repeat_n(barrier.clone(), self.threads - free) {
            self.spawn(move || _ = (barrier.wait(), barrier.wait()));
        }
        barrier.wait();
        Blocked(barrier)
    }
}

#[must_use]
pub(crate) struct Blocked(Arc<Barrier>);

impl Drop for Blocked {
    fn drop(&mut self) {
        self.0.wait();
    }
}
