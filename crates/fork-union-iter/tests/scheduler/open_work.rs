//! An idle thread can take any work that has not started, without its owner's help.

use std::sync::{Barrier, mpsc};
use std::thread;

use fork_union_iter::prelude::*;
use fork_union_iter::{self as rayon, Yield};

use crate::pools::everywhere;
use crate::shapes::{self, Count, FOR_EACH, JOINS, LOOPS, chain, elsewhere, linger, meet};

#[test]
fn all_threads_meet_under_any_number_of_joins() {
    everywhere(|pool| {
        for depth in [0, 3, 4, 5, 30, 31, 32, 33, 200] {
            pool.run(|| chain(depth, &|_| (), || meet(JOINS, pool.threads)));
        }
    });
}

#[test]
fn all_threads_meet_inside_one_item_of_a_long_loop() {
    everywhere(|pool| {
        let len = 5 * pool.threads;
        for (turn, inner) in shapes::all().enumerate() {
            let chosen = [0, len / 2, len - 1][turn % 3];
            let item = |index| _ = (index == chosen).then(|| meet(inner, pool.threads));
            pool.run(|| LOOPS[(turn + 1) % LOOPS.len()](len, &item));
        }
    });
}

#[test]
fn halves_take_turns_inside_three_nested_loops() {
    fn converse() {
        let ((ask, questions), (reply, answers)) = (mpsc::sync_channel(0), mpsc::sync_channel(0));
        let asker = move || (0..5).all(|n| ask.send(n).is_ok() && answers.recv() == Ok(2 * n));
        let answerer = move || questions.iter().try_for_each(|n: u32| reply.send(2 * n));
        assert_eq!(rayon::join(answerer, asker), (Ok(()), true));
    }
    everywhere(|pool| {
        for (turn, shape) in LOOPS.into_iter().enumerate() {
            let only = |body: &(dyn Fn() + Sync)| shape(7, &|index| _ = (index == turn).then(body));
            pool.run(|| only(&|| only(&|| only(&converse))));
        }
    });
}

#[test]
fn scattered_halves_of_a_long_chain_all_run_at_once() {
    everywhere(|pool| {
        let barrier = Barrier::new(pool.threads);
        let half = |level: usize| _ = level.is_multiple_of(5).then(|| barrier.wait());
        pool.run(|| chain(5 * (pool.threads - 1), &half, || _ = barrier.wait()));
    });
}

#[test]
fn threads_that_come_free_take_every_half_of_an_owner_that_has_stopped() {
    everywhere(|pool| {
        let (blocked, ran) = (pool.leave_free(1), Count::default());
        let bottom = || {
            drop(blocked);
            ran.wait_for(300);
        };
        pool.run(|| chain(300, &|_| ran.raise(), bottom));
        assert_eq!(ran.get(), 300);
    });
}

#[test]
fn a_deep_half_wakes_threads_that_fell_asleep_while_its_owner_was_deep() {
    everywhere(|pool| {
        let bottom = || (0..3).for_each(|_| (linger(), meet(JOINS, pool.threads)).1);
        pool.run(|| chain(40, &|_| (), bottom));
    });
}

#[test]
fn a_sleeping_waiter_wakes_for_what_its_thief_offers() {
    everywhere(|pool| {
        for (outer, inner) in shapes::all().zip(shapes::all().skip(1).chain([FOR_EACH])) {
            let _blocked = pool.leave_free(2);
            let stolen = || (linger(), chain(10, &|_| (), || meet(inner, 2))).1;
            pool.run(|| elsewhere(outer, stolen));
        }
    });
}

#[test]
fn yielding_runs_every_half_that_the_thread_has_offered_newest_first() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(1);
        for give_way in [rayon::yield_now, rayon::yield_local] {
            let (sender, levels) = mpsc::channel();
            let bottom = move || {
                while give_way() == Some(Yield::Executed) {}
                assert!(levels.try_iter().eq(0..100));
            };
            pool.run(|| chain(100, &|level| sender.send(level).unwrap(), bottom));
        }
    });
}

#[test]
fn yielding_takes_the_deep_halves_of_a_blocked_thread() {
    everywhere(|pool| {
        let (_blocked, ran) = (pool.leave_free(2), Count::default());
        let poll = || testkit::wait_until(|| rayon::yield_now().is_some() && ran.get() == 50);
        let offer = || chain(50, &|_| ran.raise(), || ran.wait_for(50));
        pool.run(|| rayon::join(poll, offer));
        assert_eq!(ran.get(), 50);
    });
}

#[test]
fn items_that_yield_reach_the_other_items_of_their_loop() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(1);
        for shape in [FOR_EACH, JOINS, shapes::SCOPE] {
            let begun = Count::default();
            let item = |_| {
                begun.raise();
                while begun.get() < 4 {
                    rayon::yield_now();
                    thread::yield_now();
                }
            };
            pool.run(|| shape(4, &item));
            assert_eq!(begun.get(), 4);
        }
    });
}

#[test]
fn a_loop_that_turns_slow_after_many_tiny_runs_gets_every_thread() {
    everywhere(|pool| {
        for shape in shapes::all() {
            pool.run(|| {
                (0..1000 / pool.threads).for_each(|_| shape(pool.threads, &|_| ()));
                meet(shape, pool.threads);
            });
        }
    });
}

#[test]
fn a_thread_that_polls_with_yields_is_a_full_taker_of_a_bridge() {
    everywhere(|pool| {
        let (_blocked, progress) = (pool.leave_free(2), Count::default());
        let pair = std::sync::Barrier::new(2);
        let bridge = || {
            progress.raise();
            (0..4).inspect(|_| shapes::linger()).par_bridge().for_each(|_| _ = pair.wait());
            progress.raise();
        };
        let poll = || {
            progress.wait_for(1);
            testkit::wait_until(|| rayon::yield_now().is_some() && progress.get() == 2);
        };
        pool.run(|| rayon::join(poll, bridge));
        assert_eq!(progress.get(), 2);
    });
}
