//! State kept on a pool's threads, and pools that fail to start.

use std::cell::Cell;
use std::error::Error;
use std::hint::black_box;
use std::sync::mpsc;
use std::{io, thread};

use fork_union_iter::prelude::*;
use fork_union_iter::{self as rayon, ThreadPoolBuilder};

use crate::common::*;

thread_local!(pub(crate) static MARK: Cell<usize> = const { Cell::new(0) });

/// Whether every item of a loop runs on a thread that has this mark.
pub(crate) fn all_items_see(mark: usize) -> bool {
    let sees = || MARK.get() == mark;
    (0..scaled(1000)).into_par_iter().all(|_| sees()) && rayon::join(sees, sees) == (true, true)
}

#[test]
fn loops_see_what_a_broadcast_left_on_the_threads() {
    watchdog(|| {
        for pool in THREAD_COUNTS.map(pool) {
            pool.broadcast(|_| MARK.set(1));
            assert!(pool.install(|| all_items_see(1)));
            pool.install(|| rayon::broadcast(|_| MARK.set(2)));
            assert!(pool.install(|| all_items_see(2)));
            pool.join(|| (), || rayon::broadcast(|_| MARK.set(3)));
            pool.spawn_broadcast(|_| MARK.set(MARK.get() + 1));
            assert!(thread::scope(|s| s
                .spawn(|| pool.install(|| all_items_see(4)))
                .join()
                .unwrap()));
        }
    });
}

#[test]
fn a_broadcast_never_runs_on_a_caller_that_takes_part() {
    each_pool(|pool| {
        let caller = thread::current().id();
        let threads = pool.install(|| rayon::broadcast(|_| thread::current().id()));
        assert_eq!(threads.len(), pool.current_num_threads());
        assert!(!threads.contains(&caller));
    });
}

/// Uses a mebibyte of stack for each level.
pub(crate) fn recurse(levels: usize) -> usize {
    let mut frame = [0_u8; 1 << 20];
    black_box(&mut frame);
    if levels == 0 { 0 } else { black_box(recurse(levels - 1)) + usize::from(frame[levels] + 1) }
}

#[test]
#[cfg_attr(miri, ignore)]
fn items_run_on_the_configured_threads() {
    watchdog(|| {
        for threads in THREAD_COUNTS {
            let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(256 << 20);
            let pool = builder.start_handler(|_| MARK.set(9)).build().unwrap();
            assert_eq!(pool.join(|| recurse(80), || recurse(80)), (80, 80));
            assert!(pool.install(|| all_items_see(9)));
        }
    });
}

#[test]
fn handlers_run_inside_the_pool_and_their_panics_reach_the_panic_handler() {
    watchdog(|| {
        let (sender, receiver) = mpsc::channel();
        let fail = |index| {
            assert_eq!(rayon::current_thread_index(), Some(index));
            quiet_panic("handler")
        };
        let builder =
            ThreadPoolBuilder::new().num_threads(3).start_handler(fail).exit_handler(fail);
        let pool =
            builder.panic_handler(move |payload| sender.send(payload).unwrap()).build().unwrap();
        assert_eq!(pool.broadcast(|context| context.index()), [0, 1, 2]);
        drop(pool);
        assert_eq!(
            receiver.iter().filter(|payload| payload.downcast_ref() == Some(&"handler")).count(),
            6
        );
    });
}

#[test]
fn a_failed_build_returns_the_cause_and_its_threads_exit() {
    watchdog(|| {
        for failing in [0, 1, 7] {
            let mut started = Vec::new();
            let start = |thread: rayon::ThreadBuilder| {
                if thread.index() == failing {
                    return Err(io::ErrorKind::WouldBlock.into());
                }
                started.push(thread::spawn(|| thread.run()));
                Ok(())
            };
            let error =
                ThreadPoolBuilder::new().num_threads(8).spawn_handler(start).build().unwrap_err();
            let cause = error.source().and_then(|source| source.downcast_ref::<io::Error>());
            assert_eq!(cause.map(io::Error::kind), Some(io::ErrorKind::WouldBlock));
            assert_eq!(started.into_iter().map(|thread| thread.join().unwrap()).count(), failing);
        }
    });
}

#[test]
#[cfg_attr(miri, ignore)]
fn a_million_threads_are_cut_down_to_the_maximum() {
    let mut asked_for = 0;
    let count = |_| {
        asked_for += 1;
        Ok(())
    };
    let pool =
        ThreadPoolBuilder::new().num_threads(1_000_000).spawn_handler(count).build().unwrap();
    assert_eq!([pool.current_num_threads(), asked_for], [rayon::max_num_threads(); 2]);
}

#[test]
fn a_broadcast_runs_the_tasks_of_a_pool_that_has_only_the_current_thread() {
    isolated(&[], || {
        let _pool = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().unwrap();
        let (sender, receiver) = mpsc::channel();
        rayon::spawn(move || sender.send(7).unwrap());
        assert!(receiver.try_recv().is_err());
        rayon::broadcast(|_| ());
        assert_eq!(receiver.try_recv(), Ok(7));
    });
}

#[test]
fn iterators_run_on_an_installed_core_pool() {
    let pool = fork_union_core::spawn(3);
    let on_pool =
        |_| pool.scheduler().thread_index().is_some() && rayon::current_num_threads() == 3;
    assert!(pool.install(|| (0..100).into_par_iter().all(on_pool)));
}
