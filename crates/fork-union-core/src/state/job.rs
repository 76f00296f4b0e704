//! A closure on its owner's stack that another thread may run.

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::frame::{Frame, FrameId, Lineage};
use super::wanted::{FirstSeen, Wanted};
use crate::sys::sync::{Acquire, AtomicBool, SeqCst, UnsafeCell};
use crate::sys::unwind::{self, Payload};

/// The borrowed seat whose call a job is part of, if any. That seat stays lent until the job is done.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Origin(pub(crate) u16);

impl Origin {
    pub(crate) const NONE: Self = Self(u16::MAX);
}

/// The part of a job that does not depend on its closure.
#[repr(C)]
pub(crate) struct Header {
    frame: Frame,
    /// Takes the job and an argument whose type the job's creator and runner agree on.
    run: unsafe fn(JobRef, *const ()),
    done: AtomicBool,
    /// Whether a thread that waits for something else may run this as a last resort.
    rescuable: bool,
    origin: Origin,
    first_seen: UnsafeCell<FirstSeen>,
    /// Kept here so that catching it is compiled once, not for each closure. The owner always takes it.
    panic: UnsafeCell<ManuallyDrop<Option<Payload>>>,
}

/// Aligned, so that a thief fetches as few lines as possible and none that the owner is writing.
#[repr(C, align(64))]
pub(crate) struct Job<F, R> {
    header: Header,
    stage: UnsafeCell<Stage<F, R>>,
}

/// The closure until it runs, then its result if it returned. A job runs exactly once, so it needs no tag.
#[repr(C)]
union Stage<F, R> {
    body: ManuallyDrop<F>,
    result: ManuallyDrop<R>,
}

/// A job with its types erased. Raw, since the job may be freed as soon as it is done.
#[derive(Clone, Copy)]
pub(crate) struct JobRef(pub(crate) NonNull<Header>);

// SAFETY: `Job::new` demands a closure and a result that are `Send`.
unsafe impl Send for JobRef {}

impl<F: Send, R: Send> Job<F, R> {
    /// The running work must keep the job on its stack, and see that it runs.
    #[inline(always)]
    pub(crate) fn new<A>(origin: Origin, rescuable: bool, body: F) -> Self
    where
        F: FnOnce(&A) -> R,
    {
        let header = Header {
            frame: Frame::below_current(),
            run: Self::run::<A>,
            done: AtomicBool::new(false),
            rescuable,
            origin,
            first_seen: UnsafeCell::new(FirstSeen::NEVER),
            panic: UnsafeCell::new(ManuallyDrop::new(None)),
        };
        Self { header, stage: UnsafeCell::new(Stage { body: ManuallyDrop::new(body) }) }
    }

    #[inline(always)]
    pub(crate) fn erased(&self) -> JobRef {
        JobRef(NonNull::from(self).cast())
    }

    unsafe fn run<A>(job: JobRef, argument: *const ())
    where
        F: FnOnce(&A) -> R,
    {
        // SAFETY: `new` pairs this function with a job of this type, which `JobRef::run` keeps alive.
        let job = unsafe { job.0.cast::<Self>().as_ref() };
        // SAFETY: `JobRef::run` passes a reference to the type given to `new`.
        let argument = unsafe { &*argument.cast::<A>() };
        let stage = job.stage.for_writing();
        // SAFETY: this is the job's only run, so the stage holds the body and nobody else uses it.
        let result = unsafe { stage.cast::<F>().read() }(argument);
        // SAFETY: the owner does not look before this run has ended.
        unsafe { job.stage.for_writing().cast::<R>().write(result) };
    }

    /// # Safety
    /// [`JobRef::take_panic`] has found none. Called only once.
    #[inline(always)]
    pub(crate) unsafe fn result(&self) -> R {
        // SAFETY: the run left it in the stage.
        unsafe { self.stage.for_reading().cast::<R>().read() }
    }
}

