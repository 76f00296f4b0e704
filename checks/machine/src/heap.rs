//! An allocator under which a run does not depend on the runs before it.

use std::alloc::{GlobalAlloc, Layout, System};

use crate::cache::LINE;

/// Starts each allocation on a cache line, and never reuses one. Which data share a line then
/// depends on the program alone.
#[derive(Debug)]
pub struct Heap;

// SAFETY: each block comes from `System`, at least as large and as aligned as was asked.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the size is the caller's, which is not zero.
        layout.align_to(LINE).map_or(std::ptr::null_mut(), |layout| unsafe { System.alloc(layout) })
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}
