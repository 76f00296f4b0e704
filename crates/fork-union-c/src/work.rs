//! Loops, the broadcast and `join`.
//!
//! The callbacks' types allow unwinding. So a C++ exception that escapes one has a defined result
//! (the process aborts, or the call fails), and a Rust callback's panic becomes a status.

use std::ffi::c_void;

use fork_union_core::Prong;

use crate::handle::{Handle, Pool};
use crate::status::{Status, guard, required};

/// Runs the `count` tasks of a loop that begin at `first`. `count` is never 0. No other thread has
/// this `thread_index` in the pool meanwhile, so it can pick scratch space. During a nested call
/// into the pool, other work may run under the same index.
pub type RangeCallback = Option<
    unsafe extern "C-unwind" fn(
        context: *mut c_void,
        first: usize,
        count: usize,
        thread_index: usize,
    ),
>;

/// Runs one thread's part of a broadcast.
pub type ThreadCallback =
    Option<unsafe extern "C-unwind" fn(context: *mut c_void, thread_index: usize)>;

/// Runs one half of a join.
pub type TaskCallback = Option<unsafe extern "C-unwind" fn(context: *mut c_void)>;

/// The caller's pointer, on its way to the pool's threads.
#[derive(Clone, Copy)]
struct Context(*mut c_void);

// SAFETY: only the caller's callbacks use the pointer, and they are promised to work on any thread.
unsafe impl Send for Context {}
// SAFETY: a shared `Context` only gives out copies of the pointer.
unsafe impl Sync for Context {}

impl Context {
    /// A closure that named the field would capture the bare pointer.
    fn get(self) -> *mut c_void {
        self.0
    }
}

/// Runs the tasks from 0 to `n - 1`, and waits for them. Best for tasks of even cost.
///
/// # Safety
/// `pool` has not been stopped, and `callback` can run with `context` on several threads at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fork_union_for_n(
    pool: *const Pool,
    n: usize,
    callback: RangeCallback,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller makes the same promises to both functions.
    unsafe { fork_union_for_slices(pool, n, callback, context) }
}

/// Like `fork_union_for_n`, with the promise of at most `fork_union_count_threads` ranges. A loop
/// never waits for a thread to turn up, so one thread may run several of them: add to a per-thread
/// result rather than overwriting it.
///
/// # Safety
/// As for `fork_union_for_n`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fork_union_for_slices(
    pool: *const Pool,
    n: usize,
    callback: RangeCallback,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller makes the promises that `run_loop` asks for.
    unsafe { run_loop::<false>(pool, n, callback, Context(context)) }
}

/// Like `fork_union_for_n`, with threads that finish early taking tasks from the others. Ranges
/// start at one task and grow while tasks prove cheap. Best for tasks of uneven or unknown cost.
///
/// # Safety
/// As for `fork_union_for_n`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fork_union_for_n_dynamic(
    pool: *const Pool,
    n: usize,
    callback: RangeCallback,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller makes the promises that `run_loop` asks for.
    unsafe { run_loop::<true>(pool, n, callback, Context(context)) }
}

/// Runs `callback` once for each thread index, all at the same time, and waits for them. They can
/// meet at a barrier.
///
/// # Safety
/// As for `fork_union_for_n`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fork_union_broadcast(
    pool: *const Pool,
    callback: ThreadCallback,
    context: *mut c_void,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the pool alive for the call.
        let handle = unsafe { Handle::from_ptr(pool) }?;
        let (callback, context) = (required(callback, "callback")?, Context(context));
        // SAFETY: the caller lets it run on any thread until this function returns.
        let body = move |thread_index| unsafe { callback(context.get(), thread_index) };
        handle.with_scheduler(|scheduler| scheduler.broadcast_on_seats(body));
        Ok(())
    })
}

/// Runs `a` and `b`, at the same time if a thread is free, and waits for both.
///
/// # Safety
/// `pool` has not been stopped, and each callback can run with its context on any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fork_union_join(
    pool: *const Pool,
    a: TaskCallback,
    a_context: *mut c_void,
    b: TaskCallback,
    b_context: *mut c_void,
) -> Status {
    let task = |callback: TaskCallback, name, context: Context| {
        // SAFETY: the caller lets it run on any thread until this function returns.
        required(callback, name).map(|callback| move || unsafe { callback(context.get()) })
    };
    guard(|| {
        // SAFETY: the caller keeps the pool alive for the call.
        let handle = unsafe { Handle::from_ptr(pool) }?;
        let (a, b) = (task(a, "a", Context(a_context))?, task(b, "b", Context(b_context))?);
        handle.with_scheduler(|scheduler| _ = scheduler.join(a, b));
        Ok(())
    })
}

/// # Safety
/// As for [`fork_union_for_n`].
unsafe fn run_loop<const DYNAMIC: bool>(
    pool: *const Pool,
    n: usize,
    callback: RangeCallback,
    context: Context,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the pool alive for the call.
        let handle = unsafe { Handle::from_ptr(pool) }?;
        let callback = required(callback, "callback")?;
        let body = move |Prong { task_index, thread_index }, count| {
            // SAFETY: the caller lets it run on any thread until this function returns.
            unsafe { callback(context.get(), task_index, count, thread_index) }
        };
        handle.with_scheduler(|scheduler| {
            if DYNAMIC {
                scheduler.for_slices_dynamic(n, body);
            } else {
                scheduler.for_slices(n, body);
            }
        });
        Ok(())
    })
}
