use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::task::{Context, Poll, Wake};
use std::thread;
use std::time::{Duration, Instant};

use fork_union_core::{self as fu, Task, ThreadPool};
use testkit::{THREAD_COUNTS, panic_message, quiet_panic, scaled, wait_until, watchdog};

use crate::{assert_loops_work, each_pool};

const MOMENT: Duration = Duration::from_millis(2);

fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Signal(mpsc::Sender<()>);
    impl Wake for Signal {
        fn wake(self: Arc<Self>) {
            _ = self.0.send(());
        }
    }
    let (mut future, (sender, woken)) = (pin!(future), mpsc::channel());
    let waker = Arc::new(Signal(sender)).into();
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => woken.recv().unwrap(),
        }
    }
}

/// A task that is running, and ends when the sender is dropped.
fn blocker(pool: &ThreadPool) -> (Task<()>, mpsc::Sender<()>) {
    let ((release, released), (start, started)) = (mpsc::channel(), mpsc::channel());
    let task = pool.submit(move || _ = (start.send(()), released.recv()));
    started.recv().unwrap();
    (task, release)
}

/// A count, and a task that raises it.
fn counter() -> (Arc<AtomicUsize>, impl Fn() + Clone + Send + Sync) {
    let count = Arc::new(AtomicUsize::new(0));
    (count.clone(), move || _ = count.fetch_add(1, SeqCst))
}

fn counts(pool: &ThreadPool) -> [usize; 3] {
    [pool.tasks_queued(), pool.tasks_running(), pool.tasks_total()]
}

#[test]
fn results_and_panics_come_out_of_wait_and_await() {
    each_pool(|pool| {
        let large = [7_u64; 100];
        assert_eq!(pool.submit(move || large).wait(), large);
        assert_eq!(block_on(pool.submit(|| "async")), "async");
        assert_eq!(panic_message(|| pool.submit(|| quiet_panic("lost")).wait()), "lost");
        assert_eq!(panic_message(|| block_on(pool.submit(|| quiet_panic("lost")))), "lost");
    });
}

#[test]
fn timed_waits_tell_whether_the_work_is_done() {
    each_pool(|pool| {
        let (task, release) = blocker(pool);
        assert!(!task.is_done() && !task.wait_for(MOMENT));
        assert!(!pool.wait_for(MOMENT) && !pool.wait_until(Instant::now()));
        assert_eq!(counts(pool), [0, 1, 1]);
        drop(release);
        assert!(task.wait_for(Duration::MAX) && task.is_done() && pool.wait_for(Duration::MAX));
        assert!(pool.wait_until(Instant::now()));
        assert_eq!(counts(pool), [0; 3]);
    });
}

#[test]
fn blocks_tile_the_range_in_order() {
    each_pool(|pool| {
        for (range, blocks) in
            [(5..105, 16), (0..3, 16), (9..9, 4), (0..100, 0), (1..usize::MAX, 7)]
        {
            let parts = pool.submit_blocks(range.clone(), blocks, |block| block).wait();
            assert_eq!(
                parts.len(),
                range.len().min(if blocks == 0 { pool.threads() } else { blocks })
            );
            let end = parts.iter().fold(range.start, |next, part| {
                assert!(part.start == next && !part.is_empty());
                part.end
            });
            assert_eq!(end, range.end);
        }
        let sum = Arc::new(AtomicUsize::new(0));
        let [first, second, third] = [(); 3].map(|()| sum.clone());
        pool.submit_loop(0..10, 3, move |index| _ = first.fetch_add(index, SeqCst)).wait();
        pool.detach_loop(0..10, 0, move |index| _ = second.fetch_add(index, SeqCst));
        pool.detach_blocks(0..10, 4, move |block| _ = third.fetch_add(block.sum(), SeqCst));
        pool.wait();
        assert_eq!(sum.load(SeqCst), 135);
    });
}

#[test]
fn blocks_report_progress_and_finish_before_a_panic_comes_out() {
    each_pool(|pool| {
        let gate = Arc::new(Barrier::new(2));
        let inner = gate.clone();
        let parts = pool.submit_loop(0..4, 4, move |index| _ = (index == 3).then(|| inner.wait()));
        wait_until(|| parts.progress() == (3, 4));
        assert!(!parts.wait_for(MOMENT) && !parts.is_done());
        gate.wait();
        assert!(parts.wait_for(Duration::MAX));
        assert_eq!(parts.progress(), (4, 4));

        let (count, bump) = counter();
        let parts =
            pool.submit_loop(
                0..9,
                9,
                move |index| if index == 0 { quiet_panic("block") } else { bump() },
            );
        assert_eq!((&*panic_message(|| parts.wait()), count.load(SeqCst)), ("block", 8));
    });
}

