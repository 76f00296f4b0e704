use std::any::Any;
use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;
use std::{fmt, io, thread};

use fork_union_core::scheduler::abort;
use fork_union_core::{Builder, Error, MAX_THREADS};

use super::error::{Cause, ThreadPoolBuildError};
use super::global;
use super::pool::ThreadPool;
use super::thread::{CustomSpawn, DefaultSpawn, ThreadBuilder, ThreadSpawn};

/// Options for a [`ThreadPool`], or for the global pool.
///
/// ```
/// let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(3).build()?;
/// assert_eq!(pool.install(fork_union_iter::current_num_threads), 3);
/// # Ok::<(), fork_union_iter::ThreadPoolBuildError>(())
/// ```
pub struct ThreadPoolBuilder<S = DefaultSpawn> {
    options: Options,
    spawn: S,
}

struct Options {
    core: Builder,
    threads: usize,
    /// Takes the place of the usual default thread count, once CPUs have been chosen.
    chosen_cpus: Option<usize>,
    name: Option<Box<dyn FnMut(usize) -> String>>,
    caller_takes_part: Option<bool>,
    /// Whether the pool's threads differ from a caller in a way that work may depend on.
    threads_are_special: bool,
}

impl Default for ThreadPoolBuilder {
    fn default() -> Self {
        let options = Options {
            core: global::base_builder(),
            threads: 0,
            chosen_cpus: None,
            name: None,
            caller_takes_part: None,
            threads_are_special: false,
        };
        Self { options, spawn: DefaultSpawn }
    }
}

impl ThreadPoolBuilder {
    /// Starts with every option at its default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs `with_pool` on a pool whose threads may borrow from the stack, and joins them afterwards.
    /// Each thread calls `wrapper`, which must [`run`](ThreadBuilder::run) its argument.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    ///
    /// let exited = AtomicUsize::new(0);
    /// let wrapper = |thread: fork_union_iter::ThreadBuilder| {
    ///     thread.run();
    ///     exited.fetch_add(1, Relaxed);
    /// };
    /// let builder = fork_union_iter::ThreadPoolBuilder::new().num_threads(2);
    /// assert_eq!(builder.build_scoped(wrapper, |pool| pool.join(|| 1, || 2))?, (1, 2));
    /// assert_eq!(exited.into_inner(), 2);
    /// # Ok::<(), fork_union_iter::ThreadPoolBuildError>(())
    /// ```
    pub fn build_scoped<W, F, R>(self, wrapper: W, with_pool: F) -> Result<R, ThreadPoolBuildError>
    where
        W: Fn(ThreadBuilder) + Sync,
        F: FnOnce(&ThreadPool) -> R,
    {
        let wrapper = &wrapper;
        thread::scope(|scope| {
            let start = |worker: ThreadBuilder| {
                worker.0.thread_builder().spawn_scoped(scope, move || wrapper(worker)).map(drop)
            };
            self.spawn_handler(start).build().map(|pool| with_pool(&pool))
        })
    }
}

impl<S: ThreadSpawn> ThreadPoolBuilder<S> {
    /// Starts the pool. Its work runs on its own threads, unless the
    /// [caller takes part](Self::caller_takes_part).
    pub fn build(mut self) -> Result<ThreadPool, ThreadPoolBuildError> {
        self.start(false).map(ThreadPool).map_err(|error| ThreadPoolBuildError(Cause::Core(error)))
    }

    /// Starts the global pool. This works once, and only before that pool's first use.
    ///
    /// Callers take part in it, unless it has a stack size, thread names, or a start, exit or spawn
    /// handler, or the environment has `FORK_UNION_CALLER=0`. It returns once the threads are running.
    ///
    /// ```standalone_crate
    /// use fork_union_iter::ThreadPoolBuilder;
    ///
    /// ThreadPoolBuilder::new().num_threads(5).build_global().unwrap();
    /// assert_eq!(fork_union_iter::current_num_threads(), 5);
    /// assert!(ThreadPoolBuilder::new().build_global().is_err());
    /// ```
    pub fn build_global(mut self) -> Result<(), ThreadPoolBuildError> {
        match global::initialize(&mut || self.start(true)) {
            Ok(true) => {
                // Only now, since a spawn handler's thread may use the pool before it runs.
                // SAFETY: one call in the process starts the global pool, and nothing else waits so.
                unsafe { global::global_scheduler().wait_until_started() };
                Ok(())
            }
            Ok(false) => Err(ThreadPoolBuildError(Cause::GlobalPoolExists)),
            Err(error) => Err(ThreadPoolBuildError(Cause::Core(error))),
        }
    }

    fn start(&mut self, is_global: bool) -> Result<fork_union_core::ThreadPool, Error> {
        let mut pool = self.spawn.build(self.options.resolve(is_global, S::IS_CUSTOM))?;
        pool.detach_threads();
        Ok(pool)
    }
}

