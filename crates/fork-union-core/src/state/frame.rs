//! What descends from what.
//!
//! Each loop, scope, call, task and stolen `join` half runs in a *frame*, which points to the frame
//! that it was started from, across threads and pools. Offered work names its frame, so a waiting
//! thread can tell whether it descends from the thing waited for.
//!
//! Frames are reused but never freed, so a thief may read any of them at any time, and nobody waits
//! for a thief that is only looking. What it reads is true as long as the offer stands, because then
//! all of the offer's frames are in use. Taking the offer proves that it stood.
//!
//! # Memory orderings
//! A frame is written before the work that names it is published with `Release`, so its fields are
//! `Relaxed`.

use std::ptr;

use crate::sys::sync::{AtomicRef, AtomicUsize, Relaxed};

/// The memory of one frame.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Node {
    parent: AtomicRef<Node>,
    /// An ancestor, chosen as in a skew-binary list so that any other is O(log depth) steps away.
    jump: AtomicRef<Node>,
    depth: AtomicUsize,
    id: AtomicUsize,
    traits: AtomicUsize,
    task_pool: AtomicUsize,
    /// The node that its thread uses for the next frame in.
    pub(super) next: AtomicRef<Node>,
}

/// What a frame passes on to its descendants: some flags, and the address of the borrowed seat
/// whose call they are part of, if any.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Traits(usize);

impl Traits {
    pub(crate) const NONE: Self = Self(0);
    /// Inside `isolate`.
    pub(crate) const ISOLATED: Self = Self(1);
    /// Inside a background task or an invitation, which unrelated code may be waiting for.
    pub(crate) const IN_TASK: Self = Self(2);
    /// Inside a loop with enough items for every thread.
    pub(crate) const CROWDED: Self = Self(4);
    /// Inside a broadcast's turn on a seat that an isolated thread has lent, and must get back.
    pub(crate) const ON_LOAN: Self = Self(8);
    const FLAGS: usize = 15;

    #[inline]
    pub(crate) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// What code that runs on top of this code's stack must observe too.
    #[inline]
    pub(crate) fn of_stack(self) -> Self {
        Self(self.0 & (Self::ISOLATED.0 | Self::IN_TASK.0 | Self::ON_LOAN.0))
    }

    #[inline]
    pub(crate) fn has(self, flag: Self) -> bool {
        self.0 & flag.0 == flag.0
    }

    #[inline]
    pub(crate) fn on_borrowed<S>(self, seat: &S) -> Self {
        const { assert!(align_of::<S>() > Self::FLAGS) };
        Self(self.0 & Self::FLAGS | ptr::from_ref(seat).addr())
    }

    pub(crate) fn is_on_borrowed<S>(self, seat: &S) -> bool {
        self == self.on_borrowed(seat)
    }
}

/// How a new frame differs from its parent.
#[derive(Clone, Copy)]
pub(crate) struct Child {
    pub(crate) parent: Frame,
    /// The address of the job or task that it runs, if others know it by that, or else 0.
    pub(crate) id: usize,
    pub(crate) traits: Traits,
    /// If it runs a detached task, an address that stands for the task's pool. Otherwise
    /// [`NO_POOL`](Self::NO_POOL) or 0.
    pub(crate) task_pool: usize,
}

impl Child {
    /// For an invitation, which begins a task of its own but is not detached.
    pub(crate) const NO_POOL: usize = 1;
}

/// Names a frame, which need not exist yet.
#[derive(Clone, Copy)]
pub(crate) struct Ancestor {
    pub(crate) depth: usize,
    pub(crate) id: usize,
}

impl Ancestor {
    /// Nothing descends from it.
    pub(crate) const NONE: Self = Self::of_all_with(Traits::NONE);

    /// Stands for every frame that has `flag`.
    pub(crate) const fn of_all_with(flag: Traits) -> Self {
        Self { depth: usize::MAX, id: flag.0 }
    }
}

/// A frame, or the root that stands for code outside all of them.
#[derive(Clone, Copy)]
pub(crate) struct Frame(pub(super) Option<&'static Node>);

impl PartialEq for Frame {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.map(ptr::from_ref) == other.0.map(ptr::from_ref)
    }
}

impl Frame {
    pub(crate) const ROOT: Self = Self(None);

    /// Makes `node` the frame `child`. A warm program makes the same frames again and again, so
    /// writing only what differs keeps them in every cache.
    #[inline]
    pub(super) fn write(node: &'static Node, child: Child) -> Self {
        let Child { parent, id, traits, task_pool } = child;
        let (depth, once) = (parent.depth(), parent.jump());
        let twice = once.jump();
        let is_even = depth - once.depth() == once.depth() - twice.depth();
        node.parent.update(parent.0);
        node.jump.update(if is_even { twice } else { parent }.0);
        let id = if id == 0 { ptr::from_ref(node).addr() } else { id };
        let update = |field: &AtomicUsize, value| {
            if field.load(Relaxed) != value {
                field.store(value, Relaxed);
            }
        };
        update(&node.depth, depth + 1);
        update(&node.id, id);
        update(&node.traits, traits.0);
        update(&node.task_pool, task_pool);
        Self(Some(node))
    }

