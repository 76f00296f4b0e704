//! One round: a few threads that each run random operations on the same pools.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use fastrand::Rng;

use crate::site::{Operation, Site};
use crate::world::World;
use crate::{extras, iterators, loops, tasks};

const OPERATIONS: &[Operation] = &[
    loops::core_loop,
    loops::core_loop,
    loops::broadcast,
    loops::joins,
    loops::short_beside_long,
    tasks::isolate,
    iterators::reduce,
    iterators::collect,
    iterators::drain,
    iterators::search,
    iterators::sort,
    extras::ordered,
    extras::scan,
    extras::select,
    extras::cancel,
    extras::per_thread,
    tasks::scope,
    tasks::detach,
    tasks::submit,
    tasks::handles,
    tasks::pause,
    tasks::own_pool,
];

/// Runs a round, and returns how many operations it had.
pub(crate) fn run(seed: u64) -> usize {
    let mut rng = Rng::with_seed(seed);
    let world = Arc::new(World::new(&mut rng));
    let books = Arc::clone(&world.books);
    thread::scope(|scope| {
        for _ in 0..rng.usize(1..=4) {
            let (world, mut rng) = (Arc::clone(&world), rng.fork());
            scope.spawn(move || {
                for _ in 0..rng.usize(1..30) {
                    Site::new(&world, OPERATIONS, rng.u64(..), rng.u32(..4)).run();
                }
            });
        }
        // The last user drops the pools: a caller, or a task on one of their own threads.
        drop(world);
    });
    books.balance();
    books.operations.load(Relaxed)
}
