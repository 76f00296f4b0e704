use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, mpsc};
use std::thread;
use std::time::Duration;

use fork_union_iter::prelude::*;
use fork_union_iter::{self as rayon, ThreadPool, ThreadPoolBuilder};

use crate::common::*;

#[test]
fn the_thread_index_picks_scratch_space_for_outside_callers() {
    let other = pool(1);
    each_pool(|pool| {
        let in_use: Vec<_> =
            (0..pool.current_num_threads()).map(|_| AtomicBool::new(false)).collect();
        let item = |item: usize| {
            let scratch = &in_use[rayon::current_thread_index().unwrap()];
            assert!(!scratch.swap(true, SeqCst));
            assert_eq!(other.current_thread_index(), None);
            scratch.store(false, SeqCst);
            assert!(item != 7 || rayon::yield_now().is_some());
        };
        let caller = || {
            for _ in 0..scaled(100) {
                pool.install(|| (0..50).into_par_iter().for_each(item));
                assert_eq!((pool.current_thread_index(), rayon::yield_now()), (None, None));
            }
        };
        thread::scope(|threads| (0..6).for_each(|_| _ = threads.spawn(caller)));
    });
}

#[test]
fn a_spawned_result_arrives_wherever_the_caller_blocks_for_it() {
    each_pool(|pool| {
        for _ in 0..scaled(100) {
            let (sender, receiver) = mpsc::channel();
            let [first, second, third] = [(); 3].map(|()| sender.clone());
            pool.spawn(move || first.send(1).unwrap());
            assert_eq!(receiver.recv(), Ok(1));
            pool.install(|| rayon::spawn(move || second.send(2).unwrap()));
            assert_eq!(receiver.recv(), Ok(2));
            pool.spawn(move || third.send(3).unwrap());
            assert_eq!(pool.install(move || receiver.recv()), Ok(3));
        }
    });
}

#[test]
fn a_pool_of_one_never_runs_two_things_at_once() {
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    fn exclusive() -> bool {
        let was_alone = RUNNING.fetch_add(1, SeqCst) == 0;
        thread::yield_now();
        RUNNING.fetch_sub(1, SeqCst) == 1 && was_alone
    }
    watchdog(|| {
        let (pool, (sender, receiver)) = (open_pool(1), mpsc::channel());
        for sender in std::iter::repeat_n(sender, scaled(300)) {
            pool.spawn(move || sender.send(exclusive()).unwrap());
            assert_eq!(pool.join(exclusive, exclusive), (true, true));
        }
        assert_eq!(receiver.iter().filter(|&was_alone| was_alone).count(), scaled(300));
    });
}

#[test]
fn both_halves_of_a_join_meet_whether_the_pool_is_warm_dozing_or_asleep() {
    each_pool_from(2, |pool| {
        let barrier = Barrier::new(2);
        for rest in [0, 0, 0, 20, 50, 70, 80, 90, 120, 5_000] {
            thread::sleep(Duration::from_micros(rest));
            let (first, second) = pool.join(|| barrier.wait(), || barrier.wait());
            assert_ne!(first.is_leader(), second.is_leader());
        }
    });
}

#[test]
fn a_thread_that_comes_free_later_steals_deep_in_a_recursion() {
    fn descend(depth: usize, bottom: &(dyn Fn() -> bool + Sync)) -> bool {
        if depth == 0 { bottom() } else { rayon::join(|| descend(depth - 1, bottom), || ()).0 }
    }
    watchdog(|| {
        for pool in [pool(2), open_pool(2)] {
            let barrier = Barrier::new(2);
            let meet = || barrier.wait().is_leader();
            // The other thread is held until all 100 halves are on offer, and must get past them all.
            let bottom = || matches!(rayon::join(|| (meet(), meet()).1, meet), (a, b) if a != b);
            assert!(pool.join(|| (meet(), descend(100, &bottom)).1, || (meet(), meet())).0);
        }
    });
}

#[test]
fn join_context_tells_a_stolen_half() {
    each_pool_from(2, |pool| {
        let barrier = Barrier::new(2);
        let half = |context: rayon::FnContext| (barrier.wait(), context.migrated()).1;
        assert_eq!(pool.install(|| rayon::join_context(half, half)), (false, true));
    });
}

fn converse<'scope>(scope: &rayon::Scope<'scope>) -> i32 {
    let ((ask, question), (reply, answer)) = (mpsc::channel(), mpsc::channel());
    scope.spawn(move |_| reply.send(question.recv().map(|half: i32| half * 2)).unwrap());
    ask.send(21).unwrap();
    answer.recv().unwrap().unwrap()
}

#[test]
fn tasks_run_beside_their_scopes_body() {
    each_pool_from(2, |pool| assert_eq!(pool.scope(converse), 42));
    each_pool(|pool| assert_eq!(pool.in_place_scope(converse), 42));
}

