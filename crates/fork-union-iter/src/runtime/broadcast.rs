use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

use fork_union_core::scheduler::Scheduler;

use super::global::with_scheduler;

/// Runs `op` once on each of the current pool's own threads, and returns the results by thread index.
///
/// From its first broadcast on, the global pool runs all work on those threads and none on callers,
/// so later loops see whatever `op` left in thread-locals.
///
/// # Panics
/// With one of `op`'s panics, after every thread has finished. Also in the child of a `fork()`.
///
/// ```standalone_crate
/// let indices = fork_union_iter::broadcast(|context| context.index());
/// assert!(indices.into_iter().eq(0..fork_union_iter::current_num_threads()));
/// ```
pub fn broadcast<OP, R>(op: OP) -> Vec<R>
where
    OP: Fn(BroadcastContext<'_>) -> R + Sync,
    R: Send,
{
    with_scheduler(|scheduler| broadcast_in(scheduler, op))
}

/// Like [`broadcast`], but returns at once. A panic goes to the pool's
/// [panic handler](crate::ThreadPoolBuilder::panic_handler).
///
/// ```standalone_crate
/// let (sender, receiver) = std::sync::mpsc::channel();
/// fork_union_iter::spawn_broadcast(move |context| sender.send(context.index()).unwrap());
/// assert_eq!(receiver.iter().count(), fork_union_iter::current_num_threads());
/// ```
pub fn spawn_broadcast<OP>(op: OP)
where
    OP: Fn(BroadcastContext<'_>) + Send + Sync + 'static,
{
    with_scheduler(|scheduler| spawn_broadcast_in(scheduler, op));
}

pub(super) fn broadcast_in<R: Send>(
    scheduler: &Scheduler,
    op: impl Fn(BroadcastContext<'_>) -> R + Sync,
) -> Vec<R> {
    let context = contexts(scheduler);
    let results: Vec<_> = (0..scheduler.threads()).map(|_| Mutex::new(None)).collect();
    scheduler.broadcast(|index| {
        let result = Some(op(context(index)));
        *results[index].lock().unwrap_or_else(PoisonError::into_inner) = result;
    });
    results.into_iter().filter_map(|result| result.into_inner().ok()?).collect()
}

pub(super) fn spawn_broadcast_in(
    scheduler: &Scheduler,
    op: impl Fn(BroadcastContext<'_>) + Send + Sync + 'static,
) {
    let context = contexts(scheduler);
    scheduler.spawn_broadcast(move |index| op(context(index)));
}

/// Returns what makes each thread's context.
pub(super) fn contexts(
    scheduler: &Scheduler,
) -> impl Fn(usize) -> BroadcastContext<'static> + use<> {
    let num_threads = scheduler.threads();
    move |index| BroadcastContext { index, num_threads, on_one_thread: PhantomData }
}

/// Which thread a broadcast closure is running on.
#[derive(Debug)]
pub struct BroadcastContext<'a> {
    index: usize,
    num_threads: usize,
    on_one_thread: PhantomData<&'a *mut ()>,
}

impl BroadcastContext<'_> {
    /// This thread's index, below [`num_threads`](Self::num_threads).
    #[inline]
    pub fn index(&self) -> usize {
        self.index
    }

    /// How many threads run the broadcast.
    #[inline]
    pub fn num_threads(&self) -> usize {
        self.num_threads
    }
}
