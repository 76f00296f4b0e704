//! Lineage: which call each piece of work descends from.
//!
//! A frame belongs to something that a thread can wait for. It outlives all its descendants, since
//! nothing that blocks returns before them, so whoever keeps a piece of work from finishing may
//! follow its chain of parents.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr;

use crate::sys::sync::{AtomicPtr, Relaxed, per_thread};

per_thread! {
    // What the running work descends from. Only `Lineage::enter` sets it.
    static CURRENT: Cell<FrameId> = Cell::new(FrameId::NONE);
}

#[derive(Default)]
pub(crate) struct Frame {
    /// Relaxed throughout: it is set before the frame has descendants, and whatever hands one of
    /// those to another thread publishes it.
    parent: AtomicPtr<Frame>,
}

impl Frame {
    /// A child of the running work, for something that ends before that work does.
    #[inline]
    pub(super) fn below_current() -> Self {
        Self { parent: AtomicPtr::new(CURRENT.with(Cell::get).0.cast_mut()) }
    }

    #[inline]
    pub(crate) fn id(&self) -> FrameId {
        FrameId(self)
    }

    /// Whether [`enter_as_child`](Self::enter_as_child) has begun, under some work. Only a hint.
    pub(crate) fn is_entered(&self) -> bool {
        !self.parent.load(Relaxed).is_null()
    }

    /// Runs `body` under this frame, which becomes a child of the running work. Called once.
    pub(crate) fn enter_as_child<R>(&self, body: impl FnOnce() -> R) -> R {
        self.parent.store(CURRENT.with(Cell::get).0.cast_mut(), Relaxed);
        // SAFETY: the frame is borrowed, and its parent outlives the running work.
        unsafe { Lineage::new(self.id()) }.enter(body)
    }
}

/// A frame without a parent.
#[derive(Default)]
pub(crate) struct Root(Frame);

impl Root {
    #[inline]
    pub(crate) fn lineage(&self) -> Lineage<'_> {
        // SAFETY: the frame is borrowed, and has no ancestors.
        unsafe { Lineage::new(self.0.id()) }
    }
}

/// The address of a frame, or of none. It is only for comparing: the frame may be gone.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FrameId(pub(crate) *const Frame);

// SAFETY: an address alone is plain data, and `Frame` is `Sync`.
unsafe impl Send for FrameId {}
// SAFETY: as for `Send`.
unsafe impl Sync for FrameId {}

impl FrameId {
    pub(crate) const NONE: Self = Self(ptr::null());
}

/// A frame, or none, that is alive with all its ancestors.
#[derive(Clone, Copy)]
pub(crate) struct Lineage<'a>(FrameId, PhantomData<&'a Frame>);

impl Lineage<'_> {
    /// # Safety
    /// The frame and its ancestors stay alive for as long as the result is used.
    #[inline]
    pub(super) unsafe fn new(frame: FrameId) -> Self {
        Self(frame, PhantomData)
    }

    /// Calls `body` with the lineage of the running work.
    #[inline(always)]
    pub(crate) fn with_current<R>(body: impl FnOnce(Lineage<'_>) -> R) -> R {
        body(Lineage(CURRENT.with(Cell::get), PhantomData))
    }

    #[inline]
    pub(crate) fn id(self) -> FrameId {
        self.0
    }

    /// The same frame, through a pointer that also reaches the struct around it.
    #[inline]
    pub(crate) fn through(self, outer: FrameId) -> Self {
        assert!(self.0 == outer);
        Self(outer, PhantomData)
    }

    /// Whether this is `ancestor` or descends from it.
    pub(crate) fn is_below(self, ancestor: FrameId) -> bool {
        let mut next = self.0;
        // SAFETY: the whole chain is alive.
        while let Some(frame) = unsafe { next.0.as_ref() } {
            if next == ancestor {
                return true;
            }
            next = FrameId(frame.parent.load(Relaxed));
        }
        false
    }

    /// Runs `body` as a descendant of this frame.
    #[inline(always)]
    pub(super) fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        struct Restore(FrameId);
        impl Drop for Restore {
            #[inline(always)]
            fn drop(&mut self) {
                CURRENT.with(|current| current.set(self.0));
            }
        }
        let _outer = Restore(CURRENT.with(|current| current.replace(self.0)));
        body()
    }
}
