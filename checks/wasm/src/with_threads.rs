//! WebAssembly with shared memory, whose threads the program starts, as wasm-bindgen-rayon does.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Barrier, mpsc};

use fork_union_iter::prelude::*;
use fork_union_iter::{self as rayon, ThreadBuilder, ThreadPoolBuilder};

use crate::host;

pub(crate) const THREADS: usize = 4;

static STARTED: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn start_global() {
    let start = |thread: ThreadBuilder| {
        host::spawn(|| {
            STARTED.fetch_add(1, Relaxed);
            thread.run();
        })
    };
    ThreadPoolBuilder::new().num_threads(THREADS).spawn_handler(start).build_global().unwrap();
}

pub(crate) fn core_pool() -> fork_union_core::ThreadPool {
    let builder = fork_union_core::ThreadPool::builder().threads(THREADS);
    builder.build_with(|worker| host::spawn(|| worker.run())).unwrap()
}

cases! {
    fn build_global_waits_for_its_threads() {
        start_global();
        assert_eq!(STARTED.load(Relaxed), THREADS);
    }

    fn items_that_block_are_shared_without_a_clock() {
        start_global();
        let all = Barrier::new(THREADS);
        for _ in 0..20 {
            (0..THREADS).into_par_iter().for_each(|_| _ = all.wait());
            (0..THREADS).par_bridge().for_each(|_| _ = all.wait());
            let pair = || rayon::join(|| all.wait(), || all.wait());
            rayon::join(pair, pair);
        }
    }

    fn spawn_runs_beside_its_caller() {
        start_global();
        let (sender, receiver) = mpsc::channel();
        rayon::spawn(move || sender.send(rayon::current_thread_index()).unwrap());
        assert!(receiver.recv().unwrap().is_some());
    }

    fn without_a_spawn_handler_the_caller_does_the_work() {
        assert_eq!((0..1000).into_par_iter().sum::<u32>(), 499_500);
        assert_eq!(rayon::current_num_threads(), 1);
    }
}