impl Options {
    fn resolve(&mut self, is_global: bool, has_custom_spawn: bool) -> Builder {
        let threads = match self.threads {
            0 => self.chosen_cpus.map_or_else(global::default_threads, |n| n.clamp(1, MAX_THREADS)),
            threads => threads.min(MAX_THREADS),
        };
        let are_special = self.threads_are_special || has_custom_spawn;
        let callers = global::callers(self.caller_takes_part, is_global, are_special);
        let builder = self.core.clone().threads(threads).callers(callers);
        let Some(name) = &mut self.name else { return builder };
        let names: Vec<_> = (0..threads).map(name).collect();
        builder.name_with(move |index| names[index].clone())
    }
}

impl<S> ThreadPoolBuilder<S> {
    fn with(mut self, change: impl FnOnce(Builder) -> Builder) -> Self {
        self.options.core = change(self.options.core);
        self
    }

    fn with_special_threads(mut self) -> Self {
        self.options.threads_are_special = true;
        self
    }

    /// Starts each thread with `spawn`, which must see to it that the [`ThreadBuilder`] is run. Its
    /// error ends the build.
    pub fn spawn_handler<F>(self, spawn: F) -> ThreadPoolBuilder<CustomSpawn<F>>
    where
        F: FnMut(ThreadBuilder) -> io::Result<()>,
    {
        ThreadPoolBuilder { options: self.options, spawn: CustomSpawn(spawn) }
    }

    /// Names each thread after its index.
    ///
    /// ```
    /// let builder = fork_union_iter::ThreadPoolBuilder::new().num_threads(1);
    /// let pool = builder.thread_name(|index| format!("physics-{index}")).build().unwrap();
    /// assert_eq!(pool.install(std::thread::current).name(), Some("physics-0"));
    /// ```
    pub fn thread_name<F>(mut self, closure: F) -> Self
    where
        F: FnMut(usize) -> String + 'static,
    {
        self.options.name = Some(Box::new(closure));
        self.with_special_threads()
    }

    /// How many threads run at once, up to [`max_num_threads`](crate::max_num_threads).
    ///
    /// With 0, the default, it is `RAYON_NUM_THREADS` if that is a positive number, and otherwise the
    /// number of CPUs that the process may use.
    pub fn num_threads(mut self, num_threads: usize) -> Self {
        self.options.threads = num_threads;
        self
    }

    /// Makes the building thread the pool's thread 0 for the rest of its life. It runs the pool's
    /// work only while it waits or yields. The build fails if it already belongs to a pool.
    ///
    /// ```standalone_crate
    /// let pool = fork_union_iter::ThreadPoolBuilder::new().use_current_thread().build().unwrap();
    /// assert_eq!(pool.current_thread_index(), Some(0));
    /// ```
    pub fn use_current_thread(self) -> Self {
        self.with(Builder::use_current_thread)
    }

    /// Receives each panic that has no caller to reach, such as that of a [`spawn`](crate::spawn)ed
    /// task. Without a handler, or if the handler panics, the process aborts.
    ///
    /// ```
    /// let (sender, receiver) = std::sync::mpsc::channel();
    /// let builder = fork_union_iter::ThreadPoolBuilder::new();
    /// let pool = builder.panic_handler(move |panic| sender.send(panic).unwrap()).build().unwrap();
    /// pool.spawn(|| panic!("lost"));
    /// assert_eq!(receiver.recv().unwrap().downcast_ref(), Some(&"lost"));
    /// ```
    pub fn panic_handler<H>(self, panic_handler: H) -> Self
    where
        H: Fn(Box<dyn Any + Send>) + Send + Sync + 'static,
    {
        let hook = move |payload| {
            let handled = panic::catch_unwind(AssertUnwindSafe(|| panic_handler(payload)));
            handled.unwrap_or_else(|_| abort("the pool's panic handler panicked"));
        };
        self.with(|core| core.on_panic(hook))
    }

    /// The stack size of each thread, in bytes.
    pub fn stack_size(self, stack_size: usize) -> Self {
        self.with(|core| core.stack_size(stack_size)).with_special_threads()
    }

    /// Has each thread run the tasks it spawned oldest first.
    #[deprecated(note = "choose the order for each task, with `scope_fifo` or `spawn_fifo`")]
    pub fn breadth_first(self) -> Self {
        self.with(Builder::breadth_first)
    }

