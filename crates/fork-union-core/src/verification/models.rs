//! Loom runs the real scheduler through every interleaving of these programs, up to a bound on
//! preemptions. Threads never spin here, so each idle moment goes through the sleep protocol, and no
//! sleep times out, so a lost wake-up is a deadlock. [`Data`] is not atomic, so a missing ordering is
//! a race.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::{Context, Wake};

use loom::cell::UnsafeCell;
use loom::sync::{Condvar, Mutex};
use loom::thread;

mod handoffs;

use crate::scheduler::{Order, Scheduler, Search};
use crate::{Builder, ThreadPool};

fn model(preemptions: usize, program: fn()) {
    let mut checker = loom::model::Builder::new();
    checker.preemption_bound.get_or_insert(preemptions);
    checker.max_branches = 20_000;
    checker.check(move || {
        thread::Builder::new().stack_size(STACK).spawn(program).unwrap().join().unwrap()
    });
}

const STACK: usize = 1 << 15;

fn builder(threads: usize) -> Builder {
    ThreadPool::builder().threads(threads).stack_size(STACK)
}

/// A pool whose shutdown is left out of the exploration, since other models cover it.
struct Pool(ThreadPool);

impl std::ops::Deref for Pool {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        &self.0
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        loom::skip_branch();
    }
}

/// Its threads start at any point of the program, so they meet it both awake and asleep.
fn pool(threads: usize) -> Pool {
    Pool(builder(threads).build().unwrap())
}

/// Its threads have started and fallen asleep, in one way only, which leaves far fewer interleavings.
fn asleep(threads: usize) -> Pool {
    loom::stop_exploring();
    let pool = pool(threads);
    // Each yield lets another thread run until it parks.
    (0..threads).for_each(|_| thread::yield_now());
    loom::explore();
    pool
}

fn beside(body: impl FnOnce() + Send + 'static) -> thread::JoinHandle<()> {
    thread::Builder::new().stack_size(STACK).spawn(body).unwrap()
}

#[derive(Default)]
struct Data(UnsafeCell<usize>);

// SAFETY: loom runs one thread at a time, and fails the model on any unordered access.
unsafe impl Sync for Data {}

impl Data {
    fn bump(&self) {
        // SAFETY: as above.
        self.0.with_mut(|value| *unsafe { &mut *value } += 1);
    }

    fn get(&self) -> usize {
        // SAFETY: as above.
        self.0.with(|value| unsafe { *value })
    }
}

/// Blocks a thread behind the scheduler's back, as user code may.
#[derive(Default)]
struct Gate(Mutex<bool>, Condvar);

impl Gate {
    fn open(&self) {
        *self.0.lock().unwrap() = true;
        self.1.notify_all();
    }

    fn pass(&self) {
        let mut is_open = self.0.lock().unwrap();
        while !*is_open {
            is_open = self.1.wait(is_open).unwrap();
        }
    }
}

#[test]
fn a_loop_runs_each_share_once() {
    model(1, || {
        let (pool, data) = (pool(2), [Data::default(), Data::default()]);
        for _ in 0..2 {
            pool.for_n(2, |prong| data[prong.task_index].bump());
        }
        assert_eq!(data.each_ref().map(Data::get), [2, 2]);
    });
}

#[test]
fn a_share_wakes_its_thread() {
    model(1, || {
        let (pool, gate) = (pool(2), Gate::default());
        pool.for_n(2, |prong| if prong.task_index == 0 { gate.pass() } else { gate.open() });
    });
}

#[test]
fn the_second_half_of_a_join_wakes_a_thread() {
    model(1, || {
        let (pool, gate, data) = (pool(2), Gate::default(), Data::default());
        data.bump();
        pool.join(|| gate.pass(), || (gate.open(), data.bump()));
        assert_eq!(data.get(), 2);
    });
}

#[test]
fn a_waiting_owner_wakes_to_help_its_thief() {
    model(2, || {
        let (pool, stolen, helped, data) =
            (asleep(2), Gate::default(), Gate::default(), Data::default());
        let second = || {
            (
                stolen.open(),
                data.bump(),
                pool.join(|| helped.pass(), || (data.bump(), helped.open())),
            )
        };
        pool.join(|| stolen.pass(), second);
        assert_eq!(data.get(), 2);
    });
}