#[test]
fn a_pause_holds_queued_tasks_and_nothing_else() {
    watchdog(|| {
        let (pool, (count, bump)) = (fu::spawn(2), counter());
        let (running, release) = blocker(&pool);
        pool.pause();
        (0..5).for_each(|_| pool.detach(bump.clone()));
        assert!(pool.is_paused() && !pool.wait_for(MOMENT));
        assert_eq!(counts(&pool), [5, 1, 6]);
        assert_loops_work(&pool, 100);
        drop(release);
        pool.wait();
        assert!(running.is_done());
        assert_eq!((counts(&pool), count.load(SeqCst)), ([5, 0, 5], 0));
        pool.unpause();
        pool.wait();
        assert_eq!((pool.is_paused(), count.load(SeqCst)), (false, 5));
    });
}

#[test]
fn nothing_runs_after_a_pause_and_a_wait() {
    each_pool(|pool| {
        let (count, bump) = counter();
        for round in 1..=scaled(200) {
            (0..50).for_each(|_| pool.detach(bump.clone()));
            pool.pause();
            pool.wait();
            assert_eq!(count.load(SeqCst) + pool.tasks_queued(), round * 50);
            assert_eq!(pool.tasks_running(), 0);
            pool.unpause();
        }
    });
}

#[test]
fn dropping_a_handle_or_the_pool_loses_no_task() {
    watchdog(|| {
        for (threads, paused) in THREAD_COUNTS.into_iter().flat_map(|n| [(n, false), (n, true)]) {
            let (pool, (count, bump)) = (fu::spawn(threads), counter());
            if paused {
                pool.pause();
            }
            (0..scaled(1000)).for_each(|_| drop(pool.submit(bump.clone())));
            drop(pool);
            assert_eq!(count.load(SeqCst), scaled(1000));
        }
    });
}

#[test]
fn a_task_can_wait_for_tasks_even_on_one_thread() {
    fn fibonacci(pool: &Arc<ThreadPool>, n: u32) -> u32 {
        let submit = |n, inner: Arc<ThreadPool>| pool.submit(move || fibonacci(&inner, n));
        if n < 2 {
            n
        } else {
            [1, 2].map(|back| submit(n - back, pool.clone())).map(Task::wait).iter().sum()
        }
    }
    watchdog(|| {
        for threads in THREAD_COUNTS {
            let pool = Arc::new(fu::spawn(threads));
            assert_eq!(fibonacci(&pool, 7), 13);
            let queued_outside = pool.submit(|| 1);
            let parts = pool.install(|| {
                (queued_outside.wait(), pool.submit_blocks(0..4, 2, |b| b.len()).wait())
            });
            assert_eq!(parts, (1, vec![2, 2]));
            pool.install(|| (pool.detach(|| {}), pool.wait()));
            assert_eq!(pool.tasks_total(), 0);
        }
    });
}

#[test]
fn waiting_for_the_pool_from_its_own_task_panics() {
    watchdog(|| {
        let pool = Arc::new(fu::spawn(2));
        let (direct, nested) = (pool.clone(), pool.clone());
        assert!(
            panic_message(|| pool.submit(move || direct.wait()).wait())
                .contains("waiting for itself")
        );
        let barrier = Barrier::new(2);
        let from_other_thread =
            move || nested.join(|| _ = barrier.wait(), || (barrier.wait(), nested.wait()).1);
        assert!(
            panic_message(|| pool.submit(from_other_thread).wait()).contains("waiting for itself")
        );
        pool.wait();
    });
}

#[test]
fn reset_keeps_the_queue_and_the_pause_or_changes_nothing() {
    watchdog(|| {
        let mut pool = fu::spawn(3);
        let order = Arc::new(Mutex::new(Vec::new()));
        let log = order.clone();
        pool.pause();
        let tasks = pool.submit_loop(0..20, 20, move |index| log.lock().unwrap().push(index));
        assert!(pool.reset(0).is_err());
        assert_eq!((pool.threads(), pool.tasks_queued()), (3, 20));
        assert_loops_work(&pool, 50);
        for threads in [5, 1] {
            pool.reset(threads).unwrap();
            assert_eq!(
                (pool.threads(), pool.is_paused(), counts(&pool)),
                (threads, true, [20, 0, 20])
            );
        }
        pool.unpause();
        tasks.wait();
        assert_eq!(*order.lock().unwrap(), Vec::from_iter(0..20));
    });
}

