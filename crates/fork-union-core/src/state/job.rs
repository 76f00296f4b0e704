//! Work on its owner's stack that another thread may run.

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::latch::{Finished, Latch};
use crate::sys::sync::UnsafeCell;
use crate::sys::trace::Origin;
use crate::sys::unwind::{self, Payload};

/// The body of a job. Unlike a closure, it can be taken apart again by an owner that gets it back.
pub(crate) trait Run: Send {
    type Output: Send;

    fn run(self) -> Self::Output;
}

impl<F: FnOnce() -> R + Send, R: Send> Run for F {
    type Output = R;

    #[inline(always)]
    fn run(self) -> R {
        self()
    }
}

/// The part of a job that does not depend on its body.
pub(crate) struct Header {
    run: unsafe fn(NonNull<Header>),
    pub(crate) latch: Latch,
    origin: Origin,
    /// Kept here so that catching it is compiled once, not for each body. Written by the run.
    panic: UnsafeCell<std::mem::MaybeUninit<Option<Payload>>>,
}

#[repr(C)]
pub(crate) struct Job<B: Run> {
    header: Header,
    stage: UnsafeCell<Stage<B>>,
}

/// The body until it runs, then its result if it returned. The owner knows which.
#[repr(C)]
union Stage<B: Run> {
    body: ManuallyDrop<B>,
    result: ManuallyDrop<B::Output>,
}

impl<B: Run> Job<B> {
    #[inline(always)]
    pub(crate) fn new(body: B) -> Self {
        let panic = UnsafeCell::new(std::mem::MaybeUninit::uninit());
        let header = Header { run: Self::run, latch: Latch::new(1), origin: Origin::here(), panic };
        Self { header, stage: UnsafeCell::new(Stage { body: ManuallyDrop::new(body) }) }
    }

    /// A pointer to the header that may reach the whole job.
    #[inline(always)]
    pub(crate) fn erased(&self) -> NonNull<Header> {
        NonNull::from(self).cast()
    }

    /// # Safety
    /// `header` is that of a live job of this type, whose body is still there and used by nobody else.
    unsafe fn run(header: NonNull<Header>) {
        // SAFETY: the header is the first field of a live job of this type.
        let job = unsafe { header.cast::<Self>().as_ref() };
        // SAFETY: the body is still there, and is this thread's.
        let result = unsafe { job.take_body() }.run();
        // SAFETY: the owner does not look before the latch is down.
        unsafe { job.stage.for_writing().cast::<B::Output>().write(result) };
    }

    /// # Safety
    /// No other thread has claimed the job, or can. Called only once.
    #[inline(always)]
    pub(crate) unsafe fn take_body(&self) -> B {
        // SAFETY: the stage holds the body until it is taken here.
        unsafe { self.stage.for_reading().cast::<B>().read() }
    }

    /// # Safety
    /// The job has run and its latch is down. Called only once.
    #[inline(always)]
    pub(crate) unsafe fn take_outcome(&self) -> Result<B::Output, Payload> {
        // SAFETY: every run writes it.
        match unsafe { self.header.panic.for_reading().cast::<Option<Payload>>().read() } {
            // SAFETY: a run that does not panic leaves its result in the stage.
            None => Ok(unsafe { self.stage.for_reading().cast::<B::Output>().read() }),
            Some(payload) => Err(payload),
        }
    }
}

/// The sole right to run a job. Its owner waits until that is done.
#[must_use]
pub(crate) struct Claimed(NonNull<Header>);

// SAFETY: a job's body and result are `Send`.
unsafe impl Send for Claimed {}

impl Claimed {
    /// # Safety
    /// The job has not run, nobody else will run it, and it stays alive until its latch is down.
    #[inline]
    pub(crate) unsafe fn new(job: NonNull<Header>) -> Self {
        Self(job)
    }

    #[inline]
    pub(crate) fn address(&self) -> usize {
        self.0.addr().get()
    }

    /// Runs the body, and keeps its result or panic for the owner.
    #[inline]
    pub(crate) fn run(self) -> Finished {
        // SAFETY: the job is alive until its latch is down.
        let header = unsafe { self.0.as_ref() };
        // SAFETY: `Job::new` paired the function with the job, and this is its only run.
        let run = || unsafe { (header.run)(self.0) };
        let panic = unwind::catch(|| header.origin.resume(run)).err();
        // SAFETY: the owner does not look before the latch is down.
        unsafe { header.panic.for_writing().cast::<Option<Payload>>().write(panic) };
        // SAFETY: the latch's one count is this run's.
        unsafe { Finished::new(NonNull::from(&header.latch)) }
    }
}
