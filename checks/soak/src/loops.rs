//! Operations that fork and block: the core's loops, broadcasts and `join`.

use std::ops::Range;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use fork_union_core::Prong;

use crate::site::{Site, Visits};

pub(crate) fn core_loop(site: &Site, rng: &mut Rng) {
    let (core, visits) = (site.core(rng), Visits::new(site.len));
    let task = |Prong { task_index, thread_index }| {
        core.on_seat(thread_index, || visits.record(task_index));
        site.item(task_index);
    };
    let slice = |first: Prong, count| {
        (first.task_index..).take(count).for_each(|task_index| task(Prong { task_index, ..first }));
    };
    let finished = site.outcome(|| match rng.u8(..3) {
        0 => core.pool.for_n(site.len, task),
        1 => core.pool.for_n_dynamic(site.len, task),
        _ => core.pool.for_slices(site.len, slice),
    });
    finished.inspect(|()| visits.assert_complete());
}

/// Another thread calls in while a loop lasts long enough to let it pass.
pub(crate) fn short_beside_long(site: &Site, rng: &mut Rng) {
    // A thread of a pool must not block on a plain thread that needs the pool.
    if fork_union_iter::current_thread_index().is_some() {
        return joins(site, rng);
    }
    let core = site.core(rng);
    let long_len = 16 * core.threads();
    let (long, short) = (Visits::new(long_len), Visits::new(site.len));
    let long_task = |Prong { task_index, thread_index }| {
        core.on_seat(thread_index, || thread::sleep(Duration::from_micros(150)));
        long.record(task_index);
    };
    let short_task = |Prong { task_index, thread_index }| {
        core.on_seat(thread_index, || short.record(task_index));
        site.work(task_index, site.len);
    };
    thread::scope(|threads| {
        threads.spawn(|| core.pool.for_n_dynamic(long_len, long_task));
        thread::sleep(Duration::from_micros(rng.u64(..1_500)));
        core.pool.for_n(site.len, short_task);
    });
    long.assert_complete();
    short.assert_complete();
}

pub(crate) fn broadcast(site: &Site, rng: &mut Rng) {
    if rng.bool() {
        let core = site.core(rng);
        let visits = Visits::new(core.threads());
        core.pool.broadcast(|index| {
            core.on_seat(index, || visits.record(index));
            site.work(index, core.threads());
        });
        visits.assert_complete();
    } else {
        let facade = &site.world.facade;
        let tokens = facade.pool.broadcast(|context| {
            facade.on_seat(context.index(), thread::yield_now);
            site.work(context.index(), context.num_threads());
            site.token(context.index())
        });
        assert!(tokens.iter().map(|token| token.value).eq(0..facade.threads()));
    }
}

/// Both halves of a `join` run even if one panics, so every leaf does.
pub(crate) fn joins(site: &Site, rng: &mut Rng) {
    fn descend(site: &Site, visits: &Visits, leaves: Range<usize>) -> usize {
        if leaves.len() <= 1 {
            return leaves.inspect(|&leaf| visits.record(leaf)).map(|leaf| site.item(leaf)).count();
        }
        // Lopsided, so that the recursion gets deeper than a seat has room for offers.
        let middle = leaves.start + leaves.len() * 3 / 4;
        let half = |leaves| move || site.token(descend(site, visits, leaves));
        let (left, right) =
            fork_union_iter::join(half(leaves.start..middle), half(middle..leaves.end));
        left.value + right.value
    }
    let visits = Visits::new(site.len);
    let leaves = site.outcome(|| site.anywhere(rng, || descend(site, &visits, 0..site.len)));
    assert!(leaves.is_none_or(|leaves| leaves == site.len));
    visits.assert_complete();
}
