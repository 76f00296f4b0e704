//! Background tasks: work that the caller does not wait for.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::handle::Unawaited;
use super::{Task, Tasks, ThreadPool};
use crate::divide::span::boundary;
use crate::state::backlog::Counts;
use crate::sys::clock::Deadline;

/// Background tasks start in about the order they were queued, on the threads that also run loops. A
/// thread that comes free serves loops first.
impl ThreadPool {
    /// Queues `task` and returns a handle to its result.
    ///
    /// ```
    /// let pool = fork_union_core::spawn(2);
    /// assert_eq!(pool.submit(|| 6 * 7).wait(), 42);
    /// ```
    pub fn submit<T: Send + 'static>(&self, task: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        self.scheduler().submit(task)
    }

    /// Queues `task` without a handle. Its panic goes to [`Builder::on_panic`](super::Builder::on_panic).
    ///
    /// ```
    /// let (sender, receiver) = std::sync::mpsc::channel();
    /// let pool = fork_union_core::spawn(1);
    /// pool.detach(move || sender.send("done").unwrap());
    /// assert_eq!(receiver.recv(), Ok("done"));
    /// ```
    pub fn detach(&self, task: impl FnOnce() + Send + 'static) {
        self.scheduler().push_background(Arc::new(Unawaited::new(task)));
    }

    /// Cuts `range` into `blocks` even parts and queues `task` for each. 0 means one for each thread.
    /// No block is empty, so a short range has fewer.
    ///
    /// ```
    /// let pool = fork_union_core::spawn(2);
    /// assert_eq!(pool.submit_blocks(0..10, 3, |block| block).wait(), [0..4, 4..7, 7..10]);
    /// ```
    pub fn submit_blocks<T: Send + 'static>(
        &self,
        range: Range<usize>,
        blocks: usize,
        task: impl Fn(Range<usize>) -> T + Send + Sync + 'static,
    ) -> Tasks<T> {
        Tasks(self.cut(range, blocks, task).map(|block| self.submit(block)).collect())
    }

    /// Like [`submit_blocks`](Self::submit_blocks), with `task` called for each index.
    pub fn submit_loop(
        &self,
        range: Range<usize>,
        blocks: usize,
        task: impl Fn(usize) + Send + Sync + 'static,
    ) -> Tasks<()> {
        self.submit_blocks(range, blocks, move |block| block.for_each(&task))
    }

    /// Like [`submit_blocks`](Self::submit_blocks), without handles.
    pub fn detach_blocks(
        &self,
        range: Range<usize>,
        blocks: usize,
        task: impl Fn(Range<usize>) + Send + Sync + 'static,
    ) {
        self.cut(range, blocks, task).for_each(|block| self.detach(block));
    }

    /// Like [`submit_loop`](Self::submit_loop), without handles.
    pub fn detach_loop(
        &self,
        range: Range<usize>,
        blocks: usize,
        task: impl Fn(usize) + Send + Sync + 'static,
    ) {
        self.detach_blocks(range, blocks, move |block| block.for_each(&task));
    }

    fn cut<T, F: Fn(Range<usize>) -> T + Send + Sync>(
        &self,
        range: Range<usize>,
        blocks: usize,
        task: F,
    ) -> impl Iterator<Item = impl FnOnce() -> T + Send + use<T, F>> + use<T, F> {
        let blocks = if blocks == 0 { self.threads() } else { blocks }.min(range.len());
        let edge = move |block| range.start + boundary(range.len(), blocks, block);
        let task = Arc::new(task);
        (0..blocks).map(move |block| {
            let (task, block) = (Arc::clone(&task), edge(block)..edge(block + 1));
            move || task(block)
        })
    }

    /// Blocks until no task is queued or running. On a paused pool it waits only for running ones.
    ///
    /// # Panics
    /// Inside one of this pool's tasks, which would be waiting for itself.
    ///
    /// ```
    /// let pool = fork_union_core::spawn(2);
    /// pool.detach_loop(0..100, 0, |_| {});
    /// pool.wait();
    /// assert_eq!(pool.tasks_total(), 0);
    /// ```
    #[track_caller]
    pub fn wait(&self) {
        self.wait_for_tasks(Deadline::Never);
    }

    /// Like [`wait`](Self::wait), but gives up after `timeout`. Tells whether the tasks are done.
    #[track_caller]
    pub fn wait_for(&self, timeout: Duration) -> bool {
        self.wait_for_tasks(Deadline::after(timeout))
    }

    /// Like [`wait`](Self::wait), but gives up at `deadline`. Tells whether the tasks are done.
    #[track_caller]
    pub fn wait_until(&self, deadline: Instant) -> bool {
        self.wait_for_tasks(Deadline::At(deadline))
    }

    #[track_caller]
    fn wait_for_tasks(&self, deadline: Deadline) -> bool {
        let scheduler = self.scheduler();
        assert!(
            !scheduler.is_inside_task(),
            "a task cannot wait for all tasks of its own pool: it would deadlock waiting for itself"
        );
        scheduler.wait_for_tasks(deadline)
    }

    /// Holds queued tasks back. Running tasks go on, with any task whose handle they wait on, and so do
    /// loops, `join` and scopes.
    ///
    /// ```
    /// let pool = fork_union_core::spawn(2);
    /// pool.pause();
    /// let task = pool.submit(|| "later");
    /// assert_eq!((pool.tasks_queued(), task.is_done()), (1, false));
    /// pool.unpause();
    /// assert_eq!(task.wait(), "later");
    /// ```
    pub fn pause(&self) {
        self.scheduler().set_paused(true);
    }

    /// Lets queued tasks start again.
    pub fn unpause(&self) {
        self.scheduler().set_paused(false);
    }

    /// Whether queued tasks are being held back.
    pub fn is_paused(&self) -> bool {
        self.counts().is_paused
    }

    /// How many tasks have yet to start.
    pub fn tasks_queued(&self) -> usize {
        self.counts().queued
    }

    /// How many tasks have started and not finished. A task counts until a moment after its handle
    /// reports it done; [`wait`](Self::wait) outlasts that.
    pub fn tasks_running(&self) -> usize {
        self.counts().running
    }

    /// How many tasks are queued or running.
    pub fn tasks_total(&self) -> usize {
        let counts = self.counts();
        counts.queued + counts.running
    }

    fn counts(&self) -> Counts {
        self.scheduler().backlog().tasks.counts()
    }
}
