//! What the models share.

use std::cell::RefCell;
use std::sync::Arc;

use loom::cell::UnsafeCell;
use loom::sync::{Condvar, Mutex};
use loom::thread::{self, Thread};

use crate::scheduler::{Order, Scheduler};
use crate::state::latch::Event;
use crate::state::local;
use crate::sys::sync::{SeqCst, fence};
use crate::{Builder, ThreadPool, Worker};

/// In words.
const STACK: usize = 1 << 14;

std::thread_local! {
    /// The model's first thread, and the one that has asked it to [`settle`] the others.
    static FIRST: RefCell<Option<Thread>> = const { RefCell::new(None) };
    static SETTLING: RefCell<Option<Thread>> = const { RefCell::new(None) };
}

/// Checks `program` under every schedule with up to this many preemptions.
pub(super) fn model(preemptions: usize, program: fn()) {
    let mut checker = loom::model::Builder::new();
    checker.preemption_bound.get_or_insert(preemptions);
    checker.max_branches = 5_000;
    checker.check(move || {
        crate::sys::model::reset();
        FIRST.set(Some(thread::current()));
        // This thread's stack is too small for a pool.
        beside(move || (program(), wake_first()));
        thread::park();
        while let Some(settling) = SETTLING.take() {
            thread::yield_now();
            settling.unpark();
            thread::park();
        }
    });
}

fn wake_first() {
    FIRST.with_borrow(Clone::clone).unwrap().unpark();
}

pub(super) fn beside<R: Send + 'static>(
    body: impl FnOnce() -> R + Send + 'static,
) -> thread::JoinHandle<R> {
    thread::Builder::new().stack_size(STACK).spawn(body).unwrap()
}

/// Runs `first` on this thread and `second` on another, and returns what they shared.
pub(super) fn race<S: Send + Sync + 'static>(
    shared: S,
    first: impl FnOnce(&S),
    second: impl FnOnce(&S) + Send + 'static,
) -> Arc<S> {
    let shared = Arc::new(shared);
    let other = Arc::clone(&shared);
    let second = beside(move || second(&other));
    first(&shared);
    second.join().unwrap();
    shared
}

/// Lets the other threads run until they block, in one way only, which leaves far fewer schedules.
/// The first thread does the yielding, since loom spares one that has yielded many stale reads.
pub(super) fn settle() {
    loom::stop_exploring();
    SETTLING.set(Some(thread::current()));
    wake_first();
    thread::park();
    // Pairs with the fences of the sleep protocol, so that this thread sees what the others did.
    fence(SeqCst);
    loom::explore();
}

pub(super) fn builder(threads: usize) -> Builder {
    ThreadPool::builder().threads(threads).stack_size(STACK)
}

/// A pool whose closing is not explored, since other models cover that.
pub(super) struct Pool(pub(super) ThreadPool);

impl std::ops::Deref for Pool {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        &self.0
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        loom::skip_branch();
    }
}

/// Its threads start at any point of the program, so they meet it both awake and asleep.
pub(super) fn pool(threads: usize) -> Pool {
    Pool(builder(threads).build().unwrap())
}

/// Its threads have started and fallen asleep.
pub(super) fn asleep(threads: usize) -> Pool {
    let pool = pool(threads);
    settle();
    pool
}

/// A pool, and the worker of its first seat, which has not been started.
pub(super) fn hold_back_first(builder: Builder) -> (Pool, Worker) {
    let mut first = None;
    let pool = builder.build_with(|worker| {
        match worker.index() {
            0 => first = Some(worker),
            _ => drop(beside(|| worker.run())),
        }
        Ok(())
    });
    (Pool(pool.unwrap()), first.unwrap())
}

/// A pool for a caller and one thread. The thread of the caller's seat, which would only sleep and
/// multiply the schedules, never starts. So the caller must find no unrelated work to pass to it.
pub(super) fn pair() -> Pool {
    hold_back_first(builder(2)).0
}

/// Sleeps until `event` has happened, with none of the scheduler's fences.
pub(super) fn sleep_until(event: &impl Event) {
    let parker = local::parker();
    event.subscribe(parker);
    while !event.has_happened() {
        parker.park(None);
    }
}

/// A counter that fails the model if two threads use it in no order.
#[derive(Default)]
pub(super) struct Data(UnsafeCell<usize>);

// SAFETY: loom runs one thread at a time, and fails the model on any unordered access.
unsafe impl Sync for Data {}

impl Data {
    pub(super) fn bump(&self) {
        // SAFETY: loom fails the model before an unordered access is made.
        self.0.with_mut(|value| *unsafe { &mut *value } += 1);
    }

    pub(super) fn get(&self) -> usize {
        // SAFETY: loom fails the model before an unordered access is made.
        self.0.with(|value| unsafe { *value })
    }
}

pub(super) fn counts<const N: usize>(data: &[Data; N]) -> [usize; N] {
    data.each_ref().map(Data::get)
}

/// Blocks a thread behind the scheduler's back, as user code may. Its clones are the same gate.
#[derive(Clone, Default)]
pub(super) struct Gate(Arc<(Mutex<bool>, Condvar)>);

impl Gate {
    pub(super) fn open(&self) {
        *self.0.0.lock().unwrap() = true;
        self.0.1.notify_all();
    }

    pub(super) fn pass(&self) {
        let mut is_open = self.0.0.lock().unwrap();
        while !*is_open {
            is_open = self.0.1.wait(is_open).unwrap();
        }
    }

    pub(super) fn opener(&self) -> impl FnOnce() + Send + use<> {
        let gate = self.clone();
        move || gate.open()
    }

    pub(super) fn passer(&self) -> impl FnOnce() + Send + use<> {
        let gate = self.clone();
        move || gate.pass()
    }
}

/// A `join` that ends only if another thread takes its second half. That is the point of any model
/// that calls it, so what follows is not explored.
pub(super) fn join_with_help(pool: &ThreadPool) {
    let gate = Gate::default();
    pool.join(gate.passer(), || (loom::skip_branch(), gate.open()));
}

/// Like [`join_with_help`], with two tasks of which the first waits for the second.
pub(super) fn spawn_with_help(pool: &ThreadPool) {
    let gate = Gate::default();
    let open = gate.opener();
    pool.scheduler().spawn(Order::Lifo, gate.passer());
    pool.scheduler().spawn(Order::Lifo, || (loom::skip_branch(), open()).1);
    gate.pass();
}

/// Runs `body` as a second half that another thread takes, while this one waits for it.
pub(super) fn on_thief(pool: &ThreadPool, body: impl FnOnce() + Send) {
    let stolen = Gate::default();
    pool.join(stolen.passer(), || (stolen.open(), body()));
}

/// Makes a thread wait as it does for its own work, until this is dropped.
pub(super) struct Stall(ThreadPool);

impl Stall {
    /// The stall, and the wait. That is for a task of a paused pool without threads.
    pub(super) fn new() -> (Self, impl FnOnce() + Send) {
        let pool = builder(1).build_without_threads();
        pool.pause();
        let task = pool.submit(|| ());
        (Self(pool), || task.wait())
    }
}

impl Drop for Stall {
    fn drop(&mut self) {
        self.0.unpause();
    }
}

/// Calls `body` with the scheduler whose work this thread is running.
pub(super) fn with_scheduler(body: impl FnOnce(&Scheduler)) {
    Scheduler::with_current(|current| body(current.unwrap()));
}
