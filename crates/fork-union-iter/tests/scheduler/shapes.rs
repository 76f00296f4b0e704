//! Ways to run one body for each index, and ways to make those bodies depend on each other.

use std::collections::BTreeSet;
use std::hint::black_box;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Barrier, Condvar, Mutex};
use std::thread;
use std::time::Duration;

use fork_union_iter::prelude::*;
use fork_union_iter::{self as rayon};

pub(crate) type Body<'a> = &'a (dyn Fn(usize) + Sync);

/// Calls the body with each index below the length.
pub(crate) type Shape = fn(usize, Body<'_>);

pub(crate) const FOR_EACH: Shape = |len, body| (0..len).into_par_iter().for_each(body);

/// One loop for each way of cutting.
pub(crate) const LOOPS: [Shape; 7] = [
    FOR_EACH,
    |len, body| _ = black_box((0..len).into_par_iter().map(body).map(|()| 0.5).sum::<f64>()),
    |len, body| _ = black_box((0..len).into_par_iter().map(body).collect::<Vec<_>>()),
    |len, body| (0..len).into_par_iter().for_each_init(|| (), |(), index| body(index)),
    |len, body| rayon::iter::once(len).flat_map(|len| 0..len).for_each(body),
    |len, body| BTreeSet::from_iter(0..len).into_par_iter().for_each(body),
    |len, body| (0..len).par_bridge().for_each(body),
];

pub(crate) const JOINS: Shape = |len, body| halve(0..len, body);

fn halve(indices: Range<usize>, body: Body<'_>) {
    if indices.len() <= 1 {
        return indices.for_each(body);
    }
    let middle = indices.start + indices.len() / 2;
    rayon::join(|| halve(indices.start..middle, body), || halve(middle..indices.end, body));
}

pub(crate) const SCOPE: Shape =
    |len, body| rayon::scope(|scope| (0..len).for_each(|index| scope.spawn(move |_| body(index))));

pub(crate) const FIFO_SCOPE: Shape = |len, body| {
    rayon::scope_fifo(|scope| (0..len).for_each(|index| scope.spawn_fifo(move |_| body(index))));
};

/// Those whose parts a waiting thread may take though they are not its own.
pub(crate) const TASKS: [Shape; 3] = [JOINS, SCOPE, FIFO_SCOPE];

pub(crate) fn all() -> impl Iterator<Item = Shape> {
    LOOPS.into_iter().chain(TASKS)
}

/// Runs `bottom` under `depth` joins, whose second halves get their level, from `depth - 1` at the top.
pub(crate) fn chain(depth: usize, half: Body<'_>, bottom: impl FnOnce() + Send) {
    match depth.checked_sub(1) {
        None => bottom(),
        Some(level) => _ = rayon::join(|| chain(level, half, bottom), || half(level)),
    }
}

/// Returns only if `shape` runs `count` bodies at the same time.
pub(crate) fn meet(shape: Shape, count: usize) {
    let barrier = Barrier::new(count);
    shape(count, &|_| _ = barrier.wait());
}

/// Makes the calling thread wait at the end of `shape` while another one runs `body`.
pub(crate) fn elsewhere(shape: Shape, body: impl Fn() + Sync) {
    let (waiter, both, is_taken) =
        (rayon::current_thread_index(), Barrier::new(2), AtomicBool::new(false));
    shape(2, &|_| {
        both.wait();
        // In a wide pool, other threads may have taken both.
        if rayon::current_thread_index() != waiter && !is_taken.swap(true, SeqCst) {
            body();
        }
    });
}

/// Outlasts the patience of a thread that waits for it.
pub(crate) fn linger() {
    thread::sleep(Duration::from_millis(3));
}

/// A count that threads can block on.
#[derive(Default)]
pub(crate) struct Count(Mutex<usize>, Condvar);

impl Count {
    pub(crate) fn raise(&self) {
        *self.0.lock().unwrap() += 1;
        self.1.notify_all();
    }

    pub(crate) fn get(&self) -> usize {
        *self.0.lock().unwrap()
    }

    pub(crate) fn wait_for(&self, least: usize) {
        drop(self.1.wait_while(self.0.lock().unwrap(), |count| *count < least));
    }
}
