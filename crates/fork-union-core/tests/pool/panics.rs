use std::panic::{catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use testkit::{panic_message, quiet_panic, scaled};

use crate::{LOOPS, assert_loops_work, each_pool};

fn count_and_panic(count: &AtomicUsize, message: &'static str) {
    count.fetch_add(1, SeqCst);
    quiet_panic(message)
}

#[test]
fn a_panic_reaches_the_caller_after_the_other_pieces_have_run() {
    each_pool(|pool| {
        let n = pool.threads();
        for (run, victim) in LOOPS.into_iter().flat_map(|run| [(run, 0), (run, n - 1)]) {
            let finished = AtomicUsize::new(0);
            let body = |prong: fork_union_core::Prong| match prong.task_index == victim {
                true => quiet_panic("task"),
                false => _ = finished.fetch_add(1, SeqCst),
            };
            assert_eq!(panic_message(|| run(pool, n, &body)), "task");
            assert_eq!(finished.into_inner(), n - 1);
            assert_loops_work(pool, 20);
        }
    });
}

#[test]
fn a_loop_whose_every_task_panics_raises_few_panics() {
    each_pool(|pool| {
        let (n, panics) = (scaled(1_000_000), AtomicUsize::new(0));
        let body = |_| count_and_panic(&panics, "all");
        assert_eq!(panic_message(|| pool.for_n_dynamic(n, body)), "all");
        assert!(panics.into_inner() < n / 10);
    });
}

#[test]
fn join_runs_the_other_half_at_any_depth() {
    fn descend(pool: &fork_union_core::ThreadPool, depth: usize, ran: &AtomicUsize) {
        let first =
            || if depth == 0 { quiet_panic("first") } else { descend(pool, depth - 1, ran) };
        pool.join(first, || count_and_panic(ran, "second"));
    }
    each_pool(|pool| {
        let ran = AtomicUsize::new(0);
        assert_eq!(panic_message(|| descend(pool, 19, &ran)), "first");
        assert_eq!(ran.into_inner(), 20);
    });
}

#[test]
fn broadcasts_and_scopes_pass_a_panic_on_after_everything_has_run() {
    each_pool(|pool| {
        let ran = AtomicUsize::new(0);
        let fail = || count_and_panic(&ran, "failed");
        assert_eq!(panic_message(|| pool.broadcast(|_| fail())), "failed");
        let spawn_five = || pool.scope(|scope| (0..5).for_each(|_| scope.spawn(|_| fail())));
        assert_eq!(panic_message(spawn_five), "failed");
        assert_eq!(ran.into_inner(), pool.threads() + 5);
        assert_loops_work(pool, 20);
    });
}

#[test]
fn payloads_whose_destructors_panic_do_no_harm() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            quiet_panic("destructor");
        }
    }
    each_pool(|pool| {
        fn explode() {
            resume_unwind(Box::new(Bomb))
        }
        let first = catch_unwind(|| pool.broadcast(|_| explode())).unwrap_err();
        assert!(first.is::<Bomb>());
        assert_eq!(panic_message(|| drop(first)), "destructor");
        pool.detach(explode);
        pool.wait();
        assert_loops_work(pool, 20);
    });
}
