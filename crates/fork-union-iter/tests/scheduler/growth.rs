//! Stack, queues and time as programs get deeper and wider.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use fork_union_iter::prelude::*;
use fork_union_iter::{self as rayon};

use crate::pools::{built, everywhere};
use crate::shapes::{Body, Count, FIFO_SCOPE, FOR_EACH, JOINS, LOOPS, SCOPE, Shape, chain};

/// Nests `shape` in its item `through`, and counts every item.
fn nest(shape: Shape, through: usize, depth: usize, items: &AtomicUsize) {
    shape(2, &|index| {
        items.fetch_add(1, SeqCst);
        if index == through && depth > 1 {
            nest(shape, through, depth - 1, items);
        }
    });
}

#[test]
fn deep_recursions_fit_the_default_stack_of_a_pools_thread() {
    let depths =
        [(JOINS, 1_200), (SCOPE, 1_400), (FIFO_SCOPE, 1_300), (FOR_EACH, 550), (LOOPS[1], 450)];
    everywhere(|pool| {
        for (turn, (shape, depth)) in depths.into_iter().enumerate() {
            let (sender, counted) = mpsc::channel();
            pool.spawn(move || {
                let items = AtomicUsize::new(0);
                nest(shape, turn % 2, depth, &items);
                sender.send(items.into_inner()).unwrap();
            });
            assert_eq!(counted.recv(), Ok(2 * depth));
        }
    });
}

#[test]
fn a_few_hundred_levels_fit_the_stack_of_a_caller() {
    let depths = [(JOINS, 400), (SCOPE, 300), (FOR_EACH, 200)];
    everywhere(|pool| {
        for ((shape, depth), through) in depths.into_iter().flat_map(|case| [(case, 0), (case, 1)])
        {
            let items = AtomicUsize::new(0);
            pool.run(|| nest(shape, through, depth, &items));
            assert_eq!(items.into_inner(), 2 * depth);
        }
    });
}

#[test]
fn a_long_line_of_tasks_that_each_spawn_the_next_takes_no_stack() {
    fn relay<'scope>(scope: &rayon::Scope<'scope>, left: usize, ends: &'scope Count) {
        match left {
            0 => ends.raise(),
            _ => scope.spawn(move |scope| relay(scope, left - 1, ends)),
        }
    }
    everywhere(|pool| {
        let ends = &Count::default();
        pool.run(|| rayon::scope(|scope| JOINS(2, &|_| relay(scope, 5_000, ends))));
        assert_eq!(ends.get(), 2);
    });
}

#[test]
fn calls_bounce_between_two_pools_a_hundred_times() {
    everywhere(|pool| {
        fn bounce(left: usize, other: &rayon::ThreadPool, ends: &Count) {
            match left {
                0 => ends.raise(),
                _ => rayon::scope(|home| {
                    other.install(|| home.spawn(|_| bounce(left - 1, other, ends)));
                }),
            }
        }
        let (other, ends) = (built(1), Count::default());
        pool.run(|| bounce(100, &other, &ends));
        assert_eq!(ends.get(), 1);
    });
}

/// How many tasks are queued, and the most that were.
#[derive(Default)]
struct Queued(AtomicUsize, AtomicUsize);

impl Queued {
    fn task(&self) -> impl FnOnce() + Send {
        self.1.fetch_max(self.0.fetch_add(1, SeqCst) + 1, SeqCst);
        || _ = self.0.fetch_sub(1, SeqCst)
    }
}

#[test]
fn tasks_spawned_from_halves_and_items_do_not_pile_up() {
    const SINGLY: Shape = |len, body| (0..len).into_par_iter().with_max_len(1).for_each(body);
    fn quarters(len: usize, body: Body<'_>) {
        if len == 1 { body(0) } else { FOR_EACH(4, &|_| quarters(len / 4, body)) }
    }
    everywhere(|pool| {
        let queued = &Queued::default();
        for shape in [JOINS, SINGLY, quarters] {
            pool.run(|| {
                rayon::scope_fifo(|scope| {
                    shape(4_096, &|_| {
                        let task = queued.task();
                        scope.spawn_fifo(|_| task());
                    });
                });
            });
            assert!(queued.1.load(SeqCst) <= 16 * pool.threads, "{:?} at once", queued.1);
        }

        let _blocked = pool.leave_free(1);
        queued.1.store(0, SeqCst);
        pool.run(|| {
            rayon::scope(|scope| {
                let spawn = |_| {
                    let task = queued.task();
                    scope.spawn(|_| task());
                };
                chain(300, &spawn, || ());
            });
        });
        assert_eq!(queued.1.load(SeqCst), 1);
    });
}