    #[inline]
    fn read(self, field: impl FnOnce(&Node) -> &AtomicUsize) -> usize {
        self.0.map_or(0, |node| field(node).load(Relaxed))
    }

    #[inline]
    fn depth(self) -> usize {
        self.read(|node| &node.depth)
    }

    #[inline]
    fn jump(self) -> Self {
        Self(self.0.and_then(|node| node.jump.get()))
    }

    pub(crate) fn parent(self) -> Self {
        Self(self.0.and_then(|node| node.parent.get()))
    }

    #[inline]
    pub(crate) fn traits(self) -> Traits {
        Traits(self.read(|node| &node.traits))
    }

    /// A plain frame under this one.
    #[inline]
    pub(crate) fn child(self) -> Child {
        Child { parent: self, id: 0, traits: self.traits(), task_pool: 0 }
    }

    #[inline]
    pub(crate) fn as_ancestor(self) -> Ancestor {
        Ancestor { depth: self.depth(), id: self.read(|node| &node.id) }
    }

    /// The frame under this one in which a thief runs the job at address `id`.
    pub(crate) fn child_ancestor(self, id: usize) -> Ancestor {
        Ancestor { depth: self.depth() + 1, id }
    }

    /// Whether this is `ancestor` or lies under it. It ends even if the frames are being reused.
    pub(crate) fn descends_from(mut self, ancestor: Ancestor) -> bool {
        if ancestor.depth == usize::MAX {
            return self.traits().0 & ancestor.id != 0;
        }
        let mut depth = self.depth();
        while depth > ancestor.depth {
            let jump = self.jump();
            self = if jump.depth() >= ancestor.depth { jump } else { self.parent() };
            if std::mem::replace(&mut depth, self.depth()) <= depth {
                return false;
            }
        }
        depth == ancestor.depth && self.read(|node| &node.id) == ancestor.id
    }

    /// This and its ancestors. Only for the frame of running code, whose chain cannot change.
    fn chain(self) -> impl Iterator<Item = &'static Node> {
        std::iter::successors(self.0, |node| node.parent.get())
    }

    /// Whether the code running in this frame is part of the task at address `id`.
    pub(crate) fn is_in_task(self, id: usize) -> bool {
        self.traits().has(Traits::IN_TASK) && self.chain().any(|node| node.id.load(Relaxed) == id)
    }

    /// Where the innermost task begins that the code running in this frame is part of, or on top of.
    pub(crate) fn task_root(self) -> Ancestor {
        let begins_task = |frame: &Self| {
            frame.read(|node| &node.task_pool) != 0 || !frame.parent().traits().has(Traits::IN_TASK)
        };
        let root = self.chain().map(|node| Self(Some(node))).find(begins_task);
        root.map_or(Ancestor::NONE, Self::as_ancestor)
    }

    /// Whether the code running in this frame is part of a detached task of `pool`.
    pub(crate) fn is_in_task_of(self, pool: usize) -> bool {
        self.chain().any(|node| node.task_pool.load(Relaxed) == pool)
    }
}

#[derive(Default)]
pub(crate) struct AtomicFrame(AtomicRef<Node>);

impl AtomicFrame {
    #[inline(always)]
    pub(crate) fn get(&self) -> Frame {
        Frame(self.0.get())
    }

    #[inline(always)]
    pub(crate) fn set(&self, frame: Frame) {
        self.0.set(frame.0);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_frame_descends_from_exactly_its_ancestors() {
        static NODES: std::sync::LazyLock<Vec<Node>> =
            std::sync::LazyLock::new(|| (0..300).map(|_| Node::default()).collect());
        // A trunk of 200 frames, and a branch of 100 from its middle.
        let parent_of = |index: usize| if index == 200 { Some(99) } else { index.checked_sub(1) };
        let mut frames: Vec<Frame> = Vec::new();
        for (index, node) in NODES.iter().enumerate() {
            let parent = parent_of(index).map_or(Frame::ROOT, |parent| frames[parent]);
            frames.push(Frame::write(node, parent.child()));
        }
        for (lower, upper) in (0..300).flat_map(|a| (0..300).map(move |b| (a, b))) {
            let expected =
                std::iter::successors(Some(lower), |&i| parent_of(i)).any(|i| i == upper);
            assert_eq!(frames[lower].descends_from(frames[upper].as_ancestor()), expected);
        }
    }
}
