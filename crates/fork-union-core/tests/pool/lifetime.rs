//! Starting, stopping and dropping pools.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::{io, thread};

use fork_union_core::{self as fu, Builder, Error, MAX_THREADS, ThreadPool};
use testkit::{panic_message, wait_until, watchdog};

use crate::assert_loops_work;

/// A builder, and the number of its threads that have started and not yet exited.
fn counting_builder() -> (Builder, Arc<AtomicUsize>) {
    let alive = Arc::new(AtomicUsize::new(0));
    let (up, down) = (alive.clone(), alive.clone());
    let builder = ThreadPool::builder().on_start(move |_| _ = up.fetch_add(1, SeqCst));
    (builder.on_exit(move |_| _ = down.fetch_sub(1, SeqCst)), alive)
}

#[test]
fn bad_requests_are_errors_that_name_the_cause() {
    let message = |result: Result<ThreadPool, Error>| result.unwrap_err().to_string();
    assert!(message(ThreadPool::try_spawn(0)).contains("at least one thread"));
    assert!(message(ThreadPool::try_spawn(1_000_000)).contains(&MAX_THREADS.to_string()));
    assert!(message(ThreadPool::try_named_spawn("a\0b", 2)).contains("NUL"));
    assert!(panic_message(|| fu::spawn(0)).contains("at least one thread"));
}

#[test]
fn threads_carry_the_name() {
    let (pool, names) = (ThreadPool::try_named_spawn("math", 3).unwrap(), Mutex::new(Vec::new()));
    pool.scheduler()
        .broadcast(|_| names.lock().unwrap().push(thread::current().name().unwrap().to_owned()));
    names.lock().unwrap().sort();
    assert_eq!(names.into_inner().unwrap(), ["math-0", "math-1", "math-2"]);
}

#[test]
fn a_failed_start_returns_the_cause_and_leaves_no_thread() {
    watchdog(|| {
        for failing in 0..3 {
            let mut started = Vec::new();
            let result = ThreadPool::builder().threads(3).build_with(|worker| {
                match worker.index() == failing {
                    true => Err(io::Error::other("no room")),
                    false => {
                        thread::Builder::new().spawn(|| worker.run()).map(|new| started.push(new))
                    }
                }
            });
            assert_eq!(
                result.unwrap_err().to_string(),
                format!("could not start thread {failing}: no room")
            );
            started.into_iter().for_each(|thread| thread.join().unwrap());
        }
        let (builder, alive) = counting_builder();
        let result = builder.threads(4).name_with(|index| "\0".repeat(index / 3)).build();
        assert!(matches!(result, Err(Error::NulInName { .. })));
        assert_eq!(alive.load(SeqCst), 0);
    });
}

#[test]
fn a_stopped_pool_runs_everything_on_the_caller() {
    watchdog(|| {
        let (builder, alive) = counting_builder();
        let mut pool = builder.threads(4).build().unwrap();
        let task = pool.submit(|| 1);
        pool.stop_and_reset();
        assert!(task.is_done());
        assert_eq!((alive.load(SeqCst), pool.threads()), (0, 1));
        assert_loops_work(&pool, 50);
        let caller = thread::current().id();
        pool.broadcast(|_| assert_eq!(thread::current().id(), caller));
        assert_eq!(pool.submit(|| thread::current().id()).wait(), caller);
        thread::scope(|threads| {
            (0..3).for_each(|_| _ = threads.spawn(|| assert_loops_work(&pool, 50)))
        });
        pool.reset(2).unwrap();
        assert_eq!(pool.threads(), 2);
    });
}

#[test]
fn a_pool_can_be_dropped_on_its_own_thread() {
    watchdog(|| {
        for through_another_pool in [false, true] {
            let (builder, alive) = counting_builder();
            let pool = Arc::new(builder.threads(2).build().unwrap());
            let (sender, receiver) = mpsc::channel::<Arc<ThreadPool>>();
            let task = pool.submit(move || {
                let last = receiver.recv().unwrap();
                match through_another_pool {
                    true => ThreadPool::builder()
                        .caller_takes_part(false)
                        .build()
                        .unwrap()
                        .install(|| drop(last)),
                    false => drop(last),
                }
            });
            sender.send(pool).unwrap();
            task.wait();
            // The hooks go with the last thread.
            wait_until(|| Arc::strong_count(&alive) == 1);
            assert_eq!(alive.load(SeqCst), 0);
        }
    });
}

#[cfg(feature = "allocator-api2")]
mod allocator {
    use std::alloc::Layout;
    use std::ptr::NonNull;

    use allocator_api2::alloc::{AllocError, Allocator, Global};

    use super::*;

    /// Grants a number of allocations, and counts the bytes that are out.
    #[derive(Clone)]
    struct Rationed(Arc<(AtomicUsize, AtomicUsize)>);

    // SAFETY: it passes everything on to `Global`.
    unsafe impl Allocator for Rationed {
        fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
            self.0
                .0
                .try_update(SeqCst, SeqCst, |left| left.checked_sub(1))
                .map_err(|_| AllocError)?;
            self.0.1.fetch_add(layout.size(), SeqCst);
            Global.allocate(layout)
        }

        unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
            self.0.1.fetch_sub(layout.size(), SeqCst);
            // SAFETY: the block came from `Global`.
            unsafe { Global.deallocate(block, layout) }
        }
    }

    #[test]
    fn the_state_lives_in_the_allocator_or_the_build_fails() {
        for grants in 0..3 {
            let memory = Rationed(Arc::new((grants.into(), 0.into())));
            match ThreadPool::try_named_spawn_in("math", 3, memory.clone()) {
                Ok(pool) => {
                    assert!(grants == 2 && memory.0.1.load(SeqCst) > 0);
                    assert_loops_work(&pool, 10);
                }
                Err(error) => assert!(grants < 2 && matches!(error, Error::OutOfMemory)),
            }
            assert_eq!(memory.0.1.load(SeqCst), 0);
        }
        assert_loops_work(&ThreadPool::try_spawn_in(2, Global).unwrap(), 10);
    }
}
