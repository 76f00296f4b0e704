use fork_union_core::scheduler::{Order, Scheduler};

use super::broadcast::{BroadcastContext, contexts};
use super::global::with_scheduler;

/// Defines a face of the core's scope whose tasks run in one order.
macro_rules! scope_type {
    ($(#[$type_doc:meta])* $name:ident, $(#[$spawn_doc:meta])* $spawn:ident, $order:expr) => {
        $(#[$type_doc])*
        #[derive(Debug)]
        #[repr(transparent)]
        pub struct $name<'scope>(fork_union_core::Scope<'scope>);

        impl<'scope> $name<'scope> {
            fn wrap<'a>(scope: &'a fork_union_core::Scope<'scope>) -> &'a Self {
                // SAFETY: the wrapper is transparent, and both lifetimes stay as they are.
                unsafe { &*std::ptr::from_ref(scope).cast() }
            }

            pub(super) fn in_place<R>(scheduler: &Scheduler, op: impl FnOnce(&Self) -> R) -> R {
                scheduler.in_place_scope(|scope| op(Self::wrap(scope)))
            }

            pub(super) fn installed<R: Send>(scheduler: &Scheduler, op: impl FnOnce(&Self) -> R + Send) -> R {
                scheduler.install(|| Self::in_place(scheduler, op))
            }

            $(#[$spawn_doc])*
            pub fn $spawn<BODY>(&self, body: BODY)
            where
                BODY: FnOnce(&$name<'scope>) + Send + 'scope,
            {
                self.0.spawn_in_order($order, move |scope| body(Self::wrap(scope)));
            }

            /// Queues `body` once for each of the pool's threads, as [`broadcast`](crate::broadcast)
            /// does. The scope waits for them all.
            pub fn spawn_broadcast<BODY>(&self, body: BODY)
            where
                BODY: Fn(&$name<'scope>, BroadcastContext<'_>) + Send + Sync + 'scope,
            {
                let context = contexts(self.0.scheduler());
                self.0.spawn_broadcast(move |scope, index| body(Self::wrap(scope), context(index)));
            }
        }
    };
}

scope_type! {
    /// Spawns tasks that may borrow anything that lives for `'scope`. See [`scope`].
    Scope,
    /// Queues `body`, which gets the scope so that it can spawn more. This thread runs its latest
    /// task first, and other threads take the oldest.
    spawn,
    Order::Lifo
}

scope_type! {
    /// Like [`Scope`], with tasks that start oldest first. See [`scope_fifo`].
    ScopeFifo,
    /// Queues `body`, which gets the scope so that it can spawn more, behind this thread's earlier tasks.
    spawn_fifo,
    Order::Fifo
}

/// Runs `op` in the current pool, and returns once every task spawned on its [`Scope`] has finished.
/// Those tasks may therefore borrow from the caller's stack.
///
/// Every task runs, even if `op` or another task panics. One of the panics comes out afterwards.
///
/// ```
/// let mut rows = [[0; 4]; 3];
/// fork_union_iter::scope(|scope| {
///     for (number, row) in rows.iter_mut().enumerate() {
///         scope.spawn(move |_| row.fill(number));
///     }
/// });
/// assert_eq!(rows[2], [2; 4]);
/// ```
pub fn scope<'scope, OP, R>(op: OP) -> R
where
    OP: FnOnce(&Scope<'scope>) -> R + Send,
    R: Send,
{
    with_scheduler(|scheduler| Scope::installed(scheduler, op))
}

/// Like [`scope`], but each thread runs the tasks it spawned oldest first.
///
/// ```
/// let order = &std::sync::Mutex::new(String::new());
/// fork_union_iter::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
///     fork_union_iter::scope_fifo(|scope| {
///         "abc".chars().for_each(|c| scope.spawn_fifo(move |_| order.lock().unwrap().push(c)));
///     })
/// });
/// assert_eq!(*order.lock().unwrap(), "abc");
/// ```
pub fn scope_fifo<'scope, OP, R>(op: OP) -> R
where
    OP: FnOnce(&ScopeFifo<'scope>) -> R + Send,
    R: Send,
{
    with_scheduler(|scheduler| ScopeFifo::installed(scheduler, op))
}

/// Like [`scope`], but `op` stays on the calling thread and takes up none of the pool's, so it need
/// not be `Send` and may block on its tasks.
///
/// ```
/// let (sender, receiver) = std::sync::mpsc::channel();
/// let answer = fork_union_iter::in_place_scope(|scope| {
///     scope.spawn(|_| sender.send(42).unwrap());
///     receiver.recv()
/// });
/// assert_eq!(answer, Ok(42));
/// ```
pub fn in_place_scope<'scope, OP, R>(op: OP) -> R
where
    OP: FnOnce(&Scope<'scope>) -> R,
{
    with_scheduler(|scheduler| Scope::in_place(scheduler, op))
}

/// Like [`in_place_scope`], with the task order of [`scope_fifo`].
///
/// ```
/// let mut ran = false;
/// fork_union_iter::in_place_scope_fifo(|scope| scope.spawn_fifo(|_| ran = true));
/// assert!(ran);
/// ```
pub fn in_place_scope_fifo<'scope, OP, R>(op: OP) -> R
where
    OP: FnOnce(&ScopeFifo<'scope>) -> R,
{
    with_scheduler(|scheduler| ScopeFifo::in_place(scheduler, op))
}
