//! Waits on task handles finish whenever they form no cycle.

use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::time::Duration;

use fastrand::Rng;
use fork_union_core::{self as fu, Task};
use fork_union_iter::prelude::*;
use fork_union_iter::{self as rayon};
use testkit::watchdog;

use crate::pools::{WIDTHS, built, everywhere};
use crate::shapes::{self, Count, FOR_EACH, linger};

#[test]
fn a_task_collects_its_subtasks_in_any_order() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(1);
        let collect = || {
            let mut tasks = Vec::from_iter((0..3_000).map(|n| (n, rayon::submit(move || n * n))));
            Rng::with_seed(1).shuffle(&mut tasks);
            tasks.into_iter().all(|(n, task)| task.wait() == n * n)
        };
        assert!(pool.run(|| rayon::submit(collect)).wait());
    });
}

#[test]
fn a_very_long_queue_is_emptied_from_its_middle_in_linear_time() {
    watchdog(|| {
        let pool = fu::spawn(1);
        pool.install(|| {
            let mut tasks = Vec::from_iter((0..150_000).map(|n| (n, pool.submit(move || n))));
            Rng::with_seed(2).shuffle(&mut tasks);
            for (n, task) in tasks {
                assert!(if n % 2 == 0 { task.wait() == n } else { task.cancel().is_ok() });
            }
        });
        assert_eq!(pool.tasks_total(), 0);
    });
}

#[test]
fn every_shape_can_wait_for_handles_in_all_of_its_items() {
    everywhere(|pool| {
        for shape in shapes::all() {
            let item =
                |n| assert_eq!(rayon::submit(move || rayon::submit(move || n).wait()).wait(), n);
            pool.run(|| shape(2 * pool.threads, &item));
        }
    });
}

/// Each task takes the handles of a few others, which may have been submitted before or after it.
#[test]
fn random_trees_of_waits_across_three_pools_finish() {
    const TASKS: usize = 120;
    for (threads, seed) in WIDTHS.into_iter().flat_map(|threads| (0..4).map(move |n| (threads, n)))
    {
        let mut rng = Rng::with_seed(seed);
        let pools = [fu::spawn(threads), fu::spawn(1), fu::spawn(2)];
        let inboxes = Arc::new([(); TASKS].map(|()| Mutex::new(Vec::<Task<usize>>::new())));
        let (mut order, ready) = (Vec::from_iter(0..TASKS), Arc::new(Count::default()));
        rng.shuffle(&mut order);
        let mut root = None;
        for index in order {
            let (for_task, ready, in_loop) = (inboxes.clone(), ready.clone(), rng.bool());
            let task = pools[rng.usize(..3)].submit(move || {
                ready.wait_for(1);
                let children = std::mem::take(&mut *for_task[index].lock().unwrap());
                1 + match in_loop {
                    true => children.into_par_iter().map(Task::wait).sum::<usize>(),
                    false => children.into_iter().map(Task::wait).sum(),
                }
            });
            match index {
                0 => root = Some(task),
                _ => inboxes[rng.usize(index.saturating_sub(6)..index)].lock().unwrap().push(task),
            }
        }
        ready.raise();
        assert_eq!(watchdog(|| root.unwrap().wait()), TASKS, "seed {seed}");
    }
}

#[test]
fn a_recursion_of_waits_goes_deeper_than_one_stack() {
    fn descend(depth: usize) -> usize {
        if depth == 0 { 0 } else { rayon::submit(move || descend(depth - 1)).wait() + 1 }
    }
    everywhere(|pool| {
        let _blocked = pool.leave_free(1);
        assert_eq!(pool.run(|| descend(2_000)), 2_000);
    });
}

#[test]
fn threads_that_all_wait_for_handles_still_serve_other_callers() {
    everywhere(|pool| {
        let (other, release) = (Arc::new(built(1)), Arc::new(Count::default()));
        let all = Arc::new(Barrier::new(pool.threads + 1));
        let waiter = |_| {
            let (other, release, all) = (other.clone(), release.clone(), all.clone());
            rayon::submit(move || (all.wait(), other.submit(move || release.wait_for(1)).wait()).1)
        };
        let waiters = pool.run(|| Vec::from_iter((0..pool.threads).map(waiter)));
        all.wait();
        let ran = Count::default();
        (0..3).for_each(|_| pool.run(|| FOR_EACH(10, &|_| ran.raise())));
        assert_eq!(ran.get(), 30);
        release.raise();
        waiters.into_iter().for_each(Task::wait);
    });
}

