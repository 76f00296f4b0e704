//! Handles to the results of background tasks.

use std::panic::{AssertUnwindSafe, RefUnwindSafe};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use std::{fmt, mem, vec};

use crate::scheduler::{Scheduler, SharedBacklog};
use crate::state::backlog::{Background, Entry};
use crate::state::latch::Event;
use crate::sys::clock::Deadline;
use crate::sys::park::Parker;
use crate::sys::process::Process;
use crate::sys::sync::{Acquire, AtomicBool, Mutex, Release};
use crate::sys::trace::Origin;
use crate::sys::unwind::{self, Payload};

/// A background task without a handle.
pub(super) struct Unawaited<F> {
    is_claimed: AtomicBool,
    body: Mutex<Option<(F, Origin)>>,
}

impl<F> Unawaited<F> {
    pub(super) fn new(body: F) -> Self {
        Self { is_claimed: AtomicBool::new(false), body: Mutex::new(Some((body, Origin::here()))) }
    }

    fn take_body(&self) -> (F, Origin) {
        self.body.lock().take().expect("a task is claimed once")
    }

    fn call<T>(&self) -> T
    where
        F: FnOnce() -> T,
    {
        let (body, origin) = self.take_body();
        origin.resume(body)
    }
}

impl<F: FnOnce() + Send> Background for Unawaited<F> {
    fn is_claimed(&self) -> &AtomicBool {
        &self.is_claimed
    }

    fn run(&self) {
        self.call();
    }
}

/// Where a task leaves its outcome. The lock decides the race between finishing and going to sleep.
struct Promise<T> {
    /// Lets a waiter spin without the lock. Stored with Release after the outcome, loaded with Acquire.
    is_done: AtomicBool,
    state: Mutex<State<T>>,
}

struct State<T> {
    outcome: Option<Result<T, Payload>>,
    waker: Option<Waker>,
    parkers: Vec<&'static Parker>,
    /// Whether the handle is gone, so that the task must drop its own outcome.
    is_abandoned: bool,
}

impl<T> Event for Promise<T> {
    fn has_happened(&self) -> bool {
        self.is_done.load(Acquire)
    }

    fn subscribe(&self, parker: &'static Parker) {
        let parkers = &mut self.state.lock().parkers;
        if !parkers.iter().any(|&known| std::ptr::eq(known, parker)) {
            parkers.push(parker);
        }
    }
}

/// A background task with a handle.
struct Awaited<T, F> {
    task: Unawaited<F>,
    promise: Promise<T>,
}

impl<T: Send, F: FnOnce() -> T + Send> Background for Awaited<T, F> {
    fn is_claimed(&self) -> &AtomicBool {
        &self.task.is_claimed
    }

    fn run(&self) {
        let outcome = unwind::catch(|| self.task.call());
        let mut state = self.promise.state.lock();
        if state.is_abandoned {
            return drop((state, outcome));
        }
        state.outcome = Some(outcome);
        let (waker, parkers) = (state.waker.take(), mem::take(&mut state.parkers));
        self.promise.is_done.store(true, Release);
        drop(state);
        parkers.into_iter().for_each(Parker::unpark);
        waker.into_iter().for_each(Waker::wake);
    }
}

/// An [`Awaited`] with the type of its body erased.
trait Promised<T>: Background + RefUnwindSafe {
    fn promise(&self) -> &Promise<T>;

    fn drop_body(&self);

    fn into_entry(self: Arc<Self>) -> Entry;
}

impl<T: Send + 'static, F: FnOnce() -> T + Send + 'static> Promised<T> for Awaited<T, F> {
    fn promise(&self) -> &Promise<T> {
        &self.promise
    }

    fn drop_body(&self) {
        drop(self.task.take_body());
    }

    fn into_entry(self: Arc<Self>) -> Entry {
        self
    }
}

// A panic in the task is its outcome, and leaves nothing half changed.
impl<T, F> RefUnwindSafe for Awaited<T, F> {}

impl Scheduler {
    /// [`ThreadPool::submit`](super::ThreadPool::submit) on this scheduler.
    pub fn submit<T: Send + 'static>(&self, body: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        let state = State { outcome: None, waker: None, parkers: Vec::new(), is_abandoned: false };
        let promise = Promise { is_done: AtomicBool::new(false), state: Mutex::new(state) };
        let task = Arc::new(Awaited { task: Unawaited::new(body), promise });
        let backlog = AssertUnwindSafe(Arc::clone(self.backlog()));
        self.push_background(task.clone());
        Task { task, backlog, spin: self.settings.spin, process: self.process }
    }
}