#[test]
fn an_offer_that_waited_for_room_runs_once() {
    fn chain(pool: &ThreadPool, halves: &[Data]) {
        if let [half, deeper @ ..] = halves {
            pool.join(|| chain(pool, deeper), || half.bump());
        }
    }
    model(2, || {
        let (pool, halves) = (asleep(2), <[Data; 4]>::default());
        chain(&pool, &halves);
        assert!(halves.iter().all(|half| half.get() == 1));
    });
}

#[test]
fn a_waiting_owner_leaves_other_work_alone() {
    model(2, || {
        let (pool, stolen, holds_lock) = (asleep(2), Gate::default(), AtomicBool::new(false));
        let caller = thread::current().id();
        let other = || assert!(thread::current().id() != caller || !holds_lock.load(SeqCst));
        pool.scope(|scope| {
            holds_lock.store(true, SeqCst);
            pool.join(|| stolen.pass(), || (scope.spawn(|_| other()), stolen.open()));
            holds_lock.store(false, SeqCst);
        });
    });
}

#[test]
fn wake_ups_fan_out() {
    model(1, || {
        let (pool, gates) = (asleep(3), [(); 3].map(|()| Gate::default()));
        pool.for_n(3, |prong| {
            gates[prong.task_index].open();
            gates.iter().for_each(Gate::pass);
        });
    });
}

#[test]
fn two_callers_share_one_seat() {
    model(2, || {
        let shared = Arc::new((pool(1), Data::default()));
        let other = Arc::clone(&shared);
        let second = beside(move || other.0.install(|| other.1.bump()));
        shared.0.install(|| shared.1.bump());
        second.join().unwrap();
        assert_eq!(shared.1.get(), 2);
    });
}

#[test]
fn a_task_left_at_a_borrowed_seat_runs() {
    model(2, || {
        let (pool, shared) = (pool(1), Arc::new((Gate::default(), Data::default())));
        let inner = Arc::clone(&shared);
        pool.install(|| {
            pool.scheduler().spawn(Order::Lifo, move || _ = (inner.1.bump(), inner.0.open()));
            shared.1.bump();
        });
        shared.0.pass();
        pool.install(|| assert_eq!(shared.1.get(), 2));
    });
}

#[test]
fn a_call_is_handed_over() {
    model(2, || {
        let (pool, data) = (builder(1).caller_takes_part(false).build().unwrap(), Data::default());
        for round in 1..=2 {
            pool.install(|| data.bump());
            assert_eq!(data.get(), round);
        }
    });
}

#[test]
fn a_scope_outlasts_its_tasks() {
    model(1, || {
        let (pool, data) = (pool(2), [(); 3].map(|()| Data::default()));
        pool.scope(|scope| {
            scope.spawn(|scope| (scope.spawn(|_| data[0].bump()), data[1].bump()).1);
            scope.spawn(|_| data[2].bump());
        });
        assert_eq!(data.each_ref().map(Data::get), [1; 3]);
    });
}

#[test]
fn a_thief_announces_the_tasks_it_leaves() {
    model(2, || {
        let (pool, gate) = (asleep(2), Gate::default());
        pool.scheduler().in_place_scope(|scope| {
            scope.spawn(|_| gate.pass());
            scope.spawn(|_| gate.open());
        });
    });
}

/// Two tasks that end only if two threads run them.
fn dependent_tasks() -> (impl FnOnce() + Send, impl FnOnce() + Send) {
    let gate = Arc::new(Gate::default());
    let opener = Arc::clone(&gate);
    (move || gate.pass(), move || opener.open())
}

#[test]
fn a_thief_announces_the_lanes_it_leaves() {
    model(1, || {
        let (pool, (first, second)) = (asleep(2), dependent_tasks());
        pool.scheduler().spawn(Order::Fifo, first);
        pool.detach(second);
        pool.wait();
    });
}

#[test]
fn a_thread_with_tasks_of_its_own_wakes_another() {
    model(1, || {
        let (pool, (first, second)) = (asleep(2), dependent_tasks());
        let queue_behind_a_pause = |scheduler: &Scheduler| {
            scheduler.set_paused(true);
            scheduler.spawn(Order::Fifo, first);
            scheduler.spawn(Order::Fifo, second);
        };
        pool.detach(|| _ = Scheduler::with_current(|current| current.map(queue_behind_a_pause)));
        pool.wait();
        pool.unpause();
        pool.wait();
    });
}

