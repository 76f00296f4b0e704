//! The child of a `fork()` has none of the pool's threads, and does its work itself.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;

use fork_union_iter::{self as rayon};
use testkit::{in_forked_child, isolated};

use crate::pools::{Pool, WIDTHS, everywhere};
use crate::shapes::{self, FOR_EACH, JOINS, SCOPE, chain, elsewhere};

fn assert_every_shape_works() {
    let total = AtomicUsize::new(0);
    for shape in shapes::all() {
        shape(10, &|_| shape(10, &|index| _ = total.fetch_add(index, SeqCst)));
        assert_eq!(total.swap(0, SeqCst), 450);
    }
    assert_eq!(rayon::submit(|| rayon::submit(|| 7).wait()).wait(), 7);
}

fn fork_and_work(pool: &Pool) {
    in_forked_child(|| pool.run(assert_every_shape_works));
}

#[test]
fn a_child_forked_deep_inside_stolen_work_starts_afresh() {
    everywhere(|pool| {
        for shape in [FOR_EACH, JOINS, SCOPE] {
            let stolen = || chain(40, &|_| (), || fork_and_work(pool));
            pool.run(|| rayon::isolate(|| elsewhere(shape, stolen)));
        }
    });
}

#[test]
fn a_child_runs_none_of_the_work_that_its_parent_had_queued() {
    everywhere(|pool| {
        let (_blocked, ran) = (pool.leave_free(1), &AtomicUsize::new(0));
        let child = || {
            pool.run(|| (assert_every_shape_works(), rayon::yield_now()));
            assert_eq!(ran.load(SeqCst), 0);
        };
        pool.run(|| {
            rayon::scope(|scope| {
                scope.spawn(|_| _ = ran.fetch_add(1, SeqCst));
                chain(9, &|_| _ = ran.fetch_add(1, SeqCst), || in_forked_child(child));
            });
        });
        assert_eq!(ran.load(SeqCst), 10);
    });
}

#[test]
fn a_child_inherits_no_lock_from_busy_callers() {
    everywhere(|pool| {
        let (stop, calls) = (AtomicBool::new(false), AtomicUsize::new(0));
        thread::scope(|threads| {
            for _ in 0..2 {
                threads.spawn(|| {
                    while !stop.load(SeqCst) {
                        pool.run(|| (SCOPE(20, &|_| ()), rayon::submit(|| ()).wait()));
                        calls.fetch_add(1, SeqCst);
                    }
                });
            }
            testkit::wait_until(|| calls.load(SeqCst) > 0);
            (0..3).for_each(|_| fork_and_work(pool));
            stop.store(true, SeqCst);
        });
    });
}

#[test]
fn children_forked_at_any_moment_of_the_global_pools_start_can_use_it() {
    for threads in WIDTHS {
        isolated(&[("RAYON_NUM_THREADS", &threads.to_string())], || {
            let (both, has_started) = (Barrier::new(2), AtomicBool::new(false));
            thread::scope(|threads| {
                threads.spawn(|| {
                    both.wait();
                    rayon::join(|| has_started.store(true, SeqCst), || ());
                });
                both.wait();
                while !has_started.load(SeqCst) {
                    in_forked_child(assert_every_shape_works);
                }
            });
            in_forked_child(assert_every_shape_works);
        });
    }
}
