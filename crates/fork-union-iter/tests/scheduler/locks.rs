//! What may be held across a nested parallel call.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::thread;

use fork_union_iter::{
    self as rayon, isolate,
    iter::{ParallelBridge, ParallelIterator},
};

use crate::pools::{built, everywhere};
use crate::shapes::{self, Count, JOINS, LOOPS, SCOPE, TASKS, elsewhere, linger};

/// Like a lock around `body`, but one for each thread, and it panics where a lock would hang.
fn exclusively(body: impl FnOnce()) {
    thread_local!(static BUFFER: RefCell<()> = const { RefCell::new(()) });
    BUFFER.with_borrow_mut(|()| body());
}

#[test]
fn a_waiting_item_starts_no_other_item() {
    everywhere(|pool| {
        let other = built(pool.threads);
        for (outer, inner) in LOOPS.into_iter().zip(shapes::all().skip(3)) {
            let slow = || inner(2, &|index| _ = (index == 1).then(|| other.install(linger)));
            pool.run(|| outer(2 * pool.threads, &|_| exclusively(slow)));
        }
    });
}

#[test]
fn items_hold_a_mutex_across_a_call_that_outlasts_their_patience() {
    everywhere(|pool| {
        let (_blocked, other, total) = (pool.leave_free(2), built(2), Mutex::new(0));
        let item = |_| {
            let mut total = total.lock().unwrap();
            other.install(|| elsewhere(JOINS, linger));
            *total += 1;
        };
        LOOPS.into_iter().for_each(|shape| pool.run(|| shape(3, &item)));
        assert_eq!(total.into_inner().unwrap(), 3 * LOOPS.len());
    });
}

#[test]
fn isolated_tasks_and_halves_start_no_other() {
    everywhere(|pool| {
        let other = built(pool.threads);
        for (outer, inner) in TASKS.into_iter().zip([SCOPE, LOOPS[0], JOINS]) {
            let slow = || isolate(|| inner(2, &|_| other.install(linger)));
            pool.run(|| outer(2 * pool.threads, &|_| exclusively(slow)));
        }
    });
}

#[test]
fn isolation_follows_work_to_the_thread_that_steals_it() {
    everywhere(|pool| {
        let (_blocked, other) = (pool.leave_free(2), built(1));
        for shape in shapes::all() {
            let (sender, finished) = mpsc::channel();
            let stolen = || {
                let sender = sender.clone();
                rayon::spawn(move || exclusively(|| sender.send(()).unwrap()));
                exclusively(|| other.install(linger));
            };
            pool.run(|| exclusively(|| isolate(|| elsewhere(shape, stolen))));
            assert_eq!(finished.recv(), Ok(()));
        }
    });
}

#[test]
fn an_isolated_wait_lets_no_caller_in_that_needs_its_lock() {
    everywhere(|pool| {
        let (_blocked, total, waiting) = (pool.leave_free(2), Mutex::new(0), Count::default());
        thread::scope(|threads| {
            for _ in 0..3 {
                threads.spawn(|| (waiting.wait_for(1), pool.run(|| *total.lock().unwrap() += 1)));
            }
            pool.run(|| {
                let mut total = total.lock().unwrap();
                isolate(|| elsewhere(JOINS, || (waiting.raise(), linger(), linger()).2));
                assert_eq!(std::mem::replace(&mut *total, 10), 0);
            });
        });
        assert_eq!(total.into_inner().unwrap(), 13);
    });
}

#[test]
fn an_isolated_scope_finds_its_tasks_among_many_that_it_must_leave() {
    everywhere(|pool| {
        let (_blocked, own, strangers) = (pool.leave_free(1), &Count::default(), &Count::default());
        pool.run(|| {
            rayon::scope(|outer| {
                let bury = || (0..100).for_each(|_| outer.spawn(|_| strangers.raise()));
                isolate(|| {
                    rayon::scope(|inner| {
                        (0..5).for_each(|_| (bury(), inner.spawn(|_| own.raise())).1);
                        bury();
                    });
                });
                assert_eq!((own.get(), strangers.get()), (5, 0));
            });
        });
        assert_eq!(strangers.get(), 600);
    });
}

