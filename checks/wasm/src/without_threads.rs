//! Plain WebAssembly, where everything runs on the caller.

use std::error::Error;
use std::io;
use std::sync::Mutex;

use fork_union_iter::{self as rayon, ThreadPoolBuilder, Yield};

pub(crate) const THREADS: usize = 1;

/// The global pool falls back to the current thread by itself.
pub(crate) fn start_global() {}

pub(crate) fn core_pool() -> fork_union_core::ThreadPool {
    fork_union_core::ThreadPool::builder().build().unwrap()
}

cases! {
    fn spawn_defers_its_task_until_the_thread_yields() {
        static LOG: Mutex<Vec<&str>> = Mutex::new(Vec::new());
        let mut log = LOG.lock().unwrap();
        rayon::spawn(|| LOG.lock().unwrap().push("task"));
        log.push("spawner");
        drop(log);
        assert_eq!(rayon::yield_now(), Some(Yield::Executed));
        assert_eq!(*LOG.lock().unwrap(), ["spawner", "task"]);
    }

    fn a_broadcast_runs_the_deferred_tasks() {
        static RAN: Mutex<bool> = Mutex::new(false);
        rayon::spawn(|| *RAN.lock().unwrap() = true);
        rayon::broadcast(|_| ());
        assert!(*RAN.lock().unwrap());
    }

    fn asking_for_threads_is_an_error() {
        let builder = || ThreadPoolBuilder::new().num_threads(4);
        for error in [builder().build().unwrap_err(), builder().build_global().unwrap_err()] {
            let cause = error.source().and_then(|source| source.downcast_ref::<io::Error>());
            assert_eq!(cause.map(io::Error::kind), Some(io::ErrorKind::Unsupported));
        }
        assert_eq!(rayon::join(|| 1, || 2), (1, 2));
    }

    fn a_pool_can_be_built_on_the_current_thread() {
        let pool = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().unwrap();
        assert_eq!(pool.install(rayon::current_thread_index), Some(0));
        assert_eq!(pool.join(|| 1, || 2), (1, 2));
    }
}
