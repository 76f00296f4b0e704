//! Operations that queue tasks, or hold them back.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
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

/// No task of a scope may start on top of another that is inside `isolate`.
///
/// No operation nests in there, since it could wait for unrelated work.
pub(crate) fn isolate(site: &Site, rng: &mut Rng) {
    let (isolated, seed, count) = (Mutex::new(HashSet::new()), rng.u64(..), site.len.min(20));
    let visits = Visits::new(count);
    let task = |index: usize| {
        let mut rng = Rng::with_seed(seed ^ index as u64);
        let nap = Duration::from_micros([0, 0, 100, 1_500][rng.usize(..4)]);
        assert!(isolated.lock().unwrap().insert(thread::current().id()), "isolation was broken");
        fork_union_iter::isolate(|| {
            fork_union_iter::join(thread::yield_now, || thread::sleep(nap))
        });
        isolated.lock().unwrap().remove(&thread::current().id());
        visits.record(index);
        site.work(index, count);
    };
    let task = &task;
    site.anywhere(rng, || {
        fork_union_iter::scope(|scope| {
            (0..count).for_each(|index| scope.spawn(move |_| task(index)))
        });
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

/// The waiting thread may be in the tasks' pool, in another, or in none.
pub(crate) fn submit(site: &Site, rng: &mut Rng) {
    let pool = &site.core(rng).pool;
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

/// Tasks on any pools, whose handles are cancelled or waited for in a random order.
pub(crate) fn handles(site: &Site, rng: &mut Rng) {
    let count = site.len.min(70);
    let visits = Arc::new(Visits::new(count));
    let submit = |index| {
        let (owned, visits, token) = (site.clone(), Arc::clone(&visits), site.token(index));
        let task = move || (visits.record(index), owned.work(index, count), token).2;
        let handle = match rng.u8(..3) {
            0 => site.core(rng).pool.submit(task),
            // Any other current pool might be one that stays paused.
            1 if fork_union_iter::current_thread_index().is_none() => fork_union_iter::submit(task),
            _ => site.world.facade.pool.submit(task),
        };
        (index, handle)
    };
    let mut handles: Vec<_> = (0..count).map(submit).collect();
    rng.shuffle(&mut handles);
    for (index, handle) in handles {
        match if rng.bool() { handle.cancel() } else { Err(handle) } {
            // Should the task run after all, its own visit fails.
            Ok(()) => visits.record(index),
            Err(handle) => assert_eq!(handle.wait().value, index),
        }
    }
    visits.assert_complete();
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
