//! Questions about the pool that the calling code runs in, and giving way to its other work.

use fork_union_core::Stats;
use fork_union_core::scheduler::{Scheduler, Search};

use super::global::with_scheduler;
use super::source_lock::is_under_source_lock;

/// The most threads that a pool can have. A larger request is cut down to it.
///
/// ```
/// assert!(fork_union_iter::max_num_threads() >= fork_union_iter::current_num_threads());
/// ```
pub fn max_num_threads() -> usize {
    fork_union_core::MAX_THREADS
}

/// How many threads the current pool has. Outside any pool that is the global one, which this starts.
///
/// ```
/// let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
/// assert_eq!(pool.install(fork_union_iter::current_num_threads), 3);
/// ```
#[inline]
pub fn current_num_threads() -> usize {
    with_scheduler(Scheduler::threads)
}

/// What the current pool has done so far. Outside any pool that is the global one. Not in Rayon.
///
/// ```standalone_crate
/// fork_union_iter::join(|| (), || ());
/// let stats = fork_union_iter::stats();
/// assert_eq!(stats.calls_by_caller + stats.calls_handed_over.total(), 1);
/// ```
pub fn stats() -> Stats {
    with_scheduler(Scheduler::stats)
}

/// This thread's index in the pool whose work it is running, or `None` outside any.
///
/// No two threads have the same index in one pool at the same time, so it can pick scratch space.
/// As on Rayon, other work may run under it during a nested parallel call. A caller that takes part
/// has an index only for the length of its call.
///
/// ```
/// use fork_union_iter::{current_num_threads, current_thread_index, prelude::*};
///
/// assert_eq!(current_thread_index(), None);
/// assert!((0..100).into_par_iter().all(|_| current_thread_index().unwrap() < current_num_threads()));
/// ```
#[inline]
pub fn current_thread_index() -> Option<usize> {
    Scheduler::with_current(|scheduler| scheduler?.thread_index())
}

/// Whether work that this thread spawned or forked has yet to start, or `None` outside any pool.
///
/// ```
/// use fork_union_iter::{ThreadPoolBuilder, current_thread_has_pending_tasks};
///
/// let pool = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
/// let pending = pool.join(current_thread_has_pending_tasks, current_thread_has_pending_tasks);
/// assert_eq!(pending, (Some(true), Some(false)));
/// ```
#[inline]
pub fn current_thread_has_pending_tasks() -> Option<bool> {
    Scheduler::with_current(|scheduler| scheduler?.has_own_work())
}

/// Whether this thread has offered work that nobody has taken, so that splitting further feeds no one.
#[inline]
pub(crate) fn has_spare_work() -> bool {
    Scheduler::with_current(|scheduler| scheduler.is_some_and(Scheduler::has_spare_work))
}

/// Whether the current pool's work may run on this thread.
pub(crate) fn may_run_here() -> bool {
    with_scheduler(Scheduler::may_run_here)
}

/// What [`yield_now`] or [`yield_local`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yield {
    /// It ran one piece of work.
    Executed,
    /// There was none.
    Idle,
}

pub(super) fn yield_in(scheduler: &Scheduler, search: Search) -> Option<Yield> {
    let run_one =
        if is_under_source_lock() { Scheduler::run_one_under_lock } else { Scheduler::run_one };
    run_one(scheduler, search).map(|ran| if ran { Yield::Executed } else { Yield::Idle })
}

/// Runs one piece of the current pool's pending work, from any thread. `None` outside any pool.
///
/// Unlike a wait inside the pool, it may start unrelated work, so hold no lock that such work takes.
///
/// ```
/// use fork_union_iter::{ThreadPoolBuilder, Yield, yield_now};
///
/// let pool = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
/// assert_eq!(pool.join(yield_now, || ()).0, Some(Yield::Executed));
/// assert_eq!(yield_now(), None);
/// ```
pub fn yield_now() -> Option<Yield> {
    Scheduler::with_current(|scheduler| yield_in(scheduler?, Search::Everywhere))
}

/// Like [`yield_now`], but takes nothing from other threads.
///
/// ```
/// use fork_union_iter::{ThreadPoolBuilder, Yield, spawn, yield_local};
///
/// ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
///     spawn(|| ());
///     assert_eq!([yield_local(), yield_local()], [Some(Yield::Executed), Some(Yield::Idle)]);
/// });
/// ```
pub fn yield_local() -> Option<Yield> {
    Scheduler::with_current(|scheduler| yield_in(scheduler?, Search::Own))
}
