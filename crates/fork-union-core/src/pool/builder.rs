use std::any::Any;
use std::num::NonZero;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fmt, io};

use super::placement::{self, Cpus, Placement};
use super::{Error, ThreadPool, Worker, environment};
use crate::scheduler::{self, Callers, Scheduler, Settings, Shared, Threads};
use crate::sys::memory::Heap;
use crate::sys::sync::thread::JoinHandle;

/// The most threads that a pool can have.
pub const MAX_THREADS: usize = 4096;

/// Long enough to bridge the serial part of a step, and short enough that a loop every 10 ms costs
/// about 1% of a core.
const DEFAULT_SPIN: Duration = Duration::from_micros(80);

type Place = dyn Fn(usize, Settings) -> Option<Shared> + Send + Sync;

/// Options for a [`ThreadPool`].
///
/// ```
/// use std::time::Duration;
///
/// let builder = fork_union_core::ThreadPool::builder().threads(3).name("solver");
/// let pool = builder.spin_time(Duration::from_millis(1)).build()?;
/// assert_eq!(pool.threads(), 3);
/// # Ok::<(), fork_union_core::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Builder {
    threads: Option<usize>,
    name: Option<Arc<dyn Fn(usize) -> String + Send + Sync>>,
    spin: Option<Duration>,
    placement: Placement,
    place: Arc<Place>,
    settings: Settings,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            threads: None,
            name: None,
            spin: None,
            placement: Placement::default(),
            place: Arc::new(|seats, settings| Scheduler::place(seats, settings, &Heap)),
            settings: Settings::default(),
        }
    }
}

impl Builder {
    /// How many threads run at once, from 1 to [`MAX_THREADS`]. The default is
    /// [`default_threads`](Self::default_threads), or one for each of the [`cpus`](Self::cpus).
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// The CPUs that the calling thread's affinity mask and CPU quota allow, or 1 if that is unknown.
    pub fn default_threads() -> usize {
        placement::available_cpus()
    }

    /// Calls the threads `name-0`, `name-1` and so on.
    pub fn name(self, name: impl Into<String>) -> Self {
        let name = name.into();
        self.name_with(move |index| format!("{name}-{index}"))
    }

    /// Names each thread after its index.
    pub fn name_with(self, name: impl Fn(usize) -> String + Send + Sync + 'static) -> Self {
        Self { name: Some(Arc::new(name)), ..self }
    }

    /// The stack size of the pool's threads, in bytes. The default is 8 MiB, unless `RUST_MIN_STACK`
    /// is set. A caller that takes part keeps its own stack.
    pub fn stack_size(mut self, bytes: usize) -> Self {
        self.settings.stack_size = Some(bytes);
        self
    }

    /// Pins thread *i* to the *i*-th CPU in the affinity mask of the thread that builds the pool,
    /// wrapping around, where the OS allows it. Callers are never pinned. Off by default.
    pub fn pin(mut self, pin: bool) -> Self {
        self.placement.pin = pin;
        self
    }

    /// Pins thread *i* to the *i*-th of `cpus`, wrapping around, where the OS allows it and whatever
    /// [`pin`](Self::pin) says. Callers are never pinned. The default thread count becomes the
    /// list's length.
    ///
    /// The build fails if the list is empty, or has a CPU outside the building thread's affinity mask.
    ///
    /// ```no_run
    /// let on = |cpus| fork_union_core::ThreadPool::builder().cpus(cpus).build();
    /// let (near, far) = (on(0..16)?, on(16..32)?);
    /// assert_eq!((near.threads(), far.threads()), (16, 16));
    /// # Ok::<(), fork_union_core::Error>(())
    /// ```
    pub fn cpus(mut self, cpus: impl IntoIterator<Item = usize>) -> Self {
        self.placement.cpus = Some(Cpus::List(cpus.into_iter().collect()));
        self
    }

    /// Like [`cpus`](Self::cpus), with the list that [`Topology::cpus`](super::Topology::cpus) gives
    /// for the pool's thread count. That count is by default the topology's, within the CPU quota.
    #[cfg(feature = "hwlocality")]
    pub fn topology(mut self, topology: &super::Topology) -> Self {
        self.placement.cpus = Some(Cpus::Topology(topology.clone()));
        self
    }