#[test]
fn broadcasts_reach_every_seat() {
    model(1, || {
        let (pool, data) = (pool(2), [Data::default(), Data::default()]);
        pool.broadcast(|index| data[index].bump());
        pool.broadcast(|index| data[1 - index].bump());
        assert_eq!(data.each_ref().map(Data::get), [2, 2]);
    });
}

#[test]
fn a_broadcast_from_outside_wakes_every_thread() {
    model(2, || {
        let (pool, data) = (asleep(2), [Data::default(), Data::default()]);
        pool.scheduler().broadcast(|index| data[index].bump());
        assert_eq!(data.each_ref().map(Data::get), [1, 1]);
    });
}

#[test]
fn a_broadcast_reaches_a_lent_seat() {
    model(2, || {
        let shared = Arc::new((pool(1), Data::default()));
        let other = Arc::clone(&shared);
        let borrower = beside(move || other.0.install(|| other.1.bump()));
        shared.0.scheduler().broadcast(|_| shared.1.bump());
        borrower.join().unwrap();
        assert_eq!(shared.1.get(), 2);
    });
}

#[test]
fn a_seat_that_was_missed_before_still_gets_a_broadcast() {
    model(2, || {
        let pool = Arc::new(asleep(1));
        let other = Arc::clone(&pool);
        let broadcaster = pool.install(|| {
            pool.scheduler().spawn(Order::Lifo, || {});
            assert_eq!(pool.scheduler().run_one(Search::Own), Some(true));
            beside(move || other.scheduler().broadcast(|_| {}))
        });
        broadcaster.join().unwrap();
    });
}

#[test]
fn a_broadcast_reaches_a_waiting_seat() {
    model(2, || {
        let (pool, stolen, data) = (asleep(2), Gate::default(), [Data::default(), Data::default()]);
        pool.join(|| stolen.pass(), || (stolen.open(), pool.broadcast(|index| data[index].bump())));
        assert_eq!(data.each_ref().map(Data::get), [1, 1]);
    });
}

#[test]
fn a_borrower_sends_its_seats_thread_on_an_errand() {
    model(2, || {
        let (pool, data, caller) = (pool(1), Data::default(), thread::current().id());
        let on_own_thread = |_| (assert_ne!(thread::current().id(), caller), data.bump()).1;
        pool.install(|| (data.bump(), pool.scheduler().broadcast(on_own_thread), data.bump()));
        assert_eq!(data.get(), 3);
    });
}

#[test]
fn shutdown_runs_every_task() {
    model(2, || {
        let (pool, data) = (builder(1).build().unwrap(), Arc::new(Data::default()));
        let inner = Arc::clone(&data);
        pool.pause();
        pool.detach(move || inner.bump());
        drop(pool);
        assert_eq!(data.get(), 1);
    });
}

#[test]
fn the_last_task_ends_every_thread() {
    model(1, || {
        let mut pool = asleep(2);
        pool.detach(|| {});
        pool.0.stop_and_reset();
    });
}

#[test]
fn a_handle_delivers_to_a_sleeper_and_to_a_waker() {
    struct Opens(Gate);
    impl Wake for Opens {
        fn wake(self: Arc<Self>) {
            self.0.open();
        }
    }
    model(2, || {
        let (pool, data) = (pool(1), Arc::new(Data::default()));
        let (first, second) = (Arc::clone(&data), Arc::clone(&data));
        let task = pool.submit(move || first.bump());
        assert!(task.wait_for(std::time::Duration::MAX));
        assert_eq!(data.get(), 1);

        let woken = Arc::new(Opens(Gate::default()));
        let (waker, mut task) =
            (Arc::clone(&woken).into(), pin!(pool.submit(move || second.bump())));
        if task.as_mut().poll(&mut Context::from_waker(&waker)).is_pending() {
            woken.0.pass();
            assert!(task.poll(&mut Context::from_waker(&waker)).is_ready());
        }
        assert_eq!(data.get(), 2);
    });
}

#[test]
fn nothing_starts_after_a_pause_and_a_wait() {
    model(2, || {
        let (pool, data) = (pool(1), Arc::new(Data::default()));
        let inner = Arc::clone(&data);
        pool.detach(move || inner.bump());
        pool.pause();
        pool.wait();
        assert_eq!(data.get() + pool.tasks_queued(), 1);
        pool.unpause();
        pool.wait();
        assert_eq!(data.get(), 1);
    });
}