/// The result of a background task, to wait for or to `.await`.
///
/// The task's panic comes out of [`wait`](Self::wait) or `.await`. Dropping the handle lets the task
/// run to its end.
#[must_use = "use `detach` for a task whose result is not needed"]
pub struct Task<T> {
    task: Arc<dyn Promised<T>>,
    backlog: AssertUnwindSafe<Arc<SharedBacklog>>,
    spin: Duration,
    process: Process,
}

impl<T> Task<T> {
    /// Whether the task has returned or panicked.
    pub fn is_done(&self) -> bool {
        self.task.promise().has_happened()
    }

    /// Blocks until the task is done, and returns its result. Inside the pool, the waiting thread
    /// runs the task itself if nobody has started it.
    ///
    /// # Panics
    /// With the task's panic. Also if the calling code is itself part of the task. A longer cycle of
    /// waits is not detected, and never ends.
    pub fn wait(self) -> T {
        self.wait_until(Deadline::Never);
        self.take()
    }

    /// Blocks until the task is done or `timeout` has passed, and tells whether it is done. A thread
    /// of the pool that runs the task itself returns when that ends.
    pub fn wait_for(&self, timeout: Duration) -> bool {
        self.wait_until(Deadline::after(timeout))
    }

    /// Keeps the task from ever starting, and drops its closure. If it has started, the handle comes back.
    ///
    /// ```
    /// let pool = fork_union_core::spawn(1);
    /// pool.pause();
    /// assert!(pool.submit(|| unreachable!()).cancel().is_ok());
    /// assert_eq!(pool.tasks_queued(), 0);
    /// ```
    pub fn cancel(self) -> Result<(), Self> {
        if self.is_done() || !self.backlog.cancel(&self.entry()) {
            return Err(self);
        }
        self.task.drop_body();
        Ok(())
    }

    fn entry(&self) -> Entry {
        assert!(
            self.process.is_current(),
            "a forked child cannot wait for or cancel a task of its parent's pool"
        );
        Arc::clone(&self.task).into_entry()
    }

    fn wait_until(&self, deadline: Deadline) -> bool {
        self.is_done()
            || self.backlog.wait_for(&self.entry(), self.task.promise(), self.spin, deadline)
    }

    fn take(&self) -> T {
        let outcome = self.task.promise().state.lock().outcome.take();
        unwind::resume(outcome.expect("the task's result was already taken by `.await`"))
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        // In a forked child, a thread of the parent may have the lock.
        if self.process.is_current() {
            let mut state = self.task.promise().state.lock();
            state.is_abandoned = true;
            let unwanted = (state.outcome.take(), state.waker.take());
            drop((state, unwanted));
        }
    }
}

impl<T> Future for Task<T> {
    type Output = T;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        let waker = context.waker().clone();
        // Dropped after the lock, since it runs the executor's code.
        let _stale = self.task.promise().state.lock().waker.replace(waker);
        if self.is_done() { Poll::Ready(self.take()) } else { Poll::Pending }
    }
}

impl<T> fmt::Debug for Task<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").field("is_done", &self.is_done()).finish()
    }
}

/// The tasks that share one range, in block order. Iterating yields the handle of each.
#[must_use = "use `detach_loop` or `detach_blocks` for tasks whose results are not needed"]
pub struct Tasks<T>(pub(super) Vec<Task<T>>);

impl<T> Tasks<T> {
    /// Blocks until all are done, and returns their results in block order. If any panicked, the
    /// earliest block's panic comes out instead.
    pub fn wait(self) -> Vec<T> {
        self.wait_until(Deadline::Never);
        self.0.iter().map(Task::take).collect()
    }

    /// Blocks until all are done or `timeout` has passed, and tells whether all are done.
    pub fn wait_for(&self, timeout: Duration) -> bool {
        self.wait_until(Deadline::after(timeout))
    }

    /// Last block first, since one sleep then usually covers them all.
    fn wait_until(&self, deadline: Deadline) -> bool {
        let mut left = self.0.iter().rev().filter(|task| !task.is_done());
        left.next().is_none_or(|task| task.wait_until(deadline))
            && left.all(|task| !deadline.has_passed() && task.wait_until(deadline))
    }

    /// How many blocks are done, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        (self.0.iter().filter(|task| task.is_done()).count(), self.0.len())
    }

    /// Whether every block is done.
    pub fn is_done(&self) -> bool {
        self.0.iter().rev().all(Task::is_done)
    }
}

impl<T> IntoIterator for Tasks<T> {
    type Item = Task<T>;
    type IntoIter = vec::IntoIter<Task<T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<T> fmt::Debug for Tasks<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tasks").field("progress", &self.progress()).finish()
    }
}
