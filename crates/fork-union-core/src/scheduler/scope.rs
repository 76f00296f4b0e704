//! Tasks that borrow from the stack, because their scope waits for them.

use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

use super::{Order, Scheduler, Wait};
use crate::state::bulletin::Terms;
use crate::state::frame::{FrameId, Lineage};
use crate::state::group::Group;
use crate::state::task::Task;
use crate::state::ticket::Kind;
use crate::sys::unwind;

/// Starts tasks that may borrow anything that lives for `'scope`.
///
/// [`ThreadPool::scope`](crate::ThreadPool::scope) makes one, and returns when all its tasks have
/// finished. A task cannot borrow from the closure that spawns it, which may end first:
///
/// ```compile_fail,E0373
/// let pool = fork_union_core::spawn(2);
/// pool.scope(|scope| {
///     let short_lived = 7;
///     scope.spawn(|_| assert_eq!(short_lived, 7));
/// });
/// ```
// The group comes first, so that a task finds its scope from its lane and need not carry it.
#[repr(C)]
pub struct Scope<'scope> {
    group: Group,
    scheduler: NonNull<Scheduler>,
    /// Invariant, or a task could shorten `'scope` and borrow its own locals.
    lifetime: PhantomData<fn(&'scope ()) -> &'scope ()>,
}

// SAFETY: the pointer stands for a `&Scheduler`, which is `Send`.
unsafe impl Send for Scope<'_> {}
// SAFETY: the pointer stands for a `&Scheduler`, which is `Sync`.
unsafe impl Sync for Scope<'_> {}

impl Scheduler {
    /// Runs `body` on this thread, without taking a seat for it, and waits for the tasks it spawns.
    ///
    /// All of them run even if something panics. The first panic comes out afterwards.
    pub fn in_place_scope<'scope, R>(&self, body: impl FnOnce(&Scope<'scope>) -> R) -> R {
        let group = Group::new();
        let scope = Scope { group, scheduler: self.into(), lifetime: PhantomData };
        let outcome = unwind::catch(|| body(&scope));
        Wait::in_pool(self, scope.id()).until(&|_| scope.group.is_done());
        let result = unwind::resume(outcome);
        scope.group.resume_panic();
        result
    }
}

impl<'scope> Scope<'scope> {
    /// Queues `task`, which gets the scope so that it can spawn more.
    ///
    /// ```
    /// let mut halves = [0, 0];
    /// let [left, right] = &mut halves;
    /// fork_union_core::spawn(2).scope(|scope| {
    ///     scope.spawn(|_| *left = 1);
    ///     scope.spawn(|_| *right = 2);
    /// });
    /// assert_eq!(halves, [1, 2]);
    /// ```
    #[inline]
    pub fn spawn(&self, task: impl FnOnce(&Self) + Send + 'scope) {
        self.spawn_in_order(Order::Lifo, task);
    }

    /// Like [`spawn`](Self::spawn), with a choice of which of its tasks this thread runs first.
    #[inline]
    pub fn spawn_in_order(&self, order: Order, task: impl FnOnce(&Self) + Send + 'scope) {
        // SAFETY: the lane's frame is this scope, which waits for the task.
        let run = move |lane: FrameId| task(unsafe { Self::from_id(lane) });
        // SAFETY: the task is counted below, so the scope waits for it, and `'scope` outlives that.
        let task = unsafe { Task::borrowing(run) };
        self.group.add(1);
        self.scheduler().enqueue(self.lineage(), Kind::Scoped, order, task);
    }

    /// Queues `task` once for each of the pool's own threads, which passes it its index.
    pub fn spawn_broadcast(&self, task: impl Fn(&Self, usize) + Send + Sync + 'scope) {
        let (scheduler, frame) = (self.scheduler(), self.id());
        scheduler.refuse_forked_child();
        // SAFETY: the scope waits for every seat's run.
        let body = Arc::new(move |index| task(unsafe { Self::from_id(frame) }, index));
        self.group.add(scheduler.threads());
        // SAFETY: the group counts one task a seat, and `'scope` outlives the wait for them.
        unsafe {
            scheduler
                .post(Terms { frame, kind: Kind::Scoped, own_threads: true, waiter: None }, body)
        };
    }

    /// The pool that runs this scope's tasks.
    #[inline]
    pub fn scheduler(&self) -> &Scheduler {
        // SAFETY: a scope exists only inside a call that borrows its scheduler.
        unsafe { self.scheduler.as_ref() }
    }

    #[inline]
    fn lineage(&self) -> Lineage<'_> {
        self.group.lineage().through(self.id())
    }

    /// The group's id, through a pointer to the whole scope.
    #[inline]
    fn id(&self) -> FrameId {
        FrameId(std::ptr::from_ref(self).cast())
    }

    /// # Safety
    /// `id` is that of a scope that stays alive for `'a`.
    #[inline]
    unsafe fn from_id<'a>(id: FrameId) -> &'a Self {
        // SAFETY: by the contract.
        unsafe { &*id.0.cast() }
    }
}

impl fmt::Debug for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").field("scheduler", self.scheduler()).finish_non_exhaustive()
    }
}
