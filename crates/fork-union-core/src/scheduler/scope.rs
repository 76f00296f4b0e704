//! Tasks that borrow from the stack, because their scope waits for them.

use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

use super::wait::Wait;
use super::{Order, Scheduler};
use crate::state::broadcasts::Notice;
use crate::state::frame::{Child, Traits};
use crate::state::latch::{Event, Group, Member};
use crate::state::local;
use crate::state::task::{Body, GroupPointer, Task};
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
// The group comes first, so that a task finds its scope from its group and need not carry it.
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
        let _frame = local::enter(local::frame().child());
        let group = Group::new(local::frame(), 0, false);
        let scope = Scope { group, scheduler: self.into(), lifetime: PhantomData };
        let mark = self.with_occupant(|occupant| occupant.map(|occupant| occupant.spawn_mark()));
        let outcome = unwind::catch(|| body(&scope));
        while scope.run_newest_task() {}
        self.wait_for_scope(&scope.group, mark);
        match outcome {
            Ok(result) => {
                scope.group.resume_panic();
                result
            }
            Err(payload) => {
                unwind::catch(|| scope.group.resume_panic()).unwrap_or_else(unwind::discard);
                std::panic::resume_unwind(payload)
            }
        }
    }

    #[inline(never)]
    fn wait_for_scope(&self, group: &Group, spawned_since: Option<usize>) {
        if !group.latch.has_happened() {
            let mut wait = Wait::for_own_work(group.frame.as_ancestor(), &self.settings.spin);
            (wait.is_for_scope, wait.spawned_since) = (true, spawned_since);
            unwind::forbid(|| wait.until(&group.latch));
        }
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
        self.scheduler().enqueue(self.admit(task), self.group.frame, order);
    }

    /// Queues `task` for a thread that is idle, or waiting for this scope. So it may block until
    /// other work of the scope has ended: it never runs on top of that.
    #[doc(hidden)]
    pub fn invite(&self, task: impl FnOnce(&Self) + Send + 'scope) {
        let task = self.admit(|scope| {
            let child = local::frame().child();
            let traits = child.traits.with(Traits::IN_TASK);
            let _frame = local::enter(Child { traits, task_pool: Child::NO_POOL, ..child });
            task(scope);
        });
        self.scheduler().invitations.push(task, Order::Lifo, 0);
        self.scheduler().announce_task(self.group.frame);
    }

    /// Runs this scope's invitations that nobody has taken, so that its end needs no free thread.
    #[doc(hidden)]
    pub fn run_open_invitations(&self) {
        while let Some(task) = self.scheduler().invitations.pop_of(Some(self.group_pointer())) {
            self.run(task);
        }
    }

    /// For the thread in the scope's frame. A recursion through scopes passes through here, which
    /// takes far less stack than a wait.
    #[inline(never)]
    fn run_newest_task(&self) -> bool {
        let mut task = None;
        self.take_newest_task(&mut task);
        task.map(|task| self.run(task)).is_some()
    }

    #[inline(never)]
    fn take_newest_task(&self, task: &mut Option<Task>) {
        let is_own = |member: &Member| member.pointer() == self.group_pointer();
        *task = self.scheduler().with_occupant(|own| own?.pop_task_of(is_own));
    }

    #[inline(always)]
    fn run(&self, Task { body, member }: Task) {
        let run = || body.run(Some(self.group_pointer()));
        unwind::catch(run).unwrap_or_else(|panic| self.group.keep_panic(panic));
        drop(member.map(Member::finish));
    }

    /// Makes a task that the scope will wait for.
    #[inline]
    fn admit(&self, task: impl FnOnce(&Self) + Send + 'scope) -> Task {
        // SAFETY: the task's group is this scope's, which waits for the task.
        let run = move |group| task(unsafe { Self::of(group) });
        // SAFETY: the task is counted below, so the scope waits for it, and `'scope` outlives that.
        let body = unsafe { Body::new(run) };
        self.group.latch.add(1);
        // SAFETY: the count above is this task's.
        Task { body, member: Some(unsafe { Member::new(self.group_pointer()) }) }
    }

    /// Queues `task` once for each of the pool's own threads, which passes it its index.
    pub fn spawn_broadcast(&self, task: impl Fn(&Self, usize) + Send + Sync + 'scope) {
        let scheduler = self.scheduler();
        scheduler.prepare_broadcast(true);
        self.group.latch.add(Notice::reports(scheduler.threads()));
        // SAFETY: the group counts each report, and both the scope and `'scope` outlive the wait for them.
        unsafe {
            scheduler
                .post_without_waiting(move |index| task(self, index), Some(self.group_pointer()))
        };
    }

    /// The pool that runs this scope's tasks.
    #[inline]
    pub fn scheduler(&self) -> &Scheduler {
        // SAFETY: a scope exists only inside a call that borrows its scheduler.
        unsafe { self.scheduler.as_ref() }
    }

    /// The group, through a pointer to the whole scope.
    #[inline]
    fn group_pointer(&self) -> NonNull<Group> {
        NonNull::from(self).cast()
    }

    /// # Safety
    /// `group` is the [`group_pointer`](Self::group_pointer) of a scope that stays alive for `'a`.
    #[inline]
    unsafe fn of<'a>(group: GroupPointer) -> &'a Self {
        // SAFETY: the group is the first field of that scope.
        unsafe { group.expect("a scope's task has a group").cast().as_ref() }
    }
}

impl fmt::Debug for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").field("scheduler", self.scheduler()).finish_non_exhaustive()
    }
}
