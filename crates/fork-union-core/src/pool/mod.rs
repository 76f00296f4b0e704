//! The pool that programs hold: its threads' lifetime, and the operations on it.

mod background;
mod builder;
mod environment;
mod error;
mod handle;
mod loops;
mod placement;
#[cfg(feature = "hwlocality")]
mod topology;
mod worker;

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::OnceLock;
use std::{fmt, mem};

pub use builder::{Builder, MAX_THREADS};
pub use environment::switch;
pub use error::Error;
pub use handle::{Task, Tasks};
pub use loops::{for_n, for_n_dynamic, for_slices};
#[cfg(feature = "hwlocality")]
pub use topology::Topology;
pub use worker::Worker;

use crate::scheduler::{Scheduler, Scope, Shared, Stats, Threads};
use crate::sys::clock::Deadline;
use crate::sys::sync::thread::{self, JoinHandle};

/// Starts a pool in which `threads` run at once, the caller among them.
///
/// # Panics
/// With the [`Error`] that [`ThreadPool::try_spawn`] would return.
///
/// ```
/// assert_eq!(fork_union_core::spawn(4).threads(), 4);
/// ```
#[track_caller]
pub fn spawn(threads: usize) -> ThreadPool {
    match ThreadPool::try_spawn(threads) {
        Ok(pool) => pool,
        Err(error) => panic!("{error}"),
    }
}

/// A set of threads for loops, `join`, scopes and background tasks.
///
/// A pool of N has N *seats*. The calling thread borrows one for the length of a call, while that
/// seat's own thread sleeps, so at most N run at once and each under its own index. Calls may nest,
/// and may come from many threads at once.
///
/// Dropping the pool waits for its background tasks and joins its threads. From inside one of those
/// tasks it cannot wait, and the threads exit by themselves when the tasks are done.
///
/// In the child of a `fork()` the pool has one seat, and callers do all the work.
pub struct ThreadPool {
    shared: Shared,
    /// `None` if dropping the pool is not to wait.
    threads: Option<Vec<JoinHandle<()>>>,
    /// How it was built, for building it again.
    recipe: Builder,
    /// Takes this pool's place in a forked child.
    in_child: OnceLock<Box<ThreadPool>>,
}

// A panic in the pool's work leaves the pool as it was.
impl UnwindSafe for ThreadPool {}
impl RefUnwindSafe for ThreadPool {}

impl ThreadPool {
    /// Starts configuring a pool.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Starts a pool in which `threads` run at once, the caller among them.
    ///
    /// ```
    /// use fork_union_core::{Error, ThreadPool};
    /// assert!(matches!(ThreadPool::try_spawn(0), Err(Error::ZeroThreads)));
    /// ```
    pub fn try_spawn(threads: usize) -> Result<Self, Error> {
        Self::builder().threads(threads).build()
    }

    /// Like [`try_spawn`](Self::try_spawn), with threads called `name-0`, `name-1` and so on.
    pub fn try_named_spawn(name: &str, threads: usize) -> Result<Self, Error> {
        Self::builder().name(name).threads(threads).build()
    }

    /// Like [`try_spawn`](Self::try_spawn), with the pool's state in `allocator`.
    /// See [`Builder::allocator`].
    #[cfg(feature = "allocator-api2")]
    pub fn try_spawn_in<A>(threads: usize, allocator: A) -> Result<Self, Error>
    where
        A: allocator_api2::alloc::Allocator + Clone + Send + Sync + 'static,
    {
        Self::builder().threads(threads).allocator(allocator).build()
    }

    /// Like [`try_named_spawn`](Self::try_named_spawn), with the pool's state in `allocator`.
    #[cfg(feature = "allocator-api2")]
    pub fn try_named_spawn_in<A>(name: &str, threads: usize, allocator: A) -> Result<Self, Error>
    where
        A: allocator_api2::alloc::Allocator + Clone + Send + Sync + 'static,
    {
        Self::builder().name(name).threads(threads).allocator(allocator).build()
    }

    /// The scheduler behind this pool, for the crates that are released with this one.
    #[doc(hidden)]
    #[inline]
    pub fn scheduler(&self) -> &Scheduler {
        let scheduler = &*self.shared;
        if scheduler.process.is_current() { scheduler } else { self.scheduler_in_child() }
    }

