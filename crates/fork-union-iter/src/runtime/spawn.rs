use fork_union_core::Task;
use fork_union_core::scheduler::Order;

use super::global::with_scheduler;

/// Queues `func` on the current pool and returns at once. A thread runs the tasks that it spawned
/// latest first, while other threads take the oldest.
///
/// A panic goes to the pool's [panic handler](crate::ThreadPoolBuilder::panic_handler).
///
/// ```
/// let (sender, receiver) = std::sync::mpsc::channel();
/// fork_union_iter::spawn(move || sender.send(6 * 7).unwrap());
/// assert_eq!(receiver.recv(), Ok(42));
/// ```
pub fn spawn<F>(func: F)
where
    F: FnOnce() + Send + 'static,
{
    with_scheduler(|scheduler| scheduler.spawn(Order::Lifo, func));
}

/// Like [`spawn`], but the spawning thread also runs these tasks oldest first.
///
/// ```
/// let (sender, receiver) = std::sync::mpsc::channel();
/// fork_union_iter::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(move || {
///     for (turn, sender) in std::iter::repeat_n(sender, 3).enumerate() {
///         fork_union_iter::spawn_fifo(move || sender.send(turn).unwrap());
///     }
/// });
/// assert_eq!(Vec::from_iter(receiver), [0, 1, 2]);
/// ```
pub fn spawn_fifo<F>(func: F)
where
    F: FnOnce() + Send + 'static,
{
    with_scheduler(|scheduler| scheduler.spawn(Order::Fifo, func));
}

/// Queues `task` on the current pool, and returns a handle to wait on, `.await` or cancel. The
/// task's panic comes out of the handle. Not in Rayon.
///
/// ```
/// use fork_union_iter::prelude::*;
///
/// async fn total(values: Vec<u64>) -> u64 {
///     fork_union_iter::submit(move || values.par_iter().sum()).await
/// }
/// assert_eq!(fork_union_iter::submit(|| 6 * 7).wait(), 42);
/// ```
pub fn submit<T: Send + 'static>(task: impl FnOnce() -> T + Send + 'static) -> Task<T> {
    with_scheduler(|scheduler| scheduler.submit(task))
}
