//! Pools for the facade's tests.
#![allow(dead_code, unreachable_pub, reason = "each test program uses a part")]

use fork_union_iter::{ThreadPool, ThreadPoolBuilder};
pub use testkit::*;

/// A pool whose work runs on its own threads.
pub fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// A pool that the caller takes part in, as it does in the global one.
pub fn open_pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).caller_takes_part(true).build().unwrap()
}

/// Calls `test` with both kinds of pool at each thread count, under a watchdog.
pub fn each_pool(test: impl Fn(&ThreadPool)) {
    each_pool_from(1, test);
}

/// Like [`each_pool`], for tests that need at least `fewest` threads.
pub fn each_pool_from(fewest: usize, test: impl Fn(&ThreadPool)) {
    let counts = THREAD_COUNTS.into_iter().filter(|&threads| threads >= fewest);
    watchdog(|| {
        counts.for_each(|threads| [pool, open_pool].iter().for_each(|make| test(&make(threads))))
    });
}
