//! Keeping some items and not others without a branch on each.
//!
//! A filter passes its rejects on as gaps, and the batch forms only in front of the folder that
//! stores. So each item has been through every closure of the chain before the next one starts.

use std::mem::{self, MaybeUninit};

use crate::iter::plumbing::Folder;

const CAPACITY: usize = 128;

/// How many candidates pass between two looks at the room that is left.
const STRIDE: usize = 8;

/// Whether writing an item that is then not kept costs less than a mispredicted branch. A folder
/// that only computes needs no batch: the compiler removes its branch.
pub(crate) const fn wants_batches<T, F: Folder<T>>() -> bool {
    F::STORES && !F::CAN_STOP && size_of::<T>() <= 16 && !mem::needs_drop::<T>()
}

/// Feeds `next` the candidates that are `Some`.
#[inline]
pub(crate) fn sift<T, F: Folder<T>>(
    mut candidates: impl Iterator<Item = Option<T>>,
    mut next: F,
) -> F {
    let mut slots = Slots::new();
    let mut batch = Batch::new(&mut slots);
    while stride(&mut candidates, |candidate| batch.offer(candidate)) {
        next = batch.make_room(next);
    }
    batch.flush(next)
}

/// Passes `offer` as many items as a batch has room for at once, and tells whether there may be more.
#[inline]
pub(crate) fn stride<T>(items: &mut impl Iterator<Item = T>, mut offer: impl FnMut(T)) -> bool {
    // A count that is known beforehand lets the loop unroll.
    if items.size_hint().0 < STRIDE {
        return items.next().map(offer).is_some();
    }
    for _ in 0..STRIDE {
        let Some(item) = items.next() else { return false };
        offer(item);
    }
    true
}

/// The room of a [`Batch`]. It is kept apart so that the length can stay in a register.
pub(crate) struct Slots<T>([MaybeUninit<T>; CAPACITY]);

impl<T> Slots<T> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self([const { MaybeUninit::uninit() }; CAPACITY])
    }
}

/// Gathers items for a folder that cannot stop. Every candidate is written to the next slot, and
/// only a kept one adds to the length.
///
/// A panic forgets the gathered items, so it is for those that [`wants_batches`] admits.
pub(crate) struct Batch<'s, T> {
    slots: &'s mut Slots<T>,
    /// How many slots hold items.
    len: usize,
}

impl<'s, T> Batch<'s, T> {
    #[inline]
    pub(crate) fn new(slots: &'s mut Slots<T>) -> Self {
        Self { slots, len: 0 }
    }

    #[inline]
    pub(crate) fn offer(&mut self, candidate: Option<T>) {
        let is_kept = candidate.is_some();
        self.slots.0[self.len] = candidate.map_or(MaybeUninit::uninit(), MaybeUninit::new);
        self.len += usize::from(is_kept);
    }

    /// Makes room for another [`stride`].
    #[inline]
    pub(crate) fn make_room<F: Folder<T>>(&mut self, next: F) -> F {
        if self.len <= CAPACITY - STRIDE { next } else { self.flush(next) }
    }

    #[inline]
    pub(crate) fn flush<F: Folder<T>>(&mut self, next: F) -> F {
        // SAFETY: these slots hold items, which the batch gives up with its length.
        unsafe { pass_on(&self.slots.0[..mem::take(&mut self.len)], next) }
    }
}

/// # Safety
/// Each slot holds an item that nothing else will read.
#[inline(never)]
unsafe fn pass_on<T, F: Folder<T>>(slots: &[MaybeUninit<T>], next: F) -> F {
    // SAFETY: the caller gives up the item in each slot, and the iterator reads each slot once.
    next.consume_iter(slots.iter().map(|slot| unsafe { slot.assume_init_read() }))
}