#[test]
fn a_pause_lets_running_tasks_finish_their_subtasks_and_starts_no_other() {
    for threads in WIDTHS {
        let pools = Arc::new([fu::spawn(threads), fu::spawn(2)]);
        let (all, (sender, results)) = (Arc::new(Barrier::new(threads + 1)), mpsc::channel());
        for index in 0..threads {
            let (shared, all, sender) = (pools.clone(), all.clone(), sender.clone());
            pools[0].detach(move || {
                _ = (all.wait(), all.wait());
                let subtask = || shared[0].submit(|| (linger(), 1).1).wait();
                let result = match index % 3 {
                    0 => shared[1].install(subtask),
                    1 => shared[0].join(subtask, subtask).1,
                    _ => subtask(),
                };
                sender.send(result).unwrap();
            });
        }
        watchdog(|| {
            all.wait();
            pools[0].pause();
            let held = pools[0].submit(|| ());
            all.wait();
            pools[0].wait();
            assert_eq!(results.try_iter().sum::<usize>(), threads);
            assert!(held.cancel().is_ok());
        });
    }
}

#[test]
fn a_task_that_a_task_spawns_may_wait_for_it() {
    type Spawner = fn(Box<dyn FnOnce() + Send>);
    let spawners: [Spawner; 3] = [
        |task| _ = rayon::join(|| rayon::spawn(task), || ()),
        |task| rayon::scope(|scope| (scope.spawn(|_| ()), rayon::spawn(task)).1),
        |task| _ = (rayon::spawn(task), rayon::broadcast(|_| ())),
    ];
    watchdog(|| {
        for (threads, spawner) in [1, 2, 8].into_iter().flat_map(|n| spawners.map(|it| (n, it))) {
            let pool = fu::spawn(threads);
            let (send_handle, handle) = mpsc::channel::<Task<usize>>();
            let (send_result, result) = mpsc::channel();
            let parent = pool.submit(move || {
                let parent = handle.recv().unwrap();
                spawner(Box::new(move || send_result.send(parent.wait()).unwrap()));
                threads
            });
            send_handle.send(parent).unwrap();
            assert_eq!(result.recv(), Ok(threads));
        }
    });
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

#[test]
fn an_unwanted_result_is_dropped_by_its_handle_and_not_by_a_later_search() {
    watchdog(|| {
        let (pool, (dropped, drops)) = (fu::spawn(1), mpsc::channel());
        let pool = &pool;
        pool.install(move || {
            // It keeps the next task's entry in the queue.
            let earlier = pool.submit(|| ());
            let task = pool.submit(|| OnDrop(move || dropped.send(()).unwrap()));
            assert!(task.wait_for(Duration::MAX));
            drop(task);
            assert_eq!(drops.try_iter().count(), 1);
            earlier.wait();
        });
    });
}

#[test]
fn a_task_without_a_handle_drops_its_result_before_it_ends() {
    watchdog(|| {
        let (reported, reports) = mpsc::channel();
        let builder = fu::ThreadPool::builder().threads(1);
        let pool = builder.on_panic(move |_| reported.send(()).unwrap()).build().unwrap();
        pool.pause();
        drop(pool.submit(|| OnDrop(|| testkit::quiet_panic("in a destructor"))));
        pool.unpause();
        pool.wait();
        assert_eq!(reports.try_iter().count(), 1);
    });
}

#[test]
fn a_task_run_by_its_waiter_takes_no_other_waiter_on_its_stack() {
    let bodies: [fn(); 2] = [|| _ = rayon::yield_now(), || _ = rayon::broadcast(|_| ())];
    watchdog(|| {
        for body in bodies {
            let pool = fu::spawn(1);
            pool.install(|| {
                let task = pool.submit(body);
                let wait = || task.wait_for(Duration::MAX);
                assert_eq!(pool.join(wait, wait), (true, true));
            });
        }
    });
}

#[test]
fn a_task_leaves_alone_what_its_stand_in_has_spawned() {
    watchdog(|| {
        let pool = fu::spawn(1);
        let (send_handle, handle) = mpsc::channel::<Task<()>>();
        let (send_end, ends) = mpsc::channel();
        let parent = pool.submit(move || {
            let parent = handle.recv().unwrap();
            let wait = move || send_end.send(parent.wait_for(Duration::MAX)).unwrap();
            let wait_twice =
                move || rayon::scope(|scope| (0..2).for_each(|_| scope.spawn(|_| wait())));
            rayon::join(|| rayon::spawn(wait_twice), || ());
        });
        send_handle.send(parent).unwrap();
        assert!(ends.iter().eq([true, true]));
    });
}
