//! Waiting until a count of unfinished work falls to zero.
//!
//! # Memory orderings
//! Each piece of work releases its results as it counts down, and the waiter acquires them when it
//! reads zero. The waiter's parker travels the other way, with the `SLEEPING` bit.

use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use super::frame::Frame;
use crate::sys::park::Parker;
use crate::sys::sync::{AcqRel, Acquire, AtomicPtr, AtomicUsize, Relaxed, Release, UnsafeCell};
use crate::sys::unwind::{self, Payload};

/// Something that one thread waits for.
pub(crate) trait Event {
    fn has_happened(&self) -> bool;

    /// Sees to it that `parker` is unparked once it happens, unless it has by the time this returns.
    fn subscribe(&self, parker: &'static Parker);
}

/// Set once the waiter has subscribed. It keeps the latch alive until the last worker has read the parker.
const SLEEPING: usize = 1;
const ONE: usize = 2;

/// A count with one waiter. It is never raised from zero once that has begun to wait.
pub(crate) struct Latch {
    state: AtomicUsize,
    parker: UnsafeCell<MaybeUninit<&'static Parker>>,
}

// SAFETY: the one waiter writes `parker` before it sets `SLEEPING`, and others read it only after.
unsafe impl Sync for Latch {}

impl Latch {
    #[inline(always)]
    pub(crate) fn new(count: usize) -> Self {
        Self {
            state: AtomicUsize::new(count * ONE),
            parker: UnsafeCell::new(MaybeUninit::uninit()),
        }
    }

    /// Relaxed: publishing the new work orders this before its end.
    #[inline]
    pub(crate) fn add(&self, count: usize) {
        self.state.fetch_add(count * ONE, Relaxed);
    }

    /// # Safety
    /// The caller's work is counted in the latch, which is therefore alive. It may be freed as soon
    /// as the count is down, so it is passed as a pointer.
    #[inline]
    pub(crate) unsafe fn count_down(this: NonNull<Self>, count: usize) {
        // SAFETY: the latch is alive until the operation below, and only the atomic stays borrowed.
        let state = unsafe { &(*this.as_ptr()).state };
        if state.fetch_sub(count * ONE, AcqRel) == count * ONE + SLEEPING {
            // SAFETY: `SLEEPING` keeps the waiter from leaving.
            let parker = unsafe { &(*this.as_ptr()).parker }.for_reading();
            // SAFETY: the waiter wrote it before it set `SLEEPING`.
            let parker = unsafe { parker.cast::<&'static Parker>().read() };
            state.store(0, Release);
            parker.unpark();
        }
    }
}

impl Event for Latch {
    #[inline]
    fn has_happened(&self) -> bool {
        self.state.load(Acquire) == 0
    }

    fn subscribe(&self, parker: &'static Parker) {
        let state = self.state.load(Acquire);
        if state != 0 && state & SLEEPING == 0 {
            // SAFETY: nobody reads it before `SLEEPING` is set, which only this thread does.
            unsafe { self.parker.for_writing().write(MaybeUninit::new(parker)) };
            if self.state.fetch_add(SLEEPING, AcqRel) == 0 {
                self.state.store(0, Relaxed);
            }
        }
    }
}

/// The tasks of one scope, call or broadcast: where they run, how many are left, and their first panic.
pub(crate) struct Group {
    pub(crate) latch: Latch,
    pub(crate) frame: Frame,
    /// Whether it is a call that was handed over.
    pub(crate) is_call: bool,
    /// Relaxed: the latch publishes it.
    panic: AtomicPtr<Payload>,
}

impl Group {
    #[inline]
    pub(crate) fn new(frame: Frame, count: usize, is_call: bool) -> Self {
        Self { latch: Latch::new(count), frame, is_call, panic: AtomicPtr::new(ptr::null_mut()) }
    }

    #[cold]
    pub(crate) fn keep_panic(&self, payload: Payload) {
        let boxed = Box::into_raw(Box::new(payload));
        if self.panic.compare_exchange(ptr::null_mut(), boxed, Relaxed, Relaxed).is_err() {
            // SAFETY: it was boxed above, and not stored.
            unwind::discard(*unsafe { Box::from_raw(boxed) });
        }
    }

    /// Raises the first panic, if there was one, once all tasks have ended.
    #[inline]
    pub(crate) fn resume_panic(&self) {
        if !self.panic.load(Relaxed).is_null() {
            assert!(self.latch.has_happened(), "a group's panic waits for its tasks");
            // SAFETY: `keep_panic` boxed it, the latch has published it, and the swap takes it once.
            let payload = unsafe { Box::from_raw(self.panic.swap(ptr::null_mut(), Relaxed)) };
            std::panic::resume_unwind(*payload);
        }
    }
}

/// One count in a [`Group`], which keeps the group alive.
#[must_use]
pub(crate) struct Member(NonNull<Group>);

// SAFETY: it stands for a `&Group`, which is `Sync`.
unsafe impl Send for Member {}

impl Member {
    /// # Safety
    /// The group has a count that nothing else will take down, and its owner waits for its latch.
    #[inline]
    pub(crate) unsafe fn new(group: NonNull<Group>) -> Self {
        Self(group)
    }

    #[inline]
    pub(crate) fn pointer(&self) -> NonNull<Group> {
        self.0
    }

    #[inline]
    pub(crate) fn group(&self) -> &Group {
        // SAFETY: this count keeps it alive.
        unsafe { self.0.as_ref() }
    }

    /// Turns into the means to take the count down.
    #[inline]
    pub(crate) fn finish(self) -> Finished {
        // SAFETY: this count keeps the group alive.
        let latch = unsafe { &raw mut (*self.0.as_ptr()).latch };
        Finished { latch: NonNull::new(latch), count: 1 }
    }
}

/// Work that has ended. Dropping this tells whoever waits for it.
#[must_use]
pub(crate) struct Finished {
    latch: Option<NonNull<Latch>>,
    count: usize,
}

impl Finished {
    pub(crate) const UNAWAITED: Self = Self { latch: None, count: 0 };

    /// # Safety
    /// The latch has a count that nothing else will take down, and is alive until it is zero.
    #[inline]
    pub(super) unsafe fn new(latch: NonNull<Latch>) -> Self {
        Self { latch: Some(latch), count: 1 }
    }

    /// Whether `member` counts in the same latch, so that telling can wait until that has ended too.
    #[inline]
    pub(crate) fn is_with(&self, member: &Member) -> bool {
        self.latch == Some(NonNull::from(&member.group().latch))
    }

    /// Takes on `other`, so that both are told in one step if they can be.
    #[inline]
    pub(crate) fn absorb(&mut self, mut other: Self) {
        if self.latch == other.latch {
            self.count += other.count;
            other.latch = None;
        } else {
            *self = other;
        }
    }
}

impl Drop for Finished {
    #[inline]
    fn drop(&mut self) {
        if let Some(latch) = self.latch {
            // SAFETY: this owns that many of the latch's counts.
            unsafe { Latch::count_down(latch, self.count) };
        }
    }
}