#[test]
fn inner_scopes_finish_on_top_of_a_long_queue() {
    everywhere(|pool| {
        let ran = AtomicUsize::new(0);
        let inner = |_| SCOPE(2, &|_| _ = ran.fetch_add(1, SeqCst));
        pool.run(|| FIFO_SCOPE(5_000, &inner));
        assert_eq!(ran.into_inner(), 10_000);
    });
}

#[test]
fn a_crowd_of_callers_that_have_all_queued_is_served() {
    everywhere(|pool| {
        let callers = if pool.threads == 8 { 1_000 } else { 100 };
        let (blocked, arrived, ran) =
            (pool.leave_free(0), AtomicUsize::new(0), AtomicUsize::new(0));
        thread::scope(|threads| {
            for shape in [FOR_EACH, JOINS, SCOPE].into_iter().cycle().take(callers) {
                let (arrived, ran) = (&arrived, &ran);
                let call = move || {
                    arrived.fetch_add(1, SeqCst);
                    pool.run(|| shape(3, &|_| _ = ran.fetch_add(1, SeqCst)));
                };
                thread::Builder::new().stack_size(256 << 10).spawn_scoped(threads, call).unwrap();
            }
            testkit::wait_until(|| arrived.load(SeqCst) == callers);
            drop(blocked);
        });
        assert_eq!(ran.into_inner(), 3 * callers);
    });
}

#[test]
fn tasks_that_a_loops_items_detach_do_not_pile_up() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(2);
        let (take_permit, permits) = mpsc::sync_channel(8);
        let permits = Arc::new(Mutex::new(permits));
        pool.run(|| {
            (0..200).into_par_iter().with_max_len(1).for_each(|_| {
                take_permit.send(()).unwrap();
                let permits = Arc::clone(&permits);
                rayon::spawn(move || permits.lock().unwrap().recv().unwrap());
            });
        });
    });
}

#[test]
fn large_results_fit_the_stack_of_a_caller() {
    const BINS: usize = 4096;
    let histogram = || {
        let count = |mut bins: [u64; BINS], n: usize| (bins[n % BINS] += 1, bins).1;
        let add = |a: [u64; BINS], b: [u64; BINS]| std::array::from_fn(|bin| a[bin] + b[bin]);
        (0..BINS).into_par_iter().fold(|| [0; BINS], count).reduce(|| [0; BINS], add) == [1; BINS]
    };
    everywhere(|pool| {
        // Unoptimized, each call keeps copies of its own.
        let caller = thread::Builder::new().stack_size(if cfg!(debug_assertions) {
            4 << 20
        } else {
            1 << 20
        });
        let pool = pool.clone();
        assert!(caller.spawn(move || pool.run(histogram)).unwrap().join().unwrap());
    });
}

#[test]
fn work_that_yields_nests_deeper_than_any_one_stack() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(1);
        for shape in
            [SCOPE, JOINS, |len, body| (0..len).into_par_iter().with_max_len(1).for_each(body)]
        {
            let ran = AtomicUsize::new(0);
            let item = |_| {
                let mut ballast = [0_u8; 32 << 10];
                std::hint::black_box(&mut ballast);
                rayon::yield_now();
                ran.fetch_add(1, SeqCst);
            };
            pool.run(|| shape(400, &item));
            assert_eq!(ran.into_inner(), 400);
        }
    });
}

/// Runs `bottom` under `depth` yields, of 32 KiB each, in a pool of one.
fn under_yields(depth: usize, bottom: &(dyn Fn() + Sync)) {
    let mut ballast = [0_u8; 32 << 10];
    std::hint::black_box(&mut ballast);
    match depth.checked_sub(1) {
        None => bottom(),
        Some(rest) => _ = rayon::join(rayon::yield_now, || under_yields(rest, bottom)),
    }
}

#[test]
fn a_deep_yield_runs_a_broadcast_on_the_pools_own_thread() {
    testkit::watchdog(|| {
        let pool = built(1);
        let own = pool.install(|| thread::current().id());
        for depth in 0..40 {
            let (send, ran_on) = mpsc::channel();
            let bottom = || {
                let send = send.clone();
                rayon::spawn_broadcast(move |_| send.send(thread::current().id()).unwrap());
                rayon::yield_now();
            };
            pool.install(|| under_yields(depth, &bottom));
            assert_eq!(ran_on.recv(), Ok(own));
        }
    });
}

#[test]
fn deep_isolated_yields_may_call_a_pool_whose_only_seat_their_thread_holds() {
    testkit::watchdog(|| {
        let (outer, inner, ran) =
            (fork_union_core::spawn(1), fork_union_core::spawn(1), Count::default());
        let descend = || under_yields(24, &|| outer.install(|| ran.raise()));
        outer.install(|| inner.install(|| rayon::isolate(descend)));
        assert_eq!(ran.get(), 1);
    });
}
