//! The right to run counted tasks, and the duty to report them finished.

use super::frame::{FrameId, Lineage};
use super::group::Group;
use crate::sys::unwind::{self, Payload};

/// Who is waiting for a task. The values are bits of a queue's summary.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// A scope or a blocking broadcast.
    Scoped = 1,
    /// A caller that found no seat.
    Call = 2,
    /// Nobody, and later calls from outside queue behind it.
    Spawned = 4,
    /// Nobody, and all other work goes first.
    Background = 8,
}

impl Kind {
    /// The frame of a detached task is the pool's own. That of any other is a [`Group`].
    #[inline]
    pub(crate) fn is_detached(self) -> bool {
        matches!(self, Self::Spawned | Self::Background)
    }
}

/// Stands for tasks that this thread has taken. They keep their frame alive until it is finished.
#[must_use]
pub(crate) struct Ticket {
    frame: FrameId,
    kind: Kind,
    tasks: usize,
}

impl Ticket {
    /// # Safety
    /// The frame is what `kind` says, and waits for one task that only this ticket stands for. If
    /// it does not do so by counting it, the ticket is never finished.
    #[inline]
    pub(super) unsafe fn new(frame: FrameId, kind: Kind) -> Self {
        Self { frame, kind, tasks: 1 }
    }

    #[inline]
    pub(crate) fn kind(&self) -> Kind {
        self.kind
    }

    #[inline]
    pub(crate) fn tasks(&self) -> usize {
        self.tasks
    }

    #[inline]
    pub(crate) fn lineage(&self) -> Lineage<'_> {
        // SAFETY: the ticket's tasks are unfinished.
        unsafe { Lineage::new(self.frame) }
    }

    /// Runs a task's body. A panic goes to its group or, if it is detached, comes back.
    #[inline]
    pub(crate) fn run(&self, body: impl FnOnce()) -> Option<Payload> {
        let payload = self.lineage().enter(|| unwind::catch(body)).err()?;
        if self.kind.is_detached() {
            return Some(payload);
        }
        // SAFETY: the frame is a group, and is waiting for this ticket.
        unsafe { Group::record_panic(self.frame, payload) };
        None
    }

    #[inline]
    pub(crate) fn is_like(&self, frame: FrameId, kind: Kind) -> bool {
        self.frame == frame && self.kind == kind
    }

    /// Takes over the tasks of a like ticket, so that all are finished in one step.
    #[inline]
    pub(crate) fn absorb(&mut self, other: Self) {
        assert!(self.is_like(other.frame, other.kind));
        self.tasks += other.tasks;
    }

    /// Counts the tasks out of their group, if they have one. Returns it if they were its last.
    #[inline]
    pub(crate) fn finish(self) -> Option<FrameId> {
        // SAFETY: the frame is a group that counts these tasks.
        (!self.kind.is_detached() && unsafe { Group::finish(self.frame, self.tasks) })
            .then_some(self.frame)
    }
}
