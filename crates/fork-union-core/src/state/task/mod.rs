//! A queued closure. Small ones are stored inline, so that most spawns allocate nothing.

mod list;

use std::mem::MaybeUninit;

pub(crate) use list::{Pick, TaskList};

use super::frame::FrameId;

/// What a [`Task`] can hold.
pub(crate) trait Body: Send + Sized {
    /// Runs, given the frame of the lane that it was queued in.
    fn run(self, lane: FrameId);

    /// Tells this task from all others, if someone may want to find it in a queue.
    fn name(&self) -> FrameId {
        FrameId::NONE
    }
}

impl<F: FnOnce(FrameId) + Send> Body for F {
    fn run(self, lane: FrameId) {
        self(lane);
    }
}

struct Boxed<B>(Box<B>);

impl<B: Body> Body for Boxed<B> {
    fn run(self, lane: FrameId) {
        (*self.0).run(lane);
    }

    fn name(&self) -> FrameId {
        self.0.name()
    }
}

type Word = MaybeUninit<usize>;

/// Room for two slices and two references.
const WORDS: usize = 6;

type Storage = [Word; WORDS];

struct Methods {
    /// How much of the storage the body fills.
    words: usize,
    run: unsafe fn(*const Storage, FrameId),
    name: unsafe fn(*const Storage) -> FrameId,
}

/// It has no destructor, because the pool runs every task.
pub(crate) struct Task {
    methods: &'static Methods,
    /// In a cell, since a body may have interior mutability.
    body: std::cell::UnsafeCell<Storage>,
}

impl Task {
    #[inline]
    pub(crate) fn new(body: impl Body + 'static) -> Self {
        // SAFETY: it borrows nothing.
        unsafe { Self::borrowing(body) }
    }

    /// # Safety
    /// The task runs, if at all, while everything that `body` borrows is alive.
    #[inline]
    pub(crate) unsafe fn borrowing<B: Body>(body: B) -> Self {
        if const { size_of::<B>() <= size_of::<Storage>() && align_of::<B>() <= align_of::<Storage>() }
        {
            // SAFETY: it fits.
            unsafe { Self::inline(body) }
        } else {
            // SAFETY: a box is one word.
            unsafe { Self::inline(Boxed(Box::new(body))) }
        }
    }

    /// # Safety
    /// As for `borrowing`, and `B` fits the size and alignment of [`Storage`].
    #[inline]
    unsafe fn inline<B: Body>(body: B) -> Self {
        let methods = &const {
            Methods {
                words: size_of::<B>().div_ceil(size_of::<Word>()),
                // SAFETY: `Task::run` passes the storage filled below, and only once.
                run: |storage, lane| unsafe { storage.cast::<B>().read() }.run(lane),
                // SAFETY: `Task::name` passes the storage filled below.
                name: |storage| unsafe { &*storage.cast::<B>() }.name(),
            }
        };
        let mut storage = [Word::uninit(); WORDS];
        // SAFETY: it fits, by the contract.
        unsafe { storage.as_mut_ptr().cast::<B>().write(body) };
        Self { methods, body: storage.into() }
    }

    #[inline]
    pub(crate) fn run(self, lane: FrameId) {
        // SAFETY: the methods were made for this body, and `self` is consumed.
        unsafe { (self.methods.run)(self.body.get(), lane) }
    }

    fn name(&self) -> FrameId {
        // SAFETY: the methods were made for this body.
        unsafe { (self.methods.name)(self.body.get()) }
    }
}