#[test]
fn a_scope_waits_for_tasks_from_tasks_broadcasts_and_other_threads() {
    fn grow<'scope>(scope: &rayon::Scope<'scope>, depth: usize, leaves: &'scope AtomicUsize) {
        match depth {
            0 => _ = leaves.fetch_add(1, SeqCst),
            _ => (0..3).for_each(|_| scope.spawn(move |scope| grow(scope, depth - 1, leaves))),
        }
    }
    each_pool(|pool| {
        let leaves = &AtomicUsize::new(0);
        pool.scope(|scope| {
            grow(scope, 4, leaves);
            scope.spawn_broadcast(|scope, _| grow(scope, 1, leaves));
            thread::scope(|threads| _ = threads.spawn(|| grow(scope, 2, leaves)));
        });
        assert_eq!(leaves.load(SeqCst), 81 + 3 * pool.current_num_threads() + 9);
    });
}

#[test]
fn a_scope_whose_body_panics_still_runs_its_tasks() {
    each_pool(|pool| {
        let mut ran = [false; 20];
        let fail = || {
            pool.scope(|scope| {
                ran.iter_mut().for_each(|ran| scope.spawn(move |_| *ran = true));
                quiet_panic("body")
            })
        };
        assert_eq!((&*panic_message(fail), ran), ("body", [true; 20]));
    });
}

#[test]
fn dropping_a_pool_returns_at_once_and_its_tasks_finish_on_every_thread() {
    watchdog(|| {
        for threads in THREAD_COUNTS {
            let ((exit, exits), (go, gone), (report, reports)) =
                (mpsc::channel(), mpsc::channel(), mpsc::channel());
            let builder = ThreadPoolBuilder::new().num_threads(threads);
            let pool: ThreadPool =
                builder.exit_handler(move |index| exit.send(index).unwrap()).build().unwrap();
            pool.spawn(move || {
                gone.recv().unwrap();
                rayon::spawn(move || report.send(rayon::broadcast(|_| ()).len()).unwrap());
            });
            drop(pool);
            go.send(()).unwrap();
            assert_eq!(reports.recv(), Ok(threads));
            assert_eq!(exits.iter().count(), threads);
        }
    });
}

#[test]
fn a_detached_panic_without_a_handler_aborts() {
    let ended = run_isolated(&[("RUST_BACKTRACE", "0")], || {
        rayon::spawn(|| panic!("unhandled"));
        wait_until(|| false);
    });
    if let Some(output) = ended {
        assert!(
            !output.status.success()
                && String::from_utf8_lossy(&output.stderr).contains("no panic handler")
        );
    }
}

#[test]
fn a_task_and_a_call_queued_together_each_wake_a_thread() {
    each_pool_from(2, |pool| {
        for _ in 0..5 {
            // Lets the threads fall asleep.
            thread::sleep(Duration::from_millis(2));
            let ((sender, receiver), (report, reports)) = (mpsc::channel(), mpsc::channel());
            pool.spawn(move || report.send(receiver.recv()).unwrap());
            pool.install(|| sender.send(7).unwrap());
            assert_eq!(reports.recv(), Ok(Ok(7)));
        }
    });
}

#[test]
fn a_loop_of_many_panicking_pieces_keeps_the_stack_shallow() {
    each_pool(|pool| {
        let (len, panics) = (scaled(40_000), AtomicUsize::new(0));
        let fail = |_| {
            panics.fetch_add(1, SeqCst);
            quiet_panic("item")
        };
        assert_eq!(
            panic_message(
                || pool.install(|| (0..len).into_par_iter().with_max_len(1).for_each(fail))
            ),
            "item"
        );
        assert_eq!(panics.into_inner(), len);
    });
}

#[test]
fn a_long_chain_of_joins_keeps_offering_its_halves() {
    const DEPTH: usize = 60;
    /// Each of the deeper halves ends only once a thief has run one more of the upper ones.
    fn chain(depth: usize, ran: &[AtomicUsize; DEPTH]) {
        let await_half = |half: usize| testkit::wait_until(|| ran[half].load(SeqCst) == 1);
        let half = || {
            ran[depth].fetch_add(1, SeqCst);
            if depth >= DEPTH / 2 {
                await_half(DEPTH - 1 - depth);
            }
        };
        if depth < DEPTH {
            rayon::join(|| chain(depth + 1, ran), half);
        }
    }
    each_pool_from(2, |pool| {
        let ran = std::array::from_fn(|_| AtomicUsize::new(0));
        pool.install(|| chain(0, &ran));
        assert!(ran.iter().all(|count| count.load(SeqCst) == 1));
    });
}
