//! Who starts a pool's threads.

use std::{fmt, io};

use fork_union_core::{Builder, Error, ThreadPool, Worker};

/// One pool thread that a [spawn handler](crate::ThreadPoolBuilder::spawn_handler) is to start.
///
/// ```
/// let pool = fork_union_iter::ThreadPoolBuilder::new()
///     .thread_name(|index| format!("solver-{index}"))
///     .spawn_handler(|thread| {
///         assert_eq!(thread.name(), Some(&*format!("solver-{}", thread.index())));
///         assert_eq!(thread.stack_size(), None);
///         std::thread::Builder::new().spawn(|| thread.run()).map(drop)
///     })
///     .build()?;
/// assert_eq!(pool.install(|| 6 * 7), 42);
/// # Ok::<(), fork_union_iter::ThreadPoolBuildError>(())
/// ```
#[derive(Debug)]
pub struct ThreadBuilder(pub(super) Worker);

impl ThreadBuilder {
    /// Its index in the pool.
    pub fn index(&self) -> usize {
        self.0.index()
    }

    /// The name that [`thread_name`](crate::ThreadPoolBuilder::thread_name) gave it.
    pub fn name(&self) -> Option<&str> {
        self.0.name()
    }

    /// The [`stack_size`](crate::ThreadPoolBuilder::stack_size) asked for, in bytes.
    pub fn stack_size(&self) -> Option<usize> {
        self.0.stack_size()
    }

    /// Serves the pool on the calling thread, until the pool is dropped and its tasks are done.
    pub fn run(self) {
        self.0.run();
    }
}

/// A way to start threads. Public only because it appears in bounds: no path leads here.
pub trait ThreadSpawn {
    /// Whether the program supplies the threads, and may keep state on them.
    const IS_CUSTOM: bool;

    /// Starts the pool.
    fn build(&mut self, builder: Builder) -> Result<ThreadPool, Error>;
}

/// Starts threads with `std::thread`.
#[derive(Debug, Default)]
pub struct DefaultSpawn;

impl ThreadSpawn for DefaultSpawn {
    const IS_CUSTOM: bool = false;

    fn build(&mut self, builder: Builder) -> Result<ThreadPool, Error> {
        builder.build_with_threads()
    }
}

/// Starts threads with a closure.
pub struct CustomSpawn<F>(pub(super) F);

impl<F: FnMut(ThreadBuilder) -> io::Result<()>> ThreadSpawn for CustomSpawn<F> {
    const IS_CUSTOM: bool = true;

    fn build(&mut self, builder: Builder) -> Result<ThreadPool, Error> {
        builder.build_with(|worker| self.0(ThreadBuilder(worker)))
    }
}

impl<F> fmt::Debug for CustomSpawn<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CustomSpawn").finish_non_exhaustive()
    }
}
