//! Results and mutable items for pools whose loops hand out bare indices.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, Ordering};

use crossbeam_utils::CachePadded;

use crate::abilities::Body;

/// A sum for each block, each on a cache line of its own.
///
/// Relaxed is enough, because the end of the loop orders every store before the total.
#[derive(Debug)]
pub struct Partials(Box<[CachePadded<AtomicU32>]>);

impl Partials {
    /// Room for `blocks` sums.
    pub fn new(blocks: usize) -> Self {
        Self((0..blocks).map(|_| CachePadded::default()).collect())
    }

    /// Records the sum of `block`.
    #[inline]
    pub fn set(&self, block: usize, sum: f32) {
        self.0[block].store(sum.to_bits(), Ordering::Relaxed);
    }

    /// Adds up all blocks.
    #[inline]
    pub fn total(&self) -> f32 {
        self.0.iter().map(|bits| f32::from_bits(bits.load(Ordering::Relaxed))).sum()
    }
}

/// A function that runs `body` on the item at an index, from any thread.
///
/// Atomics or cells would be safe, but would keep the loop from vectorizing, and so charge these
/// pools a cost that those with slice iterators do not pay.
///
/// # Safety
///
/// The function may be given only indices within `items`, and each at most once.
pub unsafe fn by_index<T: Send>(items: &mut [T], body: impl Body<T>) -> impl Fn(usize) + Sync {
    let items = Disjoint { first: items.as_mut_ptr(), borrow: PhantomData };
    move |index| {
        // SAFETY: the slice stays borrowed, and the index is in bounds and used by no other call.
        body(index, unsafe { &mut *items.address(index) });
    }
}

struct Disjoint<'a, T> {
    first: *mut T,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: `by_index` lends each item to one thread, as sending it a `&mut T` would.
unsafe impl<T: Send> Sync for Disjoint<'_, T> {}

impl<T> Disjoint<'_, T> {
    fn address(&self, index: usize) -> *mut T {
        self.first.wrapping_add(index)
    }
}
