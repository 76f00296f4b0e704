//! What workloads ask of a pool.

/// A started pool.
pub trait Pool: Sized + 'static {
    /// Calls `body` on the thread from which this backend is meant to be called.
    fn enter(&mut self, body: impl FnOnce(&mut Self) + Send) {
        body(self);
    }
}

/// The sum of one block of an input. It owns the input, so that async runtimes can run it too.
pub trait BlockSum: Fn(usize) -> f32 + Clone + Send + Sync + 'static {}

impl<F: Fn(usize) -> f32 + Clone + Send + Sync + 'static> BlockSum for F {}

/// Reductions.
pub trait Sums: Pool {
    /// Adds up `block_sum(0)` to `block_sum(blocks - 1)`.
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32;
}

/// The body of a loop: it gets an item and its index.
pub trait Body<T>: Fn(usize, &mut T) + Copy + Send + Sync {}

impl<T, F: Fn(usize, &mut T) + Copy + Send + Sync> Body<T> for F {}

/// Loops over borrowed slices.
pub trait Loops: Pool {
    /// Runs `body` on each item, in the library's way for items of equal cost.
    fn for_each_static<T: Send>(&mut self, items: &mut [T], body: impl Body<T>);

    /// Runs `body` on each item, in the library's way for items of unknown cost.
    fn for_each_dynamic<T: Send>(&mut self, items: &mut [T], body: impl Body<T>);
}

/// Forks in which every thread takes part.
pub trait Broadcasts: Pool {
    /// Runs `body` once on each thread, with that thread's index.
    fn broadcast(&mut self, body: impl Fn(usize) + Sync);
}

/// Recursive forks.
pub trait Joins: Pool {
    /// What the library passes down a recursion, if anything.
    type Context<'a>;

    /// Runs the root of a recursion.
    fn recurse(&mut self, root: impl FnOnce(&mut Self::Context<'_>) -> u64 + Send) -> u64;

    /// Runs both halves, perhaps in parallel.
    fn join(
        context: &mut Self::Context<'_>,
        left: impl FnOnce(&mut Self::Context<'_>) -> u64 + Send,
        right: impl FnOnce(&mut Self::Context<'_>) -> u64 + Send,
    ) -> (u64, u64);
}

/// Tasks that borrow.
pub trait Scopes: Pool {
    /// Opens a scope and spawns a task in it for each item.
    fn spawn_each<T: Send>(&mut self, items: &mut [T], body: impl Body<T>);
}

/// Tasks that nobody holds a handle to.
pub trait Spawns: Pool {
    /// Queues `task` and returns.
    fn spawn(&mut self, task: impl FnOnce() + Send + 'static);
}

/// Tasks that return a value.
pub trait Tasks: Pool {
    /// Submits `task(0)` to `task(count - 1)` one by one, then waits and adds up the results.
    fn submit_and_wait(&mut self, count: u64, task: fn(u64) -> u64) -> u64;
}
