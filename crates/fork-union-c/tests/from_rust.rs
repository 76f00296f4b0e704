//! What only a Rust caller can show: sharing a pool, and panics. The rest is tested from C and C++.

use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fork_union_c::*;
use fork_union_iter::prelude::*;
use testkit::{THREAD_COUNTS, quiet_panic, watchdog};

/// Runs a dynamic loop through the C interface, with `body` taking each range's length.
fn run_loop<F: Fn(usize) + Sync>(pool: *const Pool, n: usize, mut body: F) -> Status {
    unsafe extern "C-unwind" fn call<F: Fn(usize)>(
        body: *mut c_void,
        _first: usize,
        count: usize,
        _thread_index: usize,
    ) {
        // SAFETY: the context is the `F` below, which outlives the loop.
        unsafe { (*body.cast::<F>())(count) }
    }
    // SAFETY: every test keeps its pool alive, and `F` is `Sync`.
    unsafe { fork_union_for_n_dynamic(pool, n, Some(call::<F>), (&raw mut body).cast()) }
}

fn message() -> String {
    // SAFETY: it is a C string, and is copied before this thread's next error.
    unsafe { CStr::from_ptr(fork_union_error_message()) }.to_str().unwrap().to_owned()
}

/// Asserts that a loop on `pool` runs all of its tasks, each on a thread for which `is_right` holds.
fn assert_runs_where(pool: *const Pool, is_right: impl Fn() -> bool + Sync) {
    let ran = AtomicUsize::new(0);
    let count_if_right = |count| _ = ran.fetch_add(count * usize::from(is_right()), Relaxed);
    assert_eq!(run_loop(pool, 1000, count_if_right), Status::ForkUnionOk);
    assert_eq!(ran.into_inner(), 1000);
}

#[test]
fn a_lent_pool_runs_loops_and_cannot_be_stopped() {
    watchdog(|| {
        let pool = fork_union_core::spawn(3);
        let handle = Handle::new(&pool);
        // SAFETY: the handle is alive.
        let stopped = unsafe { fork_union_stop(handle.as_ptr().cast_mut()) };
        assert_eq!(stopped, Status::ForkUnionWrongPool);
        assert_runs_where(handle.as_ptr(), || pool.scheduler().thread_index().is_some());
    });
}

#[test]
fn inside_a_rust_loop_the_current_pool_is_that_loops() {
    watchdog(|| {
        for threads in THREAD_COUNTS {
            let pool = fork_union_iter::ThreadPoolBuilder::new().num_threads(threads).build();
            let pool = pool.unwrap();
            let item = |_| {
                let current = fork_union_current_pool();
                // SAFETY: the current pool is valid for ever.
                assert_eq!(unsafe { fork_union_count_threads(current) }, threads);
                assert_runs_where(current, || pool.current_thread_index().is_some());
            };
            pool.install(|| (0..20).into_par_iter().for_each(item));
        }
    });
}

#[test]
fn outside_any_pool_the_current_pool_is_the_iterators_global_one() {
    watchdog(|| {
        fork_union_iter::ThreadPoolBuilder::new().num_threads(5).build_global().unwrap();
        let in_pool = || fork_union_iter::current_thread_index().is_some();
        let is_global = || in_pool() && fork_union_iter::current_num_threads() == 5;
        assert_runs_where(fork_union_current_pool(), is_global);
    });
}

#[test]
fn a_panic_becomes_a_status_and_the_pool_lives_on() {
    watchdog(|| {
        let pool = fork_union_core::spawn(2);
        let handle = Handle::new(&pool);
        let status = run_loop(handle.as_ptr(), 10, |_| quiet_panic("no good"));
        assert_eq!((status, &*message()), (Status::ForkUnionPanicked, "no good"));
        assert_runs_where(handle.as_ptr(), || true);
    });
}

#[test]
fn a_long_message_is_cut_between_characters() {
    let pool = fork_union_core::spawn(1);
    let long = "é".repeat(1000).leak();
    let status = run_loop(Handle::new(&pool).as_ptr(), 1, |_| quiet_panic(long));
    assert_eq!((status, message()), (Status::ForkUnionPanicked, "é".repeat(127)));
}

#[test]
fn a_pool_from_another_copy_of_the_library_is_refused() {
    static OTHER_COPY: u8 = 0;
    let handle = ptr::from_ref(&OTHER_COPY);
    let status = run_loop((&raw const handle).cast(), 1, |_| unreachable!());
    assert_eq!(status, Status::ForkUnionWrongPool);
    assert!(message().contains("another copy"));
}
