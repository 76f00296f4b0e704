use std::marker::PhantomData;

use fork_union_core::scheduler::{Scheduler, thread_mark};

use super::global::global_scheduler;

/// Runs two closures, at the same time if a thread is free, and returns both results.
///
/// It allocates nothing, and is cheap enough to call at every node of a recursion. If one closure
/// panics the other still runs, and the panic comes out afterwards: `oper_a`'s, if both do.
///
/// ```
/// fn leaves(depth: u32) -> u64 {
///     if depth == 0 {
///         return 1;
///     }
///     let (left, right) = fork_union_iter::join(|| leaves(depth - 1), || leaves(depth - 1));
///     left + right
/// }
/// assert_eq!(leaves(10), 1024);
/// ```
#[inline(always)]
pub fn join<A, B, RA, RB>(oper_a: A, oper_b: B) -> (RA, RB)
where
    A: FnOnce() -> RA + Send,
    B: FnOnce() -> RB + Send,
    RA: Send,
    RB: Send,
{
    Scheduler::fork_on_current::<true, _, _>(global_scheduler, oper_a, oper_b)
}

/// `join` for two pieces of one parallel operation: a thread that waits for something else never runs them.
#[inline(always)]
pub(crate) fn fork<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    Scheduler::fork_on_current::<false, _, _>(global_scheduler, a, b)
}

/// Like [`join`], and tells each closure whether it has moved to another thread.
///
/// ```
/// let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
/// let moved = pool.install(|| fork_union_iter::join_context(|a| a.migrated(), |b| b.migrated()));
/// assert_eq!(moved, (false, false));
/// ```
#[inline]
pub fn join_context<A, B, RA, RB>(oper_a: A, oper_b: B) -> (RA, RB)
where
    A: FnOnce(FnContext) -> RA + Send,
    B: FnOnce(FnContext) -> RB + Send,
    RA: Send,
    RB: Send,
{
    let caller = thread_mark();
    let context =
        move || FnContext { migrated: thread_mark() != caller, on_one_thread: PhantomData };
    join(move || oper_a(context()), move || oper_b(context()))
}

/// Where a closure of [`join_context`] is running.
#[derive(Debug)]
pub struct FnContext {
    migrated: bool,
    on_one_thread: PhantomData<*mut ()>,
}

impl FnContext {
    /// Whether that is another thread than the one that called [`join_context`].
    #[inline]
    pub fn migrated(&self) -> bool {
        self.migrated
    }
}