    /// The longest that a thread without work stays awake for more. Zero sleeps at once. The default
    /// is `FORK_UNION_SPIN`, or else 80 µs for each doubling of the threads: 80 µs for two, 160 µs for
    /// four. A thread spins for less while its spins keep failing.
    pub fn spin_time(self, time: Duration) -> Self {
        Self { spin: Some(time), ..self }
    }

    /// Whether the pool's [`stats`](ThreadPool::stats) include times, which costs each call some tens of
    /// nanoseconds. Off by default, unless `FORK_UNION_STATS=1`.
    pub fn time_threads(mut self, times: bool) -> Self {
        self.settings.times_threads = times;
        self
    }

    /// Whether a caller runs work itself, which it does by default. If not, each call from outside
    /// is handed to the pool's threads.
    pub fn caller_takes_part(self, takes_part: bool) -> Self {
        self.callers(if takes_part { Callers::TakePart } else { Callers::StayOut })
    }

    #[doc(hidden)]
    pub fn callers(mut self, callers: Callers) -> Self {
        self.settings.callers = callers;
        self
    }

    /// Has the pool share the background tasks of `predecessor`, without running any yet.
    pub(super) fn inheriting(mut self, predecessor: &Scheduler) -> Self {
        self.settings.inherited_backlog = Some(Arc::clone(predecessor.backlog()));
        self
    }

    /// Gives seat 0 to the building thread for the rest of its life, in place of a new thread. That
    /// thread runs the pool's work only while it waits or yields, and the pool's state is never freed.
    pub fn use_current_thread(mut self) -> Self {
        self.settings.threads = Threads::BuilderAndOwn;
        self
    }

    /// Has each thread run its own tasks oldest first, even those spawned for the opposite order.
    pub fn breadth_first(mut self) -> Self {
        self.settings.breadth_first = true;
        self
    }

    /// Cuts every sum, fold and reduction of `fork-union-iter` over an indexed source into `pieces`
    /// pieces, whatever the thread count, so that its result is the same on any machine.
    pub fn fixed_pieces(mut self, pieces: NonZero<usize>) -> Self {
        self.settings.fixed_pieces = Some(pieces.get());
        self
    }

    /// Runs `hook` on each of the pool's threads, with its index, before its seat takes any work.
    pub fn on_start(mut self, hook: impl Fn(usize) + Send + Sync + 'static) -> Self {
        self.settings.on_start = Some(Arc::new(hook));
        self
    }

    /// Runs `hook` on each of the pool's threads, with its index, before it exits.
    pub fn on_exit(mut self, hook: impl Fn(usize) + Send + Sync + 'static) -> Self {
        self.settings.on_exit = Some(Arc::new(hook));
        self
    }

    /// Passes `hook` each panic that nobody waits for: a detached task's, or another hook's.
    /// Without one, the standard panic message is all that remains of it.
    pub fn on_panic(mut self, hook: impl Fn(Box<dyn Any + Send>) + Send + Sync + 'static) -> Self {
        self.settings.on_panic = Some(Arc::new(hook));
        self
    }

    /// Puts the scheduler and its seats in `allocator`. Queued tasks, the OS's thread records and a
    /// few small tables still come from the global one.
    #[cfg(feature = "allocator-api2")]
    pub fn allocator<A>(self, allocator: A) -> Self
    where
        A: allocator_api2::alloc::Allocator + Clone + Send + Sync + 'static,
    {
        let memory = crate::sys::memory::Custom(allocator);
        Self {
            place: Arc::new(move |seats, settings| Scheduler::place(seats, settings, &memory)),
            ..self
        }
    }

    /// Starts the pool. Where the platform has no threads, as on plain WebAssembly, that is a pool
    /// [without threads](Self::build_without_threads).
    pub fn build(self) -> Result<ThreadPool, Error> {
        match self.clone().build_with_threads() {
            Err(error) if error.is_unsupported() => Ok(self.build_without_threads()),
            outcome => outcome,
        }
    }

    /// Like [`build`](Self::build), but a platform without threads is an error.
    pub fn build_with_threads(self) -> Result<ThreadPool, Error> {
        self.start(&mut |worker| worker.spawn().map(Some))
    }