#[test]
fn a_broadcast_that_interrupts_an_isolated_wait_is_isolated_too() {
    everywhere(|pool| {
        let (other, waiting, ended) = (built(1), Count::default(), Count::default());
        let (lock, (sender, seen)) = (Arc::new(Mutex::new(())), mpsc::channel());
        let seat = OnceLock::new();
        let stranger = || {
            // The other seats are busy until this seat's part has waited beside a task that needs the lock.
            rayon::broadcast(|context| {
                if seat.get() == Some(&context.index()) {
                    let (lock, sender) = (lock.clone(), sender.clone());
                    rayon::spawn(move || sender.send(lock.lock().is_ok()).unwrap());
                    other.install(|| (linger(), linger()));
                    ended.raise();
                }
                ended.wait_for(1);
            })
        };
        let waited_on = built(1);
        thread::scope(|threads| {
            threads.spawn(|| (waiting.wait_for(1), pool.run(stranger)));
            pool.run(|| {
                let _held = lock.lock().unwrap();
                seat.get_or_init(|| rayon::current_thread_index().unwrap());
                isolate(|| waited_on.install(|| (waiting.raise(), ended.wait_for(1))));
            });
        });
        assert_eq!(seen.recv(), Ok(true));
    });
}

/// What a yield finds may run on a deputy, while the yielding thread has the source's lock.
#[test]
fn a_bridged_source_may_yield_to_its_own_takers() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(2);
        let yield_to_all = |_: &u32| {
            thread::sleep(std::time::Duration::from_millis(2));
            while rayon::yield_now() == Some(rayon::Yield::Executed) {}
        };
        let count = move || (0..3).inspect(yield_to_all).par_bridge().count();
        for _ in 0..3 {
            assert_eq!((pool.run(count), pool.run(|| rayon::submit(count)).wait()), (3, 3));
        }
    });
}

#[test]
fn an_isolated_waiter_serves_the_calls_of_a_broadcast_that_has_its_seat() {
    testkit::watchdog(|| {
        for threads in [2, 8] {
            let builder = rayon::ThreadPoolBuilder::new().num_threads(threads);
            let inner = &builder.caller_takes_part(true).build().unwrap();
            let (outer, stage) = (&fork_union_core::spawn(1), &Count::default());
            let turn = |context: rayon::BroadcastContext<'_>| {
                let index = context.index();
                if index == 0 {
                    stage.raise();
                }
                outer.install(|| index)
            };
            let wait_for_turn = || elsewhere(JOINS, || (stage.raise(), stage.wait_for(2)).1);
            thread::scope(|scope| {
                let indices = scope.spawn(|| (stage.wait_for(1), inner.broadcast(turn)).1);
                outer.install(|| inner.install(|| isolate(wait_for_turn)));
                assert!(indices.join().unwrap().into_iter().eq(0..threads));
            });
        }
    });
}

#[test]
fn a_broadcast_from_outside_is_put_off_during_a_short_isolated_wait() {
    testkit::watchdog(|| {
        let (home, away) = (built(1), built(1));
        let is_put_off = || {
            let (stage, lock) = (Count::default(), Mutex::new(()));
            let (send, found_free) = mpsc::channel();
            let wait = || away.install(|| (stage.raise(), stage.wait_for(2), linger()));
            thread::scope(|threads| {
                threads.spawn(|| home.install(|| (lock.lock().unwrap(), isolate(wait)).1));
                stage.wait_for(1);
                home.in_place_scope(|scope| {
                    scope.spawn_broadcast(|_, _| send.send(lock.try_lock().is_ok()).unwrap());
                    stage.raise();
                });
            });
            found_free.recv().unwrap()
        };
        // On a crowded machine, some waits are not short.
        testkit::wait_until(|| (0..5).all(|_| is_put_off()));
    });
}
