//! Operations that queue tasks, or hold them back.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use fork_union_iter::Scope;

use crate::site::{Site, Visits};
use crate::world::{core_builder, thread_count};

/// Every task of a scope runs, even if one panics.
pub(crate) fn scope(site: &Site, rng: &mut Rng) {
    /// The tasks form a binary tree, each spawned by its parent.
    fn spawn_tree<'a>(
        scope: &Scope<'a>,
        index: usize,
        len: usize,
        task: &'a (dyn Fn(usize) + Sync),
    ) {
        if index < len {
            scope.spawn(move |scope| {
                (1..=2).for_each(|child| spawn_tree(scope, 2 * index + child, len, task));
                task(index);
            });
        }
    }
    let (visits, facade, indices) = (Visits::new(site.len), &site.world.facade.pool, 0..site.len);
    let task = &|index| {
        visits.record(index);
        site.item(index);
    };
    site.outcome(|| match rng.u8(..4) {
        0 => site.core(rng).pool.scope(|scope| indices.for_each(|i| scope.spawn(move |_| task(i)))),
        1 => facade.scope_fifo(|scope| indices.for_each(|i| scope.spawn_fifo(move |_| task(i)))),
        2 => facade.in_place_scope(|scope| spawn_tree(scope, 0, site.len, task)),
        _ => site
            .anywhere(rng, || fork_union_iter::scope(|scope| spawn_tree(scope, 0, site.len, task))),
    });
    visits.assert_complete();
}

/// Nobody waits for these, so the books do, and the doomed one's panic must reach the hook.
pub(crate) fn detach(site: &Site, rng: &mut Rng) {
    let (books, facade) = (&site.world.books, &site.world.facade);
    if rng.u8(..4) == 0 {
        books.owe(facade.threads());
        let site = site.clone();
        return facade.pool.spawn_broadcast(move |context| {
            site.work(context.index(), context.num_threads());
            site.world.books.settle_one();
        });
    }
    books.owe(site.len);
    for index in 0..site.len {
        let (owned, token) = (site.clone(), site.token(index));
        let task = move || {
            owned.item({ token }.value);
            owned.world.books.settle_one();
        };
        match rng.u8(..3) {
            0 => site.core(rng).pool.detach(task),
            1 => facade.pool.spawn(task),
            _ => facade.pool.spawn_fifo(task),
        }
    }
}

/// A thread that is in a pool enters the tasks' own first. It could not run them from outside, and
/// that pool's threads may all be waiting for it.
pub(crate) fn submit(site: &Site, rng: &mut Rng) {
    let pool = &site.core(rng).pool;
    match fork_union_iter::current_thread_index() {
        Some(_) => pool.install(|| submit_to(pool, site, rng)),
        None => submit_to(pool, site, rng),
    }
}

fn submit_to(pool: &fork_union_core::ThreadPool, site: &Site, rng: &mut Rng) {
    let owned = site.clone();
    let tasks = pool.submit_blocks(0..site.len, rng.usize(..6), move |block| {
        block
            .inspect(|&index| owned.item(index))
            .map(|index| owned.token(index))
            .collect::<Vec<_>>()
    });
    let has_ended = tasks.wait_for(Duration::from_micros(rng.u64(..50)));
    assert!(!has_ended || tasks.is_done());
    // Otherwise the handles are dropped, and the books show that the results are too.
    if rng.u8(..4) > 0
        && let Some(blocks) = site.outcome(|| tasks.wait())
    {
        assert!(blocks.iter().flatten().map(|token| token.value).eq(0..site.len));
    }
}

/// Holds back the tasks of whatever else is going on.
pub(crate) fn pause(site: &Site, rng: &mut Rng) {
    let pool = &site.core(rng).pool;
    pool.pause();
    (0..rng.u8(..4)).for_each(|_| thread::yield_now());
    pool.unpause();
}

/// The life of a pool that nothing else uses, so that its counts are exact.
pub(crate) fn own_pool(site: &Site, rng: &mut Rng) {
    let mut pool = core_builder(rng).build().unwrap();
    let (visits, is_paused) = (Arc::new(Visits::new(site.len)), rng.bool());
    if is_paused {
        pool.pause();
    }
    for index in 0..site.len {
        let (visits, token) = (Arc::clone(&visits), site.token(index));
        pool.detach(move || visits.record({ token }.value));
    }
    if rng.bool() {
        pool.reset(thread_count(rng)).unwrap();
    }
    pool.for_n(site.len, |prong| site.work(prong.task_index, site.len));
    assert_eq!(pool.is_paused(), is_paused);
    assert!(!is_paused || pool.tasks_queued() == site.len);
    match rng.u8(..3) {
        0 => drop(pool),
        1 => pool.stop_and_reset(),
        _ => {
            pool.unpause();
            pool.wait();
            assert_eq!(pool.tasks_total(), 0);
        }
    }
    visits.assert_complete();
}
