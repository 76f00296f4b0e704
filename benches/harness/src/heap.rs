//! An allocator that counts on demand.
//!
//! All orderings are Relaxed. The counters guard no data, and a step's own fork and join order the
//! workers' updates between the start and the end of a watch.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};

static WATCHING: AtomicBool = AtomicBool::new(false);
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
/// Signed, because a step may free what was allocated before the watch began.
static GROWTH: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

/// The system allocator, plus one load of a flag while nobody watches. A program that answers
/// [`Probe::Heap`](crate::protocol::Probe::Heap) must make this its global allocator.
#[derive(Debug)]
pub struct Counting;

#[inline]
fn record(old_size: usize, new_size: usize) {
    if WATCHING.load(Relaxed) {
        let change = new_size.cast_signed() - old_size.cast_signed();
        ALLOCATIONS.fetch_add(usize::from(new_size > 0), Relaxed);
        PEAK.fetch_max(GROWTH.fetch_add(change, Relaxed) + change, Relaxed);
    }
}

// SAFETY: every call goes to `System` unchanged, and `record` neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        record(layout.size(), new_size);
        // SAFETY: the caller upholds the same contract, and `block` came from `System`.
        unsafe { System.realloc(block, layout, new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(layout.size(), 0);
        // SAFETY: the caller upholds the same contract, and `block` came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

/// What all threads together did to the heap during a watch.
pub(crate) struct Usage {
    pub(crate) allocations: usize,
    pub(crate) peak_bytes: isize,
    pub(crate) retained_bytes: isize,
}

pub(crate) fn watch<R>(body: impl FnOnce() -> R) -> Usage {
    ALLOCATIONS.store(0, Relaxed);
    GROWTH.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    WATCHING.store(true, Relaxed);
    body();
    WATCHING.store(false, Relaxed);
    Usage {
        allocations: ALLOCATIONS.load(Relaxed),
        peak_bytes: PEAK.load(Relaxed),
        retained_bytes: GROWTH.load(Relaxed).max(0),
    }
}

/// Runs `body` uncounted, for making the input that a step consumes.
pub fn unwatched<R>(body: impl FnOnce() -> R) -> R {
    let was_watching = WATCHING.swap(false, Relaxed);
    let result = body();
    WATCHING.store(was_watching, Relaxed);
    result
}