#[test]
fn a_loop_finishes_while_tasks_occupy_the_other_threads() {
    each_pool(|pool| {
        let blockers: Vec<_> = (1..pool.threads()).map(|_| blocker(pool)).collect();
        assert_loops_work(pool, 100);
        assert!(blockers.iter().all(|(task, _)| !task.is_done()));
    });
}

#[test]
fn a_detached_panic_goes_to_the_hook() {
    let (sender, receiver) = mpsc::channel();
    let pool =
        ThreadPool::builder().threads(1).on_panic(move |payload| sender.send(payload).unwrap());
    let pool = pool.build().unwrap();
    pool.detach(|| quiet_panic("detached"));
    assert_eq!(receiver.recv().unwrap().downcast_ref(), Some(&"detached"));
    assert_ne!(pool.submit(|| thread::current().id()).wait(), thread::current().id());
}

#[test]
fn a_long_wait_starts_no_unrelated_task() {
    // Long enough for the last resort.
    let linger = || thread::sleep(Duration::from_millis(150));
    watchdog(|| {
        let pool = fu::spawn(2);
        let (first, release) = blocker(&pool);
        let second = pool.submit(move || first.wait());
        let third = pool.submit(move || (second.wait(), 3).1);
        linger();
        drop(release);
        assert_eq!(third.wait(), 3);

        let (both_started, after_loop) = (Barrier::new(2), Arc::new(Barrier::new(2)));
        pool.for_n(2, |prong| {
            both_started.wait();
            if prong.task_index == 1 {
                let after_loop = after_loop.clone();
                pool.detach(move || _ = after_loop.wait());
                linger();
            }
        });
        after_loop.wait();
    });
}

#[test]
#[cfg_attr(miri, ignore = "such a pool is never freed")]
fn a_pool_on_the_current_thread_loses_no_task() {
    for threads in THREAD_COUNTS {
        let (count, bump) = counter();
        let build_and_drop = move || {
            let pool = ThreadPool::builder().threads(threads).use_current_thread().build().unwrap();
            (0..20).for_each(|_| pool.detach(bump.clone()));
        };
        watchdog(|| thread::spawn(build_and_drop).join().unwrap());
        assert_eq!(count.load(SeqCst), 20);
    }
}

#[test]
fn a_task_runs_when_its_pool_is_waiting_for_the_one_that_waits_for_it() {
    watchdog(|| {
        let (pool, other) =
            (fu::spawn(1), ThreadPool::builder().caller_takes_part(false).build().unwrap());
        assert_eq!(pool.install(|| other.install(|| pool.submit(|| 7).wait())), 7);
        let borrowed = fu::spawn(1);
        let wait_on_own_thread =
            || borrowed.scheduler().broadcast(|_| assert_eq!(pool.submit(|| 7).wait(), 7));
        pool.install(|| borrowed.install(wait_on_own_thread));
    });
}

#[test]
fn a_call_that_waits_for_a_task_is_not_started_on_top_of_it() {
    watchdog(|| {
        let (pool, all_busy) = (Arc::new(fu::spawn(2)), Arc::new(Barrier::new(3)));
        let (inner, barrier) = (pool.clone(), all_busy.clone());
        let linger = || thread::sleep(Duration::from_millis(200));
        let task = pool.submit(move || {
            inner.join(|| _ = barrier.wait(), || (barrier.wait(), linger(), 7).2).1
        });
        all_busy.wait();
        assert_eq!(pool.install(|| task.wait()), 7);
        pool.wait();
    });
}

#[test]
fn a_task_that_waits_for_itself_panics() {
    each_pool(|pool| {
        let ((send_handle, handle), (report, reports)) =
            (mpsc::channel::<Task<()>>(), mpsc::channel());
        let task = pool
            .submit(move || report.send(panic_message(|| handle.recv().unwrap().wait())).unwrap());
        send_handle.send(task).unwrap();
        assert!(reports.recv().unwrap().contains("deadlock"));
    });
}

#[test]
fn a_wait_inside_a_paused_pool_ends_after_the_pause() {
    watchdog(|| {
        let pool = fu::spawn(1);
        pool.pause();
        thread::scope(|threads| {
            threads.spawn(|| {
                (wait_until(|| pool.tasks_queued() == 1), thread::sleep(MOMENT), pool.unpause())
            });
            assert_eq!(pool.install(|| pool.submit(|| 7).wait()), 7);
        });
    });
}

