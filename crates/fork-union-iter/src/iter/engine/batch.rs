//! Keeping some items and not others without a branch on each.

use std::mem;

use crate::iter::plumbing::Folder;

const CAPACITY: usize = 128;

/// How many candidates show whether a test is predictable.
const SAMPLE: usize = 64;

/// A test whose rarer outcome takes fewer of the sample than this is predictable enough to branch on.
const RARE: usize = 5;

/// Whether writing an item that is then not kept costs less than a mispredicted branch. A folder
/// that only computes needs no batch: the compiler removes its branch.
pub(crate) const fn wants_batches<T, F: Folder<T>>() -> bool {
    F::STORES && !F::CAN_STOP && size_of::<T>() <= 16 && !mem::needs_drop::<T>()
}

/// Whether there may be enough `items` to repay setting up a batch.
pub(crate) fn fills_batch(items: &impl Iterator) -> bool {
    items.size_hint().1.is_none_or(|most| most >= CAPACITY)
}

/// A folder after [`sift`].
pub(crate) enum Sifted<F> {
    All(F),
    /// The remaining candidates are better served by a plain filter.
    Some(F),
}

/// Feeds `next` the candidates that are `Some`, unless they are few or prove predictable.
#[inline]
pub(crate) fn sift<T, F: Folder<T>>(
    mut candidates: impl Iterator<Item = Option<T>>,
    next: F,
) -> Sifted<F> {
    if !fills_batch(&candidates) {
        return Sifted::Some(next);
    }
    let mut batch = Batch::new(next);
    let (mut cursor, mut seen) = (0, 0_u64);
    let is_predictable = candidates.any(|candidate| {
        cursor = batch.offer(cursor, candidate);
        seen += 1;
        seen == SAMPLE as u64 && cursor.min(SAMPLE - cursor) < RARE
    });
    let next = batch.finish(cursor);
    if is_predictable { Sifted::Some(next) } else { Sifted::All(next) }
}

/// Gathers items for a folder that cannot stop. Every candidate is written to the next slot, and
/// only a kept one moves the cursor on. The caller holds the cursor, so that it stays in a register.
pub(crate) struct Batch<T, F> {
    slots: [Option<T>; CAPACITY],
    /// `None` only while it is being fed.
    next: Option<F>,
}

impl<T, F: Folder<T>> Batch<T, F> {
    #[inline]
    pub(crate) fn new(next: F) -> Self {
        Self { slots: [const { None }; CAPACITY], next: Some(next) }
    }

    /// Takes a candidate at `cursor`, which starts at 0, and returns the next cursor.
    #[inline]
    pub(crate) fn offer(&mut self, cursor: usize, candidate: Option<T>) -> usize {
        let len = cursor + usize::from(candidate.is_some());
        self.slots[cursor % CAPACITY] = candidate;
        if len < CAPACITY {
            return len;
        }
        self.flush(len);
        0
    }

    pub(crate) fn finish(mut self, cursor: usize) -> F {
        self.flush(cursor);
        self.next.expect("the folder is put back after each batch")
    }

    #[inline(never)]
    fn flush(&mut self, len: usize) {
        let items = self.slots[..len].iter_mut().map(take_kept);
        self.next = self.next.take().map(|next| next.consume_iter(items));
    }
}

fn take_kept<T>(slot: &mut Option<T>) -> T {
    slot.take().expect("the cursor passes only kept items")
}
