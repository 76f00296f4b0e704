//! Tasks with a handle, on the facade's pools.

use std::sync::mpsc;

use fork_union_iter::prelude::*;
use fork_union_iter::{self as rayon, Task, ThreadPoolBuilder};

use crate::common::*;
use crate::pools::{MARK, all_items_see, recurse};

#[test]
fn results_match_the_sequential_ones_from_outside_and_inside() {
    each_pool(|pool| {
        let mut rng = fastrand::Rng::with_seed(pool.current_num_threads() as u64);
        let mut list = |_| Vec::from_iter((0..rng.usize(..scaled(500))).map(|_| rng.u64(..1000)));
        let lists = Vec::from_iter((0..scaled(100)).map(&mut list));
        let expected = Vec::from_iter(lists.iter().map(|list| list.iter().sum::<u64>()));
        let sums = || lists.iter().cloned().map(|list| move || list.into_par_iter().sum::<u64>());

        let tasks = Vec::from_iter(sums().map(|sum| pool.submit(sum)));
        assert_eq!(Vec::from_iter(tasks.into_iter().map(Task::wait)), expected);
        let tasks = pool.install(|| Vec::from_iter(sums().map(rayon::submit)));
        assert_eq!(
            pool.install(|| Vec::from_par_iter(tasks.into_par_iter().map(Task::wait))),
            expected
        );
    });
}

#[test]
fn a_task_runs_on_the_pool_that_it_was_submitted_in() {
    each_pool(|pool| {
        let threads = pool.install(|| rayon::submit(rayon::current_num_threads)).wait();
        assert_eq!(threads, pool.current_num_threads());
    });
}

#[test]
#[cfg_attr(miri, ignore)]
fn the_stack_size_and_the_start_handler_apply_to_every_task() {
    /// Long enough that the thread which waits cannot run it all on its own stack.
    fn relay(left: usize) -> bool {
        match left {
            0 => all_items_see(9) && recurse(4) == 4,
            _ => MARK.get() == 9 && rayon::submit(move || relay(left - 1)).wait(),
        }
    }
    watchdog(|| {
        for threads in THREAD_COUNTS {
            let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(16 << 20);
            let pool = builder.start_handler(|_| MARK.set(9)).build().unwrap();
            assert!([0, 300].into_iter().all(|len| pool.submit(move || relay(len)).wait()));
        }
    });
}

#[test]
fn a_panic_comes_out_of_the_handle_and_not_to_the_panic_handler() {
    watchdog(|| {
        let (sender, handled) = mpsc::channel();
        let builder = ThreadPoolBuilder::new().num_threads(2);
        let pool = builder.panic_handler(move |_| sender.send(()).unwrap()).build().unwrap();
        assert_eq!(panic_message(|| pool.submit(|| quiet_panic("task")).wait()), "task");
        drop(pool);
        assert_eq!(handled.iter().count(), 0);
    });
}

#[test]
fn a_handle_outlives_its_pool_and_can_still_cancel() {
    watchdog(|| {
        let (pool, (release, released)) = (pool(1), mpsc::channel());
        let first = pool.submit(move || released.recv());
        let (cancelled, last) = (pool.submit(|| unreachable!()), pool.submit(|| 3));
        drop(pool);
        assert!(cancelled.cancel().is_ok());
        release.send(1).unwrap();
        assert_eq!((first.wait(), last.wait()), (Ok(1), 3));
    });
}
