//! The fork, which is behind `join` and every cut of a loop.

use std::ptr::NonNull;

use super::Scheduler;
use super::occupant::Occupant;
use super::wait::Wait;
use crate::state::deque::{Kind, Label};
use crate::state::frame::Traits;
use crate::state::job::{Claimed, Header, Job, Run};
use crate::state::latch::Event;
use crate::state::local;
use crate::sys::unwind::{self, Payload};

/// What became of a fork's second half.
pub(crate) enum Second<B: Run> {
    /// Nobody took it, so the owner is to run it.
    Unstarted(B),
    Done(B::Output),
}

impl Occupant<'_> {
    /// Offers `second` to other threads while this one runs `first`. If that panics, `second` still
    /// runs, and the panic comes out afterwards.
    #[inline(always)]
    pub(crate) fn fork<A, B: Run>(
        &self,
        label: Label,
        first: impl FnOnce() -> A,
        second: B,
    ) -> (A, Second<B>) {
        let is_join = label.kind() == Kind::Half;
        let (job, mark) = (Job::new(second), self.spawn_mark());
        // SAFETY: nothing below unwinds before the pop, nor before the wait for a stolen job.
        let slot = unsafe { self.deque.push(job.erased(), local::frame(), label) };
        if let Some(addressee) = label.addressee() {
            // SAFETY: both seats are this pool's.
            unsafe { self.scheduler.seats[addressee].hint.set(slot) };
        }
        self.announce_job(is_join);

        let first = unwind::catch(first);

        let has_spawned = self.spawn_mark() != mark;
        if has_spawned {
            // SAFETY: the job is on this stack.
            self.run_spawned_since(mark, is_join, unsafe { job.erased().as_ref() });
        }
        match (first, self.deque.pop(slot)) {
            (Ok(first), Ok(())) if !has_spawned || self.is_usable() => {
                // SAFETY: the pop has shown that nobody has the job, or can get it.
                (first, Second::Unstarted(unsafe { job.take_body() }))
            }
            (first, thief) => {
                // SAFETY: the job is on this stack, and `thief` is what its pop returned.
                unsafe { self.complete(job.erased(), label.kind(), thief.err(), mark) };
                // SAFETY: `complete` returns once the job has run.
                let (first, second) = both(first, unsafe { job.take_outcome() });
                (first, Second::Done(second))
            }
        }
    }

    /// Runs the tasks that the first half has spawned, latest first, unless the second half is done.
    /// That half may need their results, and nobody else may be free to run them.
    #[cold]
    fn run_spawned_since(&self, mark: usize, is_join: bool, job: &Header) {
        unwind::forbid(|| {
            while !job.latch.has_happened()
                && self.is_usable()
                && let Some(task) =
                    self.pop_spawned_since(mark, is_join || self.must_run_detached())
            {
                self.run_or_lend(task, false);
            }
        });
    }

    /// A loop does not wait for what its items send to the background. It leaves a task for each free
    /// seat, and one more if another thread can come for it. None can in a pool of one, or while all
    /// run an outer loop's items, which may be about to block on such tasks.
    fn must_run_detached(&self) -> bool {
        let is_nested = local::frame().parent().traits().has(Traits::CROWDED);
        let another_may_come = !is_nested && self.scheduler.threads() > 1;
        let excess = self.seat.queue.len().saturating_sub(usize::from(another_may_come));
        self.scheduler.free_seats().take(excess).count() < excess
    }

    /// Waits for a job that `thief` has taken, or else runs it.
    ///
    /// # Safety
    /// The job is alive and has been popped. Without a thief, it has not run.
    #[inline(never)]
    unsafe fn complete(&self, job: NonNull<Header>, kind: Kind, thief: Option<usize>, mark: usize) {
        let Some(thief) = thief else {
            // SAFETY: the pop has given the job back to this thread.
            let job = unsafe { Claimed::new(job) };
            return self.scheduler.install(move || drop(job.run()));
        };
        // SAFETY: the job is alive.
        let latch = unsafe { &job.as_ref().latch };
        if !latch.has_happened() {
            self.suspect(thief);
            // A thread inside a loop may help with any of its pieces, since all must end first.
            let ancestor = match kind {
                Kind::Piece => local::frame().as_ancestor(),
                Kind::Half | Kind::Part => local::frame().child_ancestor(job.addr().get()),
            };
            let mut wait = Wait::for_own_work(ancestor, &self.scheduler.settings.spin);
            wait.spawned_since = (kind == Kind::Half).then_some(mark);
            unwind::forbid(|| wait.until(latch));
        }
    }

    #[inline(always)]
    fn join<A, B: Send>(
        &self,
        kind: Kind,
        a: impl FnOnce() -> A,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match self.fork(Label::new(kind), a, b) {
            (a, Second::Unstarted(b)) => (a, b()),
            (a, Second::Done(b)) => (a, b),
        }
    }
}

/// Both results, or the first panic.
#[inline(always)]
fn both<A, B>(first: Result<A, Payload>, second: Result<B, Payload>) -> (A, B) {
    match (first, second) {
        (Ok(first), Ok(second)) => (first, second),
        (first, second) => raise(first.err(), second.err()),
    }
}

#[cold]
fn raise(first: Option<Payload>, second: Option<Payload>) -> ! {
    let mut payloads = first.into_iter().chain(second);
    let raised = payloads.next().expect("one half has panicked");
    payloads.for_each(unwind::discard);
    std::panic::resume_unwind(raised)
}

impl Scheduler {
    /// Runs `a` and `b` in this pool, at the same time if a thread is free.
    #[inline]
    pub fn join<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        // SAFETY: the reference stays in this function.
        match unsafe { Occupant::current() } {
            Some(occupant) if occupant.is_in(self) && occupant.is_usable() => {
                occupant.join(Kind::Half, a, b)
            }
            _ => from_outside(move || self.install(move || self.join(a, b))),
        }
    }

    /// [`join`](Self::join) on the scheduler whose work this thread is running, or else on the one
    /// that `otherwise` returns.
    ///
    /// Unless `IS_JOIN`, the two are parts of one parallel operation, which a thread that waits for
    /// something else never runs.
    #[inline]
    pub fn fork_on_current<const IS_JOIN: bool, A: Send, B: Send>(
        otherwise: fn() -> &'static Self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        // SAFETY: the reference stays in this function.
        match unsafe { Occupant::current() } {
            Some(occupant) if occupant.is_usable() => {
                occupant.join(if IS_JOIN { Kind::Half } else { Kind::Part }, a, b)
            }
            current => from_outside(move || {
                let scheduler = if let Some(own) = current { own.scheduler } else { otherwise() };
                scheduler.install(move || Self::fork_on_current::<IS_JOIN, A, B>(otherwise, a, b))
            }),
        }
    }
}

/// Keeps the way into a pool out of the stack frame of every level of a recursion.
#[cold]
#[inline(never)]
fn from_outside<R>(enter: impl FnOnce() -> R) -> R {
    enter()
}
