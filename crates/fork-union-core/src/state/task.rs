//! A queued closure. Small ones are stored inline, so that most spawns allocate nothing.

use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::frame::Ancestor;
use super::latch::{Group, Member};
use crate::sys::trace;

/// Room for a slice and a reference.
type Storage = [MaybeUninit<usize>; 3];

/// The group that a task counts in, through a pointer that may reach the scope around it.
pub(crate) type GroupPointer = Option<NonNull<Group>>;

/// A closure with its type erased. It has no destructor, because the pool runs every task.
pub(crate) struct Body {
    run: unsafe fn(*const Storage, GroupPointer),
    storage: Storage,
}

impl Body {
    /// # Safety
    /// It runs while everything that `body` borrows is alive.
    #[inline]
    pub(crate) unsafe fn new(body: impl FnOnce(GroupPointer) + Send) -> Self {
        // SAFETY: carrying the caller's span borrows nothing more.
        unsafe { Self::inline_or_boxed(trace::carry(body)) }
    }

    /// # Safety
    /// As for `new`.
    #[inline]
    unsafe fn inline_or_boxed<F: FnOnce(GroupPointer) + Send>(body: F) -> Self {
        if const { size_of::<F>() <= size_of::<Storage>() && align_of::<F>() <= align_of::<Storage>() }
        {
            // SAFETY: it fits, and the caller answers for its borrows.
            unsafe { Self::inline(body) }
        } else {
            let boxed = Box::new(body);
            // SAFETY: a box is one word, and the caller answers for its borrows.
            unsafe { Self::inline(boxed) }
        }
    }

    /// # Safety
    /// As for `new`, and `F` fits the size and alignment of [`Storage`].
    #[inline]
    unsafe fn inline<F: FnOnce(GroupPointer) + Send>(body: F) -> Self {
        let mut storage = [MaybeUninit::uninit(); 3];
        // SAFETY: the caller has checked that it fits.
        unsafe { storage.as_mut_ptr().cast::<F>().write(body) };
        // SAFETY: `run` passes the storage filled above, and only once.
        Self { run: |storage, group| unsafe { storage.cast::<F>().read() }(group), storage }
    }

    #[inline]
    pub(crate) fn run(self, group: GroupPointer) {
        // SAFETY: the function was made for this storage, and `self` is consumed.
        unsafe { (self.run)(&raw const self.storage, group) }
    }
}

pub(crate) struct Task {
    pub(crate) body: Body,
    /// `None` if it is detached.
    pub(crate) member: Option<Member>,
}

impl Task {
    #[inline]
    pub(crate) fn is_under(&self, ancestor: Ancestor) -> bool {
        self.member.as_ref().is_some_and(|member| member.group().frame.descends_from(ancestor))
    }

    /// Whether it starts work of its own, rather than being part of a scope's.
    #[inline]
    pub(crate) fn is_root(&self) -> bool {
        self.member.as_ref().is_none_or(|member| member.group().is_call)
    }
}
