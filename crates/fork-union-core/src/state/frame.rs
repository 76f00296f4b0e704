//! Lineage: which call each piece of work descends from.
//!
//! A frame belongs to something that a thread can wait for. It outlives all its descendants, since
//! nothing that blocks returns before them, so whoever keeps a piece of work from finishing may
//! follow its chain of parents.

use std::ptr;

use crate::sys::sync::{AtomicPtr, Relaxed};

pub(crate) struct Frame {
    /// Relaxed throughout: it is set before the frame has descendants, and whatever hands one of
    /// those to another thread publishes it.
    parent: AtomicPtr<Frame>,
}

/// The address of a frame, or of none. Comparing is always safe; following it is not.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FrameId(pub(crate) *const Frame);

// SAFETY: an address alone is plain data, and `Frame` is `Sync`.
unsafe impl Send for FrameId {}
// SAFETY: as for `Send`.
unsafe impl Sync for FrameId {}

impl Frame {
    #[inline]
    pub(crate) fn new(parent: FrameId) -> Self {
        Self { parent: AtomicPtr::new(parent.0.cast_mut()) }
    }

    #[inline]
    pub(crate) fn id(&self) -> FrameId {
        FrameId(self)
    }

    /// Sets the parent of a frame that has no descendants yet.
    #[inline]
    pub(crate) fn attach(&self, parent: FrameId) {
        self.parent.store(parent.0.cast_mut(), Relaxed);
    }
}

impl FrameId {
    pub(crate) const NONE: Self = Self(ptr::null());

    /// Whether this is `ancestor` or descends from it.
    ///
    /// # Safety
    /// `self` is [`NONE`](Self::NONE), or its frame stays alive during the call.
    pub(crate) unsafe fn is_below(mut self, ancestor: FrameId) -> bool {
        // SAFETY: the first frame is alive by the contract, and a parent outlives its child.
        while let Some(frame) = unsafe { self.0.as_ref() } {
            if self == ancestor {
                return true;
            }
            self = Self(frame.parent.load(Relaxed));
        }
        false
    }
}