    /// Runs on each thread, with its index, before the thread does any work. A panic goes to the
    /// [panic handler](Self::panic_handler).
    ///
    /// ```
    /// thread_local!(static SEED: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
    ///
    /// let builder = fork_union_iter::ThreadPoolBuilder::new().num_threads(2);
    /// let pool = builder.start_handler(|index| SEED.set(100 + index)).build().unwrap();
    /// assert_eq!(pool.broadcast(|_| SEED.get()), [100, 101]);
    /// ```
    pub fn start_handler<H>(self, start_handler: H) -> Self
    where
        H: Fn(usize) + Send + Sync + 'static,
    {
        self.with(|core| core.on_start(start_handler)).with_special_threads()
    }

    /// Runs on each thread, with its index, just before it exits. A panic goes to the
    /// [panic handler](Self::panic_handler).
    ///
    /// ```
    /// let (sender, receiver) = std::sync::mpsc::channel();
    /// let builder = fork_union_iter::ThreadPoolBuilder::new().num_threads(1);
    /// drop(builder.exit_handler(move |index| sender.send(index).unwrap()).build());
    /// assert_eq!(receiver.recv(), Ok(0));
    /// ```
    pub fn exit_handler<H>(self, exit_handler: H) -> Self
    where
        H: Fn(usize) + Send + Sync + 'static,
    {
        self.with(|core| core.on_exit(exit_handler)).with_special_threads()
    }

    /// Whether a thread that calls into the pool runs work itself, with its own stack and
    /// thread-locals. That saves a hand-over on each call. Not in Rayon.
    ///
    /// This overrides `FORK_UNION_CALLER`, and the defaults of [`build`](Self::build) and
    /// [`build_global`](Self::build_global).
    ///
    /// ```
    /// let pool = fork_union_iter::ThreadPoolBuilder::new().caller_takes_part(true).build().unwrap();
    /// assert_eq!(pool.install(std::thread::current).id(), std::thread::current().id());
    /// ```
    pub fn caller_takes_part(mut self, takes_part: bool) -> Self {
        self.options.caller_takes_part = Some(takes_part);
        self
    }

    /// Cuts every sum, fold and reduction over an indexed source into the same `pieces` pieces at any
    /// thread count, so that float results have the same bits on any machine. Choose several times
    /// the most threads that you expect. Not in Rayon.
    ///
    /// # Panics
    /// If `pieces` is 0.
    ///
    /// ```
    /// use fork_union_iter::{ThreadPoolBuilder, prelude::*};
    ///
    /// let harmonic = |threads| {
    ///     let pool = ThreadPoolBuilder::new().num_threads(threads).reproducible(64).build().unwrap();
    ///     pool.install(|| (1..10_000).into_par_iter().map(|n| 1.0 / n as f32).sum::<f32>())
    /// };
    /// assert_eq!(harmonic(1).to_bits(), harmonic(7).to_bits());
    /// ```
    #[track_caller]
    pub fn reproducible(self, pieces: usize) -> Self {
        let pieces = NonZero::new(pieces).expect("`reproducible` needs at least one piece");
        self.with(|core| core.fixed_pieces(pieces))
    }

    /// Pins each of the pool's threads to one CPU, as [`Builder::pin`] describes. Not in Rayon.
    pub fn pin_threads(self, pin: bool) -> Self {
        self.with(|core| core.pin(pin))
    }

    /// Pins the pool's threads to these CPUs, as [`Builder::cpus`] describes. The default thread
    /// count becomes the list's length, whatever `RAYON_NUM_THREADS` says. Not in Rayon.
    pub fn cpus(mut self, cpus: impl IntoIterator<Item = usize>) -> Self {
        let cpus = Vec::from_iter(cpus);
        self.options.chosen_cpus = Some(cpus.len());
        self.with(|core| core.cpus(cpus))
    }

    /// Pins the pool's threads by `topology`, as [`Builder::topology`] describes. The default thread
    /// count is at most its number of CPUs. Not in Rayon.
    #[cfg(feature = "hwlocality")]
    pub fn topology(mut self, topology: &crate::Topology) -> Self {
        self.options.chosen_cpus = Some(topology.cpu_count().min(global::default_threads()));
        self.with(|core| core.topology(topology))
    }

    /// Has the pool's [`stats`](ThreadPool::stats) include times, as [`Builder::time_threads`] describes.
    /// Not in Rayon.
    pub fn time_threads(self, times: bool) -> Self {
        self.with(|core| core.time_threads(times))
    }

    /// How long an idle thread stays awake, as [`Builder::spin_time`] describes. Not in Rayon.
    pub fn spin_time(self, time: Duration) -> Self {
        self.with(|core| core.spin_time(time))
    }
}

impl<S> fmt::Debug for ThreadPoolBuilder<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Options { threads, caller_takes_part, .. } = &self.options;
        let mut fields = f.debug_struct("ThreadPoolBuilder");
        fields
            .field("num_threads", threads)
            .field("caller_takes_part", caller_takes_part)
            .finish_non_exhaustive()
    }
}