    /// The child never touches the inherited state, whose locks may be held for ever.
    #[cold]
    fn scheduler_in_child(&self) -> &Scheduler {
        let build = || Box::new(self.recipe.build_threadless(Threads::LeftInParent));
        self.in_child.get_or_init(build).scheduler()
    }

    /// How many threads run at once. Every thread index is below it.
    #[inline]
    pub fn threads(&self) -> usize {
        self.scheduler().threads()
    }

    /// The calling thread's seat, if it is running this pool's work.
    #[inline]
    pub fn thread_index(&self) -> Option<usize> {
        self.scheduler().thread_index()
    }

    /// What the pool has done so far.
    ///
    /// ```
    /// let pool = fork_union_core::spawn(2);
    /// pool.for_n(100, |_| {});
    /// assert_eq!(pool.stats().calls_by_caller, 1);
    /// ```
    pub fn stats(&self) -> Stats {
        self.scheduler().stats()
    }

    /// Runs `body` in this pool, so that the parallel iterators inside it use this pool's threads.
    ///
    /// ```
    /// let pool = fork_union_core::spawn(2);
    /// assert_eq!((pool.install(|| pool.thread_index()), pool.thread_index()), (Some(0), None));
    /// ```
    #[inline]
    pub fn install<R: Send>(&self, body: impl FnOnce() -> R + Send) -> R {
        self.scheduler().install(body)
    }

    /// Runs `a` and `b`, at the same time if a thread is free. It allocates nothing.
    ///
    /// If one panics the other still runs, and the panic comes out afterwards.
    ///
    /// ```
    /// let pool = fork_union_core::spawn(2);
    /// assert_eq!(pool.join(|| 6, || "seven"), (6, "seven"));
    /// ```
    #[inline]
    pub fn join<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        self.scheduler().join(a, b)
    }

    /// Runs `body`, which may [spawn](Scope::spawn) tasks that borrow from the stack, and waits for
    /// them. All of them run even if something panics. The first panic comes out afterwards.
    pub fn scope<'scope, R: Send>(&self, body: impl FnOnce(&Scope<'scope>) -> R + Send) -> R {
        let scheduler = self.scheduler();
        scheduler.install(|| scheduler.in_place_scope(body))
    }

    /// Waits for the background tasks and joins the threads. Later work runs on its caller, as in a
    /// pool of one, until [`reset`](Self::reset).
    ///
    /// ```
    /// let mut pool = fork_union_core::spawn(4);
    /// pool.stop_and_reset();
    /// pool.for_n(10, |prong| assert_eq!(prong.thread_index, 0));
    /// ```
    pub fn stop_and_reset(&mut self) {
        *self = self.recipe.build_threadless(Threads::None);
    }

    /// Replaces the threads with `threads` new ones. Queued tasks and a pause carry over, and running
    /// tasks finish before this returns. After an error the pool is unchanged.
    ///
    /// ```
    /// let mut pool = fork_union_core::spawn(2);
    /// pool.reset(8)?;
    /// assert_eq!(pool.threads(), 8);
    /// # Ok::<(), fork_union_core::Error>(())
    /// ```
    pub fn reset(&mut self, threads: usize) -> Result<(), Error> {
        let heir = self.recipe.clone().threads(threads).inheriting(self.scheduler()).build()?;
        self.scheduler().pass_backlog_to(&heir.shared);
        *self = heir;
        Ok(())
    }

    /// Makes dropping the pool return at once. Its threads still finish every task before they exit.
    pub fn detach_threads(&mut self) {
        self.threads = None;
    }
}

impl Drop for ThreadPool {
    fn drop(&mut self) {
        let threads = self.threads.take();
        if !self.shared.process.is_current() {
            // These handles name threads of the parent.
            return mem::forget(threads);
        }
        self.shared.close();
        let Some(threads) = threads.filter(|_| !self.shared.is_inside_task()) else { return };
        // A wait keeps the seats that this thread holds, here or in another pool, in service.
        if Scheduler::is_seated() {
            self.shared.wait_for_tasks(Deadline::Never);
        }
        // A start hook may drop the pool on one of these. No other thread asks which it is, since
        // that panics late in a thread's teardown.
        let own = self.shared.is_held_by_caller().then(|| thread::current().id());
        let others = threads.into_iter().filter(|handle| Some(handle.thread().id()) != own);
        others.for_each(|handle| _ = handle.join());
    }
}

impl fmt::Debug for ThreadPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPool").field("threads", &self.threads()).finish_non_exhaustive()
    }
}
