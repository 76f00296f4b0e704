//! What the peers share.

use std::ffi::c_void;

/// Enough batches a thread to balance uneven items without a claim for each trivial one.
const BATCHES_A_THREAD: usize = 32;

/// How many items a pool claims at a time in a dynamic loop, if it leaves that to its user.
pub fn batch_len(len: usize, threads: usize) -> usize {
    len.div_ceil(threads * BATCHES_A_THREAD).max(1)
}

/// A loop's body as C sees it: `run(context, begin, end)`. The loop over a range is compiled here
/// with the body inlined, so a foreign scheduler pays one call for each range and none for an item.
#[derive(Debug)]
#[repr(C)]
pub struct RangeBody {
    run: unsafe extern "C" fn(*const c_void, usize, usize),
    context: *const c_void,
}

impl RangeBody {
    /// Any thread may call the result for as long as `body` lives.
    pub fn new<F: Fn(usize) + Sync>(body: &F) -> Self {
        unsafe extern "C" fn run<F: Fn(usize)>(body: *const c_void, begin: usize, end: usize) {
            // SAFETY: the caller passes the `context` that `new` made from an `F` which still lives.
            (begin..end).for_each(unsafe { &*body.cast::<F>() });
        }
        Self { run: run::<F>, context: std::ptr::from_ref(body).cast() }
    }
}