/// Every unsafe method needs the job to be alive: the caller is its owner, or has claimed or pinned
/// it and not yet marked it done.
impl JobRef {
    #[inline]
    pub(crate) fn frame(self) -> FrameId {
        FrameId(self.0.as_ptr().cast())
    }

    #[inline]
    unsafe fn header<'a>(self) -> &'a Header {
        // SAFETY: the job is alive.
        unsafe { self.0.as_ref() }
    }

    /// Runs the closure and keeps its result or panic.
    ///
    /// # Safety
    /// Also, this is the only run, and `A` is the type given to [`Job::new`].
    #[inline]
    pub(crate) unsafe fn run<A>(self, argument: &A) {
        // SAFETY: the job is alive.
        let header = unsafe { self.header() };
        // SAFETY: by this method's contract.
        let run = || unsafe { (header.run)(self, std::ptr::from_ref(argument).cast()) };
        if let Err(payload) = unwind::catch(run) {
            // SAFETY: the owner does not look before this run has ended.
            unsafe { header.panic.for_writing().write(ManuallyDrop::new(Some(payload))) };
        }
    }

    /// # Safety
    /// Also, the job has run, on this thread or before [`is_done`](Self::is_done) said so. Called once.
    #[inline]
    pub(crate) unsafe fn take_panic(self) -> Option<Payload> {
        // SAFETY: the job is alive.
        let panic = unsafe { self.header() }.panic.for_reading();
        // SAFETY: the run has ended, and nothing reads it again.
        ManuallyDrop::into_inner(unsafe { panic.read() })
    }

    #[inline]
    pub(crate) unsafe fn is_done(self) -> bool {
        // SAFETY: the job is alive.
        unsafe { self.header() }.done.load(Acquire) // Pairs with `Ran::report`.
    }

    /// # Safety
    /// Also, the caller has pinned the job, so nobody else is in this method.
    pub(super) unsafe fn is_wanted(self, wanted: Wanted) -> bool {
        // SAFETY: the job is alive.
        let header = unsafe { self.header() };
        match wanted {
            Wanted::Anything => true,
            // SAFETY: the job is alive, and so is its frame.
            Wanted::Below(ancestor) => unsafe { Lineage::new(self.frame()) }.is_below(ancestor),
            Wanted::Stuck { .. } if !header.rescuable => false,
            Wanted::Stuck { .. } => {
                // SAFETY: the pin makes the access exclusive.
                unsafe { &mut *header.first_seen.for_writing() }.was_long_ago()
            }
        }
    }
}

/// A job that this thread has taken from a slot. Its owner waits until it is run and reported.
#[must_use]
pub(crate) struct Claimed(pub(super) JobRef);

impl Claimed {
    pub(crate) fn frame(&self) -> FrameId {
        self.0.frame()
    }

    #[inline]
    pub(crate) fn origin(&self) -> Origin {
        // SAFETY: the job is not reported yet.
        unsafe { self.0.header() }.origin
    }

    /// Runs the job under its own frame.
    ///
    /// # Safety
    /// `A` is the type given to [`Job::new`].
    #[inline]
    pub(crate) unsafe fn run<A>(self, argument: &A) -> Ran {
        // SAFETY: the job is not reported yet, and its owner's own frames are waiting for it.
        let lineage = unsafe { Lineage::new(self.0.frame()) };
        // SAFETY: by the contract, and a job is claimed only once.
        lineage.enter(|| unsafe { self.0.run(argument) });
        Ran(self.0)
    }
}

/// A claimed job that has run.
#[must_use]
pub(crate) struct Ran(JobRef);

impl Ran {
    /// Tells the owner, which may free the job at once. Returns what the owner was waiting for.
    #[inline]
    pub(crate) fn report(self) -> FrameId {
        // SAFETY: the job is not reported yet. Only the flag stays borrowed while the owner frees it.
        let done = unsafe { &(*self.0.0.as_ptr()).done };
        // Releases the outcome to `is_done`. SeqCst, as the check for a sleeping owner follows.
        done.store(true, SeqCst);
        self.0.frame()
    }
}