#[test]
fn a_call_may_wait_for_a_task_that_is_waiting_for_another() {
    watchdog(|| {
        let pool = fu::spawn(2);
        let (slow, release) = blocker(&pool);
        let waiting = pool.submit(move || (slow.wait(), 7).1);
        wait_until(|| pool.tasks_running() == 2);
        thread::spawn(|| (thread::sleep(Duration::from_millis(200)), drop(release)));
        assert_eq!(pool.install(|| waiting.wait()), 7);
    });
}

#[test]
fn a_chain_of_waits_through_other_pools_comes_back_to_a_full_one() {
    watchdog(|| {
        let pools = Arc::new([(); 3].map(|()| fu::spawn(1)));
        let (outer, inner) = (pools.clone(), pools.clone());
        let last_hop = move || inner[0].submit(|| 7).wait();
        assert_eq!(
            pools[0].install(|| pools[1].submit(move || outer[2].submit(last_hop).wait()).wait()),
            7
        );
    });
}

#[test]
fn a_ring_of_full_pools_that_wait_for_each_others_tasks_finishes() {
    for (pool_count, threads) in [(2, 1), (2, 3), (3, 2)] {
        watchdog(|| {
            let pools = Arc::new(Vec::from_iter((0..pool_count).map(|_| fu::spawn(threads))));
            let all_seated = Arc::new(Barrier::new(pool_count * threads));
            let waiters = Vec::from_iter((0..pool_count * threads).map(|number| {
                let (ring, all_seated) = (pools.clone(), all_seated.clone());
                pools[number % pool_count].submit(move || {
                    all_seated.wait();
                    ring[(number + 1) % pool_count].submit(move || number).wait()
                })
            }));
            assert!(waiters.into_iter().map(Task::wait).eq(0..pool_count * threads));
        });
    }
}

#[test]
fn an_isolated_wait_on_another_pool_starts_no_task_that_needs_its_lock() {
    watchdog(|| {
        let pools = Arc::new([1, 2, 1].map(fu::spawn));
        let (lock, seated) = (Arc::new(Mutex::new(())), Arc::new(Barrier::new(3)));
        let start = |pool: usize, body: fn(&[ThreadPool; 3], Arc<Mutex<()>>, &Barrier)| {
            let (all, lock, seated) = (pools.clone(), lock.clone(), seated.clone());
            pools[pool].submit(move || body(&all, lock, &seated))
        };
        let holds_the_lock = start(0, |pools, lock, seated| {
            let _held = lock.lock().unwrap();
            seated.wait();
            fu::isolate(|| pools[1].submit(|| ()).wait());
        });
        let needs_the_lock = start(1, |pools, lock, seated| {
            seated.wait();
            pools[0].submit(move || drop(lock.lock().unwrap())).wait();
        });
        let is_only_slow = start(1, |pools, _, seated| {
            seated.wait();
            pools[2].submit(|| thread::sleep(Duration::from_millis(300))).wait();
        });
        [holds_the_lock, needs_the_lock, is_only_slow].into_iter().for_each(Task::wait);
    });
}

#[test]
fn a_cancelled_task_never_runs_and_a_started_one_keeps_its_handle() {
    watchdog(|| {
        let (pool, (count, raise)) = (fu::spawn(1), counter());
        let (running, release) = blocker(&pool);
        let [first, second] = [raise.clone(), raise].map(|task| pool.submit(task));
        assert!(first.cancel().is_ok());
        // Its closure is gone already.
        assert_eq!((Arc::strong_count(&count), counts(&pool)), (2, [1, 1, 2]));
        let running = running.cancel().unwrap_err();
        drop(release);
        running.wait();
        pool.wait();
        second.cancel().unwrap_err().wait();
        assert_eq!(count.load(SeqCst), 1);
    });
}

#[test]
fn a_task_that_races_with_its_cancellation_runs_once_or_not_at_all() {
    each_pool(|pool| {
        let ((count, raise), mut started) = (counter(), 0);
        for round in 0..scaled(2_000) {
            let task = pool.submit(raise.clone());
            (0..round % 4).for_each(|_| thread::yield_now());
            started += task.cancel().map_err(Task::wait).map_or(1, |()| 0);
        }
        pool.wait();
        assert_eq!((count.load(SeqCst), counts(pool)), (started, [0; 3]));
    });
}
