//! Handles to the results of background tasks.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};
use std::{fmt, vec};

use crate::scheduler::{Scheduler, Wait};
use crate::state::frame::{Frame, FrameId, Lineage};
use crate::state::task::Body;
use crate::state::wanted::STUCK_AFTER;
use crate::sys::process::Process;
use crate::sys::sync::{
    Acquire, AtomicBool, AtomicUsize, Mutex, Relaxed, Release, per_thread, thread,
};
use crate::sys::unwind::{self, Payload};

/// What a task and its handle share. The lock decides the race between finishing and going to sleep.
struct Promise<T> {
    /// Names the task in its queue, and is what its nested work descends from.
    frame: Frame,
    /// Lets a waiter spin without the lock. Stored with Release after the outcome, loaded with Acquire.
    is_done: AtomicBool,
    /// The thread that is running the task, or 0. Relaxed: a thread looks only for its own mark.
    runner: AtomicUsize,
    state: Mutex<State<T>>,
}

struct State<T> {
    outcome: Option<Result<T, Payload>>,
    wakers: Vec<Waker>,
}

impl<T> Default for State<T> {
    fn default() -> Self {
        Self { outcome: None, wakers: Vec::new() }
    }
}

pub(super) struct Promised<T, F> {
    promise: Arc<Promise<T>>,
    body: F,
}

impl<T: Send, F: FnOnce() -> T + Send> Body for Promised<T, F> {
    fn run(self, _: FrameId) {
        let Self { promise, body } = self;
        promise.runner.store(thread_mark(), Relaxed);
        let outcome = promise.frame.enter_as_child(|| unwind::catch(body));
        let mut state = promise.state.lock();
        state.outcome = Some(outcome);
        let wakers = std::mem::take(&mut state.wakers);
        promise.is_done.store(true, Release);
        drop(state);
        wakers.into_iter().for_each(Waker::wake);
    }

    fn name(&self) -> FrameId {
        self.promise.frame.id()
    }
}

struct Unpark(thread::Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

thread_local!(static THIS_THREAD: Waker = Arc::new(Unpark(thread::current())).into());

/// The result of a background task, to wait for or to `.await`.
///
/// The task's panic comes out of [`wait`](Self::wait) or `.await`. Dropping the handle lets the task
/// run to its end.
#[must_use = "use `detach` for a task whose result is not needed"]
pub struct Task<T> {
    promise: Arc<Promise<T>>,
    pool: usize,
    spin: Duration,
    process: Process,
}

impl<T> Task<T> {
    pub(super) fn new<F>(scheduler: &Scheduler, body: F) -> (Self, Promised<T, F>) {
        let promise = Arc::new(Promise {
            frame: Frame::default(),
            is_done: AtomicBool::new(false),
            runner: AtomicUsize::new(0),
            state: Mutex::default(),
        });
        let (pool, spin, process) =
            (scheduler.address(), scheduler.settings.spin, scheduler.process);
        (Self { promise: Arc::clone(&promise), pool, spin, process }, Promised { promise, body })
    }

    /// Whether the task has returned or panicked.
    pub fn is_done(&self) -> bool {
        self.promise.is_done.load(Acquire)
    }

    /// Blocks until the task is done, and returns its result. Inside the pool, the waiting thread
    /// runs the task itself if nobody has started it.
    ///
    /// # Panics
    /// With the task's panic. Also if the task cannot end before the calling code does.
    pub fn wait(self) -> T {
        self.wait_until(None);
        self.take()
    }

    /// Blocks until the task is done or `timeout` has passed, and tells whether it is done. A thread
    /// of the pool that runs the task itself returns when that ends.
    pub fn wait_for(&self, timeout: Duration) -> bool {
        self.wait_until(Instant::now().checked_add(timeout))
    }

    fn wait_until(&self, deadline: Option<Instant>) -> bool {
        if self.is_done() {
            return true;
        }
        assert!(
            self.process.is_current(),
            "a forked child cannot wait for a task of its parent's pool"
        );
        let target = self.promise.frame.id();
        let is_inside = Lineage::with_current(|own| own.is_below(target));
        assert!(
            deadline.is_some()
                || !(is_inside || self.promise.runner.load(Relaxed) == thread_mark()),
            "this wait would deadlock: the task is itself waiting for the calling code to return"
        );
        if !self.promise.frame.is_entered() {
            Scheduler::run_named(target);
        }
        let is_done = |about_to_sleep: bool| {
            if about_to_sleep {
                self.wake_when_done(&this_thread());
            }
            self.is_done()
        };
        let wait = |deadline| {
            Wait { target, host: None, pool: self.pool, spin: self.spin, deadline }.until(&is_done)
        };
        if !Scheduler::is_seated() {
            return wait(deadline);
        }
        let soon = Instant::now() + STUCK_AFTER;
        wait(Some(deadline.map_or(soon, |deadline| deadline.min(soon))))
            || Scheduler::overdue(&self.promise.frame, self.pool, deadline.is_none(), || {
                wait(deadline)
            })
    }

    fn wake_when_done(&self, waker: &Waker) {
        let waker = waker.clone();
        let mut state = self.promise.state.lock();
        if !self.is_done() && !state.wakers.iter().any(|known| known.will_wake(&waker)) {
            state.wakers.push(waker);
        }
    }

    fn take(&self) -> T {
        let outcome = self.promise.state.lock().outcome.take();
        unwind::resume(outcome.expect("the task's result was already taken by `.await`"))
    }
}

/// Tells live threads apart.
fn thread_mark() -> usize {
    per_thread! {
        static MARK: u8 = 0;
    }
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

/// The same waker each time, so that repeated waits register only one.
fn this_thread() -> Waker {
    let fresh = || Arc::new(Unpark(thread::current())).into();
    if cfg!(loom) {
        fresh()
    } else {
        THIS_THREAD.try_with(Waker::clone).unwrap_or_else(|_| fresh())
    }
}

impl<T> Future for Task<T> {
    type Output = T;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        // Nobody else is waiting, and only the latest waker counts.
        let stale = std::mem::take(&mut self.promise.state.lock().wakers);
        drop(stale);
        self.wake_when_done(context.waker());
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
        self.wait_until(None);
        self.0.iter().map(Task::take).collect()
    }

    /// Blocks until all are done or `timeout` has passed, and tells whether all are done.
    pub fn wait_for(&self, timeout: Duration) -> bool {
        self.wait_until(Instant::now().checked_add(timeout))
    }

    /// Last block first: one sleep usually covers them all, and a thread of the pool finds it at the
    /// end of its queue.
    fn wait_until(&self, deadline: Option<Instant>) -> bool {
        let mut left = self.0.iter().rev().filter(|task| !task.is_done());
        let in_time = || deadline.is_none_or(|deadline| Instant::now() < deadline);
        left.next().is_none_or(|task| task.wait_until(deadline))
            && left.all(|task| in_time() && task.wait_until(deadline))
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
