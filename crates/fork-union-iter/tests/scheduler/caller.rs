//! A caller's stack, park token and last moments are its own.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::{Arc, mpsc};
use std::thread;

use fork_union_iter::{self as rayon};

use crate::pools::{Pool, everywhere};
use crate::shapes::{self, Count, FOR_EACH, JOINS, SCOPE, elsewhere, linger};

const SMALL_STACK: usize = 160 << 10;

/// More than [`SMALL_STACK`], and well within a pool thread's.
#[inline(never)]
fn use_much_stack() {
    black_box(&mut [0_u8; 512 << 10]);
}

/// Runs `body` for a caller with a small stack. Once that has raised the count, only its seat is
/// left for a task and a call that need a large one, and that each raise the count too.
fn beside_large_strangers(pool: &Pool, body: impl FnOnce(&Count) + Send) {
    let count = Arc::new(Count::default());
    thread::scope(|threads| {
        let small = thread::Builder::new().stack_size(SMALL_STACK);
        small.spawn_scoped(threads, || pool.run(|| body(&count))).unwrap();
        count.wait_for(1);
        let for_task = count.clone();
        pool.spawn(move || (use_much_stack(), for_task.raise()).1);
        pool.run(|| (use_much_stack(), count.raise()));
    });
    assert_eq!(count.get(), 3);
}

#[test]
fn a_waiting_caller_runs_no_stranger_on_its_small_stack() {
    everywhere(|pool| {
        for shape in [FOR_EACH, JOINS, SCOPE] {
            let _blocked = pool.leave_free(2);
            beside_large_strangers(pool, |count| {
                elsewhere(shape, || (count.raise(), count.wait_for(3)).1);
            });
        }
    });
}

#[test]
fn a_yielding_caller_runs_no_stranger_on_its_small_stack() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(1);
        beside_large_strangers(pool, |count| {
            count.raise();
            testkit::wait_until(|| rayon::yield_now().is_some() && count.get() == 3);
        });
    });
}

#[test]
fn a_park_token_outlives_every_kind_of_wait() {
    everywhere(|pool| {
        for shape in shapes::all() {
            thread::current().unpark();
            pool.run(|| elsewhere(shape, linger));
            thread::park();
        }
        let task = pool.run(|| rayon::submit(linger));
        thread::current().unpark();
        task.wait();
        thread::park();
    });
}

#[test]
fn a_token_that_arrives_during_a_wait_is_kept_on_pool_threads_too() {
    everywhere(|pool| {
        pool.run(|| {
            let waiter = thread::current();
            elsewhere(JOINS, || (linger(), waiter.unpark(), linger()).2);
            thread::park();
        });
    });
}

/// Enough to make the calling thread wait, sleep and be woken.
fn work_out(pool: &Pool) -> usize {
    let ran = Count::default();
    for shape in [FOR_EACH, JOINS, SCOPE] {
        pool.run(|| elsewhere(shape, || (linger(), ran.raise()).1));
    }
    // Windows runs destructors under a lock that starting and ending a thread takes too.
    if !cfg!(windows) {
        assert_eq!(fork_union_core::spawn(2).submit(|| (linger(), 1).1).wait(), 1);
    }
    ran.get()
}

struct OnDrop(Option<Box<dyn FnOnce()>>);

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(|last_words| last_words());
    }
}

#[test]
fn thread_local_destructors_can_use_the_pool() {
    thread_local!(static SLOT: Cell<Option<OnDrop>> = const { Cell::new(None) });
    everywhere(|pool| {
        // On Windows, a thread that has yet to start cannot do so during a destructor.
        pool.run(|| shapes::meet(FOR_EACH, pool.threads));
        // Destructors run before or after the library's own, by which was registered first.
        for uses_pool in [[false, false], [true, false], [false, true]] {
            let ((sender, results), pool) = (mpsc::channel(), pool.clone());
            let life = move || {
                let [before, after] = uses_pool.map(|uses| uses.then(|| pool.clone()));
                before.inspect(|pool| pool.run(|| FOR_EACH(9, &|_| ())));
                let last_words = Box::new(move || sender.send(work_out(&pool)).unwrap());
                SLOT.set(Some(OnDrop(Some(last_words))));
                after.inspect(|pool| pool.run(|| FOR_EACH(9, &|_| ())));
            };
            thread::spawn(life).join().unwrap();
            assert_eq!(results.recv(), Ok(3));
        }
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_thread_can_use_the_pool_after_std_has_forgotten_it() {
    /// A key, how many more rounds of destructors to wait, and what to do then.
    struct Last(libc::pthread_key_t, u32, OnDrop);

    fn store(last: Box<Last>) {
        // SAFETY: the key is live, and its destructor takes the box back.
        assert_eq!(unsafe { libc::pthread_setspecific(last.0, Box::into_raw(last).cast()) }, 0);
    }

    extern "C" fn destroy(last: *mut libc::c_void) {
        // SAFETY: the key holds only what `store` has left there.
        let mut last = unsafe { Box::from_raw(last.cast::<Last>()) };
        last.1 -= 1;
        if last.1 > 0 { store(last) } else { drop(last.2) }
    }

    everywhere(|pool| {
        let mut key = 0;
        // SAFETY: `key` outlives the call.
        assert_eq!(unsafe { libc::pthread_key_create(&mut key, Some(destroy)) }, 0);
        let ((sender, results), pool) = (mpsc::channel(), pool.clone());
        let life = move || {
            pool.run(|| FOR_EACH(9, &|_| ()));
            let last_words = Box::new(move || sender.send(work_out(&pool)).unwrap());
            store(Box::new(Last(key, 4, OnDrop(Some(last_words)))));
        };
        thread::spawn(life).join().unwrap();
        assert_eq!(results.recv(), Ok(3));
    });
}