    /// Starts the pool, with `spawn` getting each [`Worker`] running on a thread. The pool cannot
    /// join those threads, so dropping it returns at once.
    pub fn build_with(
        self,
        mut spawn: impl FnMut(Worker) -> io::Result<()>,
    ) -> Result<ThreadPool, Error> {
        self.start(&mut |worker| spawn(worker).map(|()| None))
    }

    /// Makes a pool of one seat and no thread, in which callers do all the work, and run a detached
    /// task as soon as the seat is free. It serves where threads cannot be started.
    pub fn build_without_threads(&self) -> ThreadPool {
        self.build_threadless(Threads::None)
    }

    pub(super) fn build_threadless(&self, threads: Threads) -> ThreadPool {
        // It reads no variable, since a forked child may have inherited the environment's lock.
        let spin = self.spin.unwrap_or(DEFAULT_SPIN);
        let settings = Settings {
            threads,
            spin,
            callers: Callers::TakePart,
            on_start: None,
            ..self.settings.clone()
        };
        let placed = Scheduler::place(1, settings, &Heap);
        self.clone().assemble(placed.unwrap_or_else(|| panic!("{}", Error::OutOfMemory)))
    }

    fn resolved_settings(&self, threads: usize, reports_stats: bool) -> Settings {
        // The first threads to wake must still be spinning when the last ones arrive.
        let default = DEFAULT_SPIN * threads.next_power_of_two().ilog2().max(1);
        let spin = self.spin.or_else(environment::spin_time).unwrap_or(default);
        let times_threads = self.settings.times_threads || reports_stats;
        let may_stay_out = !matches!(self.settings.callers, Callers::TakePart);
        let cores = may_stay_out.then(placement::cpus_in_mask);
        Settings { spin, times_threads, cores, ..self.settings.clone() }
    }

    fn assemble(mut self, shared: Shared) -> ThreadPool {
        self.settings.inherited_backlog = None;
        ThreadPool { shared, threads: Some(Vec::new()), recipe: self, in_child: OnceLock::new() }
    }

    fn checked_threads(&self) -> Result<usize, Error> {
        match self.threads.unwrap_or_else(|| self.placement.default_threads()) {
            0 => Err(Error::ZeroThreads),
            requested if requested > MAX_THREADS => Err(Error::TooManyThreads { requested }),
            threads => Ok(threads),
        }
    }

    fn start(
        self,
        spawn: &mut dyn FnMut(Worker) -> io::Result<Option<JoinHandle<()>>>,
    ) -> Result<ThreadPool, Error> {
        let threads = self.checked_threads()?;
        let adopts = self.settings.threads == Threads::BuilderAndOwn;
        if adopts && Scheduler::is_seated() {
            return Err(Error::AlreadyInPool);
        }
        let cores = self.placement.assign(threads)?;
        let reports_stats = environment::reports_stats();
        let scheduler = (self.place)(threads, self.resolved_settings(threads, reports_stats))
            .ok_or(Error::OutOfMemory)?;
        // An early return drops the pool, which stops and joins the threads started so far.
        let mut pool = self.assemble(scheduler);
        let mut first_name = None;
        for index in pool.shared.settings.threads.to_start(threads) {
            let name = match pool.recipe.name.as_ref().map(|name| name(index)) {
                Some(name) if name.contains('\0') => return Err(Error::NulInName { name }),
                name => name,
            };
            first_name = first_name.or_else(|| name.clone());
            let core = cores.get(index).copied();
            let thread = spawn(Worker { shared: pool.shared.clone(), index, name, core });
            match thread.map_err(|source| Error::ThreadStart { index, source })? {
                Some(handle) => pool.threads.get_or_insert_default().push(handle),
                None => pool.detach_threads(),
            }
        }
        if adopts {
            // SAFETY: seat 0 began taken for this thread, and got no worker.
            unsafe { Box::leak(Box::new(pool.shared.clone())).adopt_current_thread() };
        }
        if reports_stats {
            scheduler::report_at_exit(&pool.shared, first_name);
        }
        Ok(pool)
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Builder");
        fields.field("threads", &self.threads).field("stack_size", &self.settings.stack_size);
        fields
            .field("placement", &self.placement)
            .field("spin_time", &self.spin)
            .finish_non_exhaustive()
    }
}
