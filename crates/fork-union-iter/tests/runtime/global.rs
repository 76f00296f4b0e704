//! The global pool. Each case runs in a process of its own.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use fork_union_iter::prelude::*;
use fork_union_iter::{self as rayon, ThreadPoolBuilder};

use crate::common::*;
use crate::pools::{MARK, all_items_see, recurse};

pub(crate) fn caller_takes_part() -> bool {
    rayon::join(|| thread::current().id(), || ()).0 == thread::current().id()
}

#[test]
fn the_thread_count_comes_from_the_environment_if_it_is_a_positive_number() {
    let default = thread::available_parallelism().unwrap().get();
    for (value, expected) in
        [("5", 5), (" 3 ", 3), ("", default), ("0", default), ("many", default), ("-1", default)]
    {
        isolated(&[("RAYON_NUM_THREADS", value)], || {
            assert_eq!(rayon::current_num_threads(), expected)
        });
    }
}

#[test]
fn callers_stay_out_of_a_pool_whose_threads_are_special() {
    for option in ["none", "stack", "name", "start", "exit", "spawn", "out", "named but in"] {
        isolated(&[("OPTION", option)], || {
            let builder = ThreadPoolBuilder::new().num_threads(2);
            let built = match option {
                "stack" => builder.stack_size(256 << 20).build_global(),
                "name" => builder.thread_name(|_| "worker".into()).build_global(),
                "start" => builder.start_handler(|_| MARK.set(1)).build_global(),
                "exit" => builder.exit_handler(|_| ()).build_global(),
                "spawn" => builder
                    .spawn_handler(|t| thread::Builder::new().spawn(|| t.run()).map(drop))
                    .build_global(),
                "out" => builder.caller_takes_part(false).build_global(),
                "named but in" => {
                    builder.thread_name(|_| "worker".into()).caller_takes_part(true).build_global()
                }
                _ => builder.build_global(),
            };
            built.unwrap();
            assert_eq!(caller_takes_part(), matches!(option, "none" | "named but in"));
            assert!(option != "start" || all_items_see(1));
            assert!(option != "stack" || (0..2).into_par_iter().all(|_| recurse(80) == 80));
        });
    }
}

#[test]
fn after_a_broadcast_every_item_sees_its_thread_locals() {
    for (threads, place) in
        ["1", "2", "3", "8"].into_iter().flat_map(|n| [(n, "top"), (n, "join"), (n, "scope")])
    {
        isolated(&[("RAYON_NUM_THREADS", threads), ("PLACE", place)], || {
            assert!(caller_takes_part());
            let mark_and_check =
                || !rayon::broadcast(|_| MARK.set(5)).is_empty() && all_items_see(5);
            assert!(match place {
                "top" => mark_and_check(),
                "join" => rayon::join(mark_and_check, mark_and_check) == (true, true),
                _ => rayon::scope(|scope| {
                    scope.spawn_broadcast(|_, _| MARK.set(5));
                    (0..9).for_each(|_| scope.spawn(|_| assert_eq!(MARK.get(), 5)));
                    true
                }),
            });
            assert!(all_items_see(5) && thread::spawn(|| all_items_see(5)).join().unwrap());
        });
    }
}

#[test]
fn build_global_returns_once_every_thread_has_started() {
    static STARTED: AtomicUsize = AtomicUsize::new(0);
    isolated(&[], || {
        let start_late = |worker: rayon::ThreadBuilder| {
            let life = || {
                thread::sleep(Duration::from_millis(5) * worker.index() as u32);
                STARTED.fetch_add(1, SeqCst);
                worker.run();
            };
            thread::Builder::new().spawn(life).map(drop)
        };
        ThreadPoolBuilder::new().num_threads(8).spawn_handler(start_late).build_global().unwrap();
        assert_eq!(STARTED.load(SeqCst), 8);
    });
}

#[test]
fn a_failed_global_build_can_be_tried_again() {
    isolated(&[], || {
        let refuse = |_| Err(std::io::Error::other("no threads here"));
        let error = ThreadPoolBuilder::new().spawn_handler(refuse).build_global().unwrap_err();
        assert!(error.to_string().contains("no threads here"));
        assert_eq!((0..100).into_par_iter().sum::<u32>(), 4950);
    });
}

#[cfg(target_os = "linux")]
mod linux {
    use super::*;

    /// Far more than whatever else a thread maps.
    const STACK_BYTES: usize = if usize::BITS == 64 { 1 << 30 } else { 1 << 27 };

    /// Leaves address space for `stacks` more threads.
    fn limit_stacks(stacks: usize) {
        let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
        // SAFETY: it takes no pointer.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let used = pages.split(' ').next().unwrap().parse::<usize>().unwrap() * page_size;
        let bytes = (used + stacks * STACK_BYTES + STACK_BYTES / 2) as libc::rlim_t;
        let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
        // SAFETY: the limit outlives the call.
        assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
    }

    #[test]
    fn the_implicit_pool_runs_on_the_threads_that_start() {
        for stacks in [0, 2] {
            let (case, bytes) = (stacks.to_string(), STACK_BYTES.to_string());
            isolated(
                &[("RAYON_NUM_THREADS", "8"), ("RUST_MIN_STACK", &bytes), ("STACKS", &case)],
                || {
                    limit_stacks(stacks);
                    assert_eq!((0..1000).into_par_iter().sum::<u32>(), 499_500);
                    assert_eq!(rayon::broadcast(|_| ()).len(), stacks.max(1));
                    let (sender, receiver) = std::sync::mpsc::channel();
                    rayon::spawn(move || sender.send(7).unwrap());
                    assert_eq!(receiver.recv(), Ok(7));
                },
            );
        }
    }

    #[test]
    fn a_forked_child_runs_iterators_on_its_one_thread() {
        isolated(&[("RAYON_NUM_THREADS", "4"), ("RUST_BACKTRACE", "0")], || {
            let sum = || (0..1000).into_par_iter().sum::<u32>();
            rayon::broadcast(|_| sum());
            in_forked_child(|| {
                assert_eq!(rayon::join(sum, || rayon::scope(|_| sum())), (499_500, 499_500));
                assert!(panic_message(|| rayon::broadcast(|_| ())).contains("forked child"));
            });
        });
    }
}

#[test]
fn a_caller_runs_no_more_tasks_once_one_of_them_has_broadcast() {
    isolated(&[("RAYON_NUM_THREADS", "1")], || {
        rayon::scope(|scope| {
            scope.spawn(|scope| {
                rayon::broadcast(|_| MARK.set(7));
                scope.spawn(|_| assert_eq!(MARK.get(), 7));
            });
        });
    });
}

#[test]
fn a_spawn_handlers_thread_may_use_the_global_pool_before_it_runs() {
    isolated(&[], || {
        let ask_first = |worker: rayon::ThreadBuilder| {
            thread::spawn(|| (assert_eq!(rayon::current_num_threads(), 2), worker.run()));
            Ok(())
        };
        let builder = rayon::ThreadPoolBuilder::new().num_threads(2);
        builder.spawn_handler(ask_first).build_global().unwrap();
        assert_eq!(rayon::broadcast(|context| context.index()), [0, 1]);
    });
}
