//! What the pool looks like to Linux.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{fs, thread};

use fork_union_core::{self as fu, Error, ThreadPool};
use testkit::{in_forked_child, isolated, panic_message, wait_until};

use crate::assert_loops_work;

fn thread_count() -> usize {
    fs::read_dir("/proc/self/task").unwrap().count()
}

fn allowed_cpus() -> Vec<usize> {
    core_affinity::get_core_ids().unwrap().iter().map(|core| core.id).collect()
}

#[test]
fn a_forked_child_does_the_work_itself() {
    isolated(&[("RUST_BACKTRACE", "0")], || {
        let (pool, stop) = (fu::spawn(3), AtomicBool::new(false));
        let child = || {
            // An emulator has threads of its own.
            let before = thread_count();
            assert_loops_work(&pool, 1000);
            assert_eq!(pool.join(|| 1, || 2), (1, 2));
            let count = AtomicUsize::new(0);
            pool.scope(|scope| {
                (0..9).for_each(|_| scope.spawn(|_| _ = count.fetch_add(1, SeqCst)))
            });
            assert_eq!((count.into_inner(), pool.submit(|| 3).wait()), (9, 3));
            assert_eq!(thread_count(), before);
            assert!(panic_message(|| pool.broadcast(|_| {})).contains("forked child"));
        };
        assert_loops_work(&pool, 1000);
        in_forked_child(|| in_forked_child(child));
        pool.install(|| in_forked_child(child));
        thread::scope(|threads| {
            for _ in 0..4 {
                threads.spawn(|| {
                    while !stop.load(SeqCst) {
                        pool.scope(|scope| {
                            (0..9).for_each(|_| scope.spawn(|_| pool.for_n(9, |_| {})))
                        });
                    }
                });
            }
            (0..20).for_each(|_| in_forked_child(child));
            stop.store(true, SeqCst);
        });
        in_forked_child(|| drop(pool));
    });
}

#[test]
fn idle_threads_stop_running_altogether() {
    isolated(&[], || {
        let pool = ThreadPool::try_named_spawn("idler", 4).unwrap();
        pool.scheduler().broadcast(|_| assert_loops_work(&pool, 100));
        let activity = || -> Vec<String> {
            let threads = fs::read_dir("/proc/self/task").unwrap();
            let statuses = threads
                .map(|thread| fs::read_to_string(thread.unwrap().path().join("status")).unwrap());
            let telling = |line: &&str| line.starts_with("State") || line.contains("ctxt_switches");
            let idlers = statuses.filter(|status| status.contains("idler"));
            idlers.map(|status| status.lines().filter(telling).collect()).collect()
        };
        // All four asleep, and none scheduled even once during a long look.
        wait_until(|| {
            let before = activity();
            thread::sleep(Duration::from_millis(200));
            before.iter().filter(|state| state.contains("sleeping")).count() == 4
                && before == activity()
        });
    });
}

#[test]
fn a_thread_that_the_os_refuses_is_an_error() {
    let result = ThreadPool::builder().threads(2).stack_size(usize::MAX - (1 << 20)).build();
    assert!(matches!(result, Err(Error::ThreadStart { index: 0, .. })));
}

#[test]
fn pinning_stays_inside_the_mask_and_leaves_the_caller_alone() {
    let masks = |pool: ThreadPool| {
        let masks = Mutex::new(vec![Vec::new(); pool.threads()]);
        assert_loops_work(&pool, 10);
        pool.scheduler().broadcast(|index| masks.lock().unwrap()[index] = allowed_cpus());
        masks.into_inner().unwrap()
    };
    let pinned = || ThreadPool::builder().threads(3).pin(true).build().unwrap();
    let test = move || {
        let all = allowed_cpus();
        assert_eq!(
            masks(pinned()),
            all.iter().cycle().take(3).map(|&cpu| [cpu]).collect::<Vec<_>>()
        );
        assert_eq!(allowed_cpus(), all);
        assert_eq!(masks(fu::spawn(2)), [&all[..], &all]);
        // A mask without the first CPU, wherever there is a second.
        let last = *all.last().unwrap();
        assert!(core_affinity::set_for_current(core_affinity::CoreId { id: last }));
        assert_eq!(masks(pinned()), [[last]; 3]);
        assert_eq!(ThreadPool::builder().build().unwrap().threads(), 1);
    };
    thread::spawn(test).join().unwrap();
}

#[test]
fn the_default_size_is_the_available_parallelism() {
    let allowed = thread::available_parallelism().unwrap().get();
    assert_eq!(ThreadPool::builder().build().unwrap().threads(), allowed);
}

#[test]
fn a_hundred_thousand_pools_leave_no_thread_behind() {
    isolated(&[], || {
        let before = thread_count();
        for round in 0..100_000 {
            let pool = fu::spawn(if round % 16 == 0 { 3 } else { 1 });
            if round % 4 == 0 {
                assert_eq!(pool.join(|| 1, || 2), (1, 2));
            }
        }
        // A joined thread can stay listed for a moment.
        wait_until(|| thread_count() <= before);
    });
}
