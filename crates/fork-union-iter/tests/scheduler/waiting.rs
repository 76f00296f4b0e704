//! With no free thread, a waiting one does the work that its wait depends on.

use std::sync::{Arc, Barrier, mpsc};
use std::thread;

use fork_union_iter::{self as rayon};

use crate::pools::{built, everywhere, everywhere_and_alone};
use crate::shapes::{self, Count, FOR_EACH, JOINS, LOOPS, SCOPE, TASKS, chain, elsewhere, linger};

#[test]
fn a_waiter_runs_a_task_from_outside_that_its_thief_needs() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(2);
        for (turn, shape) in shapes::all().enumerate() {
            let (stolen, done) = (Count::default(), Arc::new(Count::default()));
            thread::scope(|threads| {
                threads.spawn(|| {
                    stolen.wait_for(1);
                    // Before the waiter has run out of patience, or after.
                    (turn % 2 == 0).then(linger);
                    let done = done.clone();
                    pool.spawn(move || done.raise());
                });
                pool.run(|| elsewhere(shape, || (stolen.raise(), done.wait_for(1)).1));
            });
        }
    });
}

#[test]
fn a_waiter_serves_a_thread_that_its_thief_has_started() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(2);
        for shape in shapes::all() {
            let ran = Count::default();
            let calls = || (0..5).for_each(|_| pool.run(|| shape(4, &|_| ran.raise())));
            pool.run(|| elsewhere(shape, || thread::scope(|threads| _ = threads.spawn(calls))));
            assert_eq!(ran.get(), 20);
        }
    });
}

#[test]
fn a_waiter_takes_the_deep_half_of_a_blocked_stranger() {
    everywhere(|pool| {
        let (_blocked, other) = (pool.leave_free(2), built(1));
        let (both, ran) = (Barrier::new(2), Count::default());
        let stranger = || chain(40, &|_| ran.raise(), || ran.wait_for(40));
        thread::scope(|threads| {
            threads.spawn(|| pool.run(|| (both.wait(), linger(), stranger())));
            pool.run(|| (both.wait(), other.install(|| ran.wait_for(40))));
        });
    });
}

#[test]
fn more_tasks_than_threads_meet_in_a_wider_pool() {
    everywhere(|pool| {
        let wide = built(pool.threads + 6);
        for shape in TASKS {
            let barrier = Barrier::new(pool.threads + 6);
            pool.run(|| shape(pool.threads + 6, &|_| _ = wide.install(|| barrier.wait())));
        }
    });
}

#[test]
fn every_thread_gets_an_answer_through_another_pool() {
    everywhere(|pool| {
        let (other, all, answers) = (built(2), Barrier::new(pool.threads), Count::default());
        let item = |_| {
            all.wait();
            // Only the waiting threads can run the innermost scope's tasks.
            rayon::scope(|scope| other.install(|| scope.spawn(|_| answers.raise())));
        };
        pool.run(|| FOR_EACH(pool.threads, &item));
        assert_eq!(answers.get(), pool.threads);
    });
}

#[test]
fn a_broadcast_meets_at_a_barrier_while_threads_wait() {
    everywhere(|pool| {
        let barrier = Barrier::new(pool.threads);
        for shape in [FOR_EACH, JOINS, SCOPE] {
            let broadcast = || {
                linger();
                let leaders = rayon::broadcast(|_| barrier.wait().is_leader());
                assert_eq!(leaders.into_iter().filter(|&leads| leads).count(), 1);
            };
            pool.run(|| elsewhere(shape, || elsewhere(shape, broadcast)));
        }
    });
}

#[test]
fn a_second_half_gets_what_the_first_has_spawned_at_any_depth() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(1);
        for (depth, shape) in [0, 4, 40].into_iter().zip([FOR_EACH, JOINS, SCOPE]) {
            let done = Arc::new(Count::default());
            let spawn = |_| {
                let done = done.clone();
                rayon::spawn_fifo(move || done.raise());
            };
            let pair = || _ = rayon::join(|| shape(3, &spawn), || done.wait_for(3));
            pool.run(|| chain(depth, &|_| (), pair));
        }
    });
}

#[test]
fn an_inner_scope_runs_the_outer_task_that_its_own_task_needs() {
    everywhere(|pool| {
        let (_blocked, started, done) = (pool.leave_free(2), &Count::default(), &Count::default());
        pool.run(|| {
            rayon::scope(|outer| {
                let stolen = || {
                    outer.spawn(|outer| (started.raise(), outer.spawn(|_| done.raise())).1);
                    done.wait_for(1);
                };
                elsewhere(SCOPE, stolen);
            });
        });
        assert_eq!((started.get(), done.get()), (1, 1));
    });
}

#[test]
fn a_broadcast_may_wait_for_what_its_thread_offered_before_it() {
    let orders: [fn(&Arc<Count>); 4] = [
        |sent| {
            let for_task = sent.clone();
            rayon::spawn_fifo(move || for_task.raise());
            rayon::broadcast(|_| sent.wait_for(1));
        },
        |sent| {
            rayon::scope(|scope| {
                scope.spawn(|_| sent.raise());
                scope.spawn_broadcast(|_, _| sent.wait_for(1));
                scope.spawn(|_| ());
            });
        },
        |sent| chain(40, &|_| sent.raise(), || _ = rayon::broadcast(|_| sent.wait_for(40))),
        |sent| {
            rayon::scope(|scope| {
                (0..3).for_each(|_| scope.spawn(|_| sent.raise()));
                rayon::join(|| rayon::broadcast(|_| sent.wait_for(4)), || sent.raise());
            });
        },
    ];
    everywhere(|pool| {
        for order in orders.into_iter().cycle().take(12) {
            pool.run(|| order(&Arc::default()));
        }
    });
}

#[test]
fn an_item_gets_what_its_inner_loop_has_spawned() {
    everywhere_and_alone(|pool| {
        pool.run(|| {
            FOR_EACH(4 * pool.threads, &|_| {
                let (send, receive) = mpsc::channel();
                FOR_EACH(2, &|index| {
                    if index == 0 {
                        let send = send.clone();
                        rayon::spawn(move || send.send(7).unwrap());
                    }
                });
                assert_eq!(receive.recv(), Ok(7));
            });
        });
    });
}

#[test]
fn a_later_item_gets_what_an_earlier_one_has_spawned() {
    everywhere_and_alone(|pool| {
        // The last is a bridge, whose items run back to back on Rayon too.
        for shape in &LOOPS[..LOOPS.len() - 1] {
            let sent = Arc::new(Count::default());
            pool.run(|| {
                shape(2, &|index| match (index, sent.clone()) {
                    (0, sent) => rayon::spawn(move || sent.raise()),
                    (_, sent) => sent.wait_for(1),
                });
            });
        }
    });
}

#[test]
fn a_seat_whose_thread_has_not_started_is_not_free() {
    testkit::watchdog(|| {
        let mut held_back = Vec::new();
        let builder = rayon::ThreadPoolBuilder::new().num_threads(2);
        let pool =
            builder.spawn_handler(|worker| (held_back.push(worker), Ok(())).1).build().unwrap();
        let first = held_back.remove(0);
        thread::spawn(|| first.run());
        let (other, (send, receive)) = (built(1), mpsc::channel());
        let heard = pool.install(|| {
            rayon::spawn(move || send.send(7).unwrap());
            other.install(move || receive.recv())
        });
        assert_eq!(heard, Ok(7));
    });
}
