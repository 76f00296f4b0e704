use fork_union_core::scheduler::{Order, Scheduler, Search};
use fork_union_core::{Stats, Task};

use super::broadcast::{BroadcastContext, broadcast_in, spawn_broadcast_in};
use super::current::{Yield, yield_in};
use super::scope::{Scope, ScopeFifo};

/// A pool apart from the global one, made by [`ThreadPoolBuilder`](crate::ThreadPoolBuilder).
///
/// Its methods do what the free functions of the same names do, on this pool. Dropping it returns at
/// once: its threads finish the spawned tasks and then exit.
#[derive(Debug)]
pub struct ThreadPool(pub(super) fork_union_core::ThreadPool);

impl ThreadPool {
    #[inline]
    fn scheduler(&self) -> &Scheduler {
        self.0.scheduler()
    }

    /// Runs `op` on one of this pool's threads, so that the parallel calls inside it use this pool.
    /// Its panic comes out here.
    ///
    /// Each call pays for one hand-over, so put it around a whole computation, not each short loop.
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// assert_eq!(pool.install(fork_union_iter::current_num_threads), 2);
    /// ```
    pub fn install<OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce() -> R + Send,
        R: Send,
    {
        self.scheduler().install(op)
    }

    /// Runs `op` once on each thread. See [`broadcast`](crate::broadcast).
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// assert_eq!(pool.broadcast(|context| context.index() * 10), [0, 10]);
    /// ```
    pub fn broadcast<OP, R>(&self, op: OP) -> Vec<R>
    where
        OP: Fn(BroadcastContext<'_>) -> R + Sync,
        R: Send,
    {
        broadcast_in(self.scheduler(), op)
    }

    /// How many threads this pool has.
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// assert_eq!(pool.current_num_threads(), 2);
    /// ```
    pub fn current_num_threads(&self) -> usize {
        self.scheduler().threads()
    }

    /// The calling thread's index, if it is running this pool's work.
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    /// assert_eq!(pool.current_thread_index(), None);
    /// assert_eq!(pool.install(|| pool.current_thread_index()), Some(0));
    /// ```
    pub fn current_thread_index(&self) -> Option<usize> {
        self.scheduler().thread_index()
    }

    /// Whether work that the calling thread spawned or forked has yet to start, if it is running this
    /// pool's work.
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// assert_eq!(pool.install(|| pool.current_thread_has_pending_tasks()), Some(false));
    /// ```
    pub fn current_thread_has_pending_tasks(&self) -> Option<bool> {
        self.scheduler().has_own_work()
    }

    /// Runs two closures. See [`join`](crate::join).
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// assert_eq!(pool.join(|| 'a', || 'b'), ('a', 'b'));
    /// ```
    pub fn join<A, B, RA, RB>(&self, oper_a: A, oper_b: B) -> (RA, RB)
    where
        A: FnOnce() -> RA + Send,
        B: FnOnce() -> RB + Send,
        RA: Send,
        RB: Send,
    {
        self.scheduler().join(oper_a, oper_b)
    }

    /// Runs borrowing tasks. See [`scope`](crate::scope).
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// let mut index = None;
    /// pool.scope(|scope| scope.spawn(|_| index = pool.current_thread_index()));
    /// assert!(index.is_some());
    /// ```
    pub fn scope<'scope, OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce(&Scope<'scope>) -> R + Send,
        R: Send,
    {
        Scope::installed(self.scheduler(), op)
    }

    /// Runs borrowing tasks, oldest first. See [`scope_fifo`](crate::scope_fifo).
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// let mut index = None;
    /// pool.scope_fifo(|scope| scope.spawn_fifo(|_| index = pool.current_thread_index()));
    /// assert!(index.is_some());
    /// ```
    pub fn scope_fifo<'scope, OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce(&ScopeFifo<'scope>) -> R + Send,
        R: Send,
    {
        ScopeFifo::installed(self.scheduler(), op)
    }

    /// Runs borrowing tasks, with `op` on this thread. See [`in_place_scope`](crate::in_place_scope).
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// let mut index = None;
    /// pool.in_place_scope(|scope| scope.spawn(|_| index = pool.current_thread_index()));
    /// assert!(index.is_some());
    /// ```
    pub fn in_place_scope<'scope, OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce(&Scope<'scope>) -> R,
    {
        Scope::in_place(self.scheduler(), op)
    }

    /// Likewise, oldest first. See [`in_place_scope_fifo`](crate::in_place_scope_fifo).
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// let mut index = None;
    /// pool.in_place_scope_fifo(|scope| scope.spawn_fifo(|_| index = pool.current_thread_index()));
    /// assert!(index.is_some());
    /// ```
    pub fn in_place_scope_fifo<'scope, OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce(&ScopeFifo<'scope>) -> R,
    {
        ScopeFifo::in_place(self.scheduler(), op)
    }

    /// Queues a task. See [`spawn`](crate::spawn).
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// let (sender, receiver) = std::sync::mpsc::channel();
    /// pool.spawn(move || sender.send(fork_union_iter::current_num_threads()).unwrap());
    /// assert_eq!(receiver.recv(), Ok(2));
    /// ```
    pub fn spawn<OP>(&self, op: OP)
    where
        OP: FnOnce() + Send + 'static,
    {
        self.scheduler().spawn(Order::Lifo, op);
    }

    /// Queues a task behind this thread's earlier ones. See [`spawn_fifo`](crate::spawn_fifo).
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// let (sender, receiver) = std::sync::mpsc::channel();
    /// pool.spawn_fifo(move || sender.send(fork_union_iter::current_num_threads()).unwrap());
    /// assert_eq!(receiver.recv(), Ok(2));
    /// ```
    pub fn spawn_fifo<OP>(&self, op: OP)
    where
        OP: FnOnce() + Send + 'static,
    {
        self.scheduler().spawn(Order::Fifo, op);
    }

    /// Queues a task, and returns its handle. See [`submit`](crate::submit). Not in Rayon.
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// assert_eq!(pool.submit(fork_union_iter::current_num_threads).wait(), 2);
    /// ```
    pub fn submit<T: Send + 'static>(&self, task: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        self.0.submit(task)
    }

    /// What this pool has done so far. Not in Rayon.
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// pool.install(|| ());
    /// assert_eq!(pool.stats().calls_handed_over.callers_stay_out, 1);
    /// ```
    pub fn stats(&self) -> Stats {
        self.0.stats()
    }

    /// Queues a task for each thread. See [`spawn_broadcast`](crate::spawn_broadcast).
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// let (sender, receiver) = std::sync::mpsc::channel();
    /// pool.spawn_broadcast(move |context| sender.send(context.num_threads()).unwrap());
    /// assert_eq!(Vec::from_iter(receiver), [2, 2]);
    /// ```
    pub fn spawn_broadcast<OP>(&self, op: OP)
    where
        OP: Fn(BroadcastContext<'_>) + Send + Sync + 'static,
    {
        spawn_broadcast_in(self.scheduler(), op);
    }

    /// Like [`yield_now`](crate::yield_now), but `None` unless the calling thread is running this pool's work.
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// assert_eq!(pool.yield_now(), None);
    /// assert_eq!(pool.install(|| pool.yield_now()), Some(fork_union_iter::Yield::Idle));
    /// ```
    pub fn yield_now(&self) -> Option<Yield> {
        yield_in(self.scheduler(), Search::Everywhere)
    }

    /// Like [`yield_local`](crate::yield_local), but `None` unless the calling thread is running this pool's work.
    ///
    /// ```
    /// # let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// assert_eq!(pool.yield_local(), None);
    /// assert_eq!(pool.install(|| pool.yield_local()), Some(fork_union_iter::Yield::Idle));
    /// ```
    pub fn yield_local(&self) -> Option<Yield> {
        yield_in(self.scheduler(), Search::Own)
    }
}
