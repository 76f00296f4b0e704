//! A place in a random program: it picks an operation, whose items pick more.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{hint, thread};

use fastrand::Rng;

use crate::world::{Token, Watched, World};

pub(crate) type Operation = fn(&Site, &mut Rng);

/// About how many items of an operation run another one.
const NESTED: usize = 2;

#[derive(Clone)]
pub(crate) struct Site {
    pub(crate) world: Arc<World>,
    /// What it, and the sites nested in it, pick from.
    operations: &'static [Operation],
    seed: u64,
    /// How many more levels may nest.
    depth: u32,
    /// How many items the operation has, for those that take a length.
    pub(crate) len: usize,
    /// The item that panics.
    doomed: Option<usize>,
}

impl Site {
    pub(crate) fn new(
        world: &Arc<World>,
        operations: &'static [Operation],
        seed: u64,
        depth: u32,
    ) -> Self {
        let mut rng = Rng::with_seed(!seed);
        let most = [2, 8, 8, 70, 70, 1000][rng.usize(..6)];
        let len = rng.usize(..=most);
        let doomed = (len > 0 && rng.u8(..8) == 0).then(|| rng.usize(..len));
        Self { world: Arc::clone(world), operations, seed, depth, len, doomed }
    }

    pub(crate) fn run(&self) {
        self.world.books.operations.fetch_add(1, Relaxed);
        let mut rng = Rng::with_seed(self.seed);
        self.operations[rng.usize(..self.operations.len())](self, &mut rng);
    }

    /// The work of item `index` of `count`: nothing, a delay, or another operation.
    pub(crate) fn work(&self, index: usize, count: usize) {
        let mut rng = Rng::with_seed(self.seed.rotate_left(32) ^ index as u64).fork();
        match rng.usize(..count.max(NESTED + 1)) {
            0..NESTED if self.depth > 0 => {
                Self::new(&self.world, self.operations, rng.u64(..), self.depth - 1).run()
            }
            0 => thread::yield_now(),
            1 => (0..rng.u32(..2000)).for_each(|_| hint::spin_loop()),
            _ => {}
        }
    }

    /// Does the work of one of [`len`](Self::len) items, and panics if it is the doomed one.
    pub(crate) fn item(&self, index: usize) {
        self.work(index, self.len);
        if self.doomed == Some(index) {
            panic::resume_unwind(Box::new(self.token(index)));
        }
    }

    pub(crate) fn is_doomed(&self) -> bool {
        self.doomed.is_some()
    }

    /// The result of `body`, which runs every [`item`](Self::item). `None` if one was to panic, and
    /// then its payload must come out.
    pub(crate) fn outcome<R>(&self, body: impl FnOnce() -> R) -> Option<R> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(body));
        let thrown =
            outcome.as_ref().err().map(|panic| panic.downcast_ref::<Token>().unwrap().value);
        assert_eq!(thrown, self.doomed);
        outcome.ok()
    }

    pub(crate) fn token(&self, value: usize) -> Token {
        Token::new(&self.world.books, value)
    }

    /// A token for each of the [`len`](Self::len) items.
    pub(crate) fn tokens(&self) -> Vec<Token> {
        (0..self.len).map(|value| self.token(value)).collect()
    }

    pub(crate) fn core(&self, rng: &mut Rng) -> &Watched<fork_union_core::ThreadPool> {
        &self.world.core[rng.usize(..self.world.core.len())]
    }

    /// Runs `body` in a core pool, in the facade's, or in the current one, which may be the global pool.
    pub(crate) fn anywhere<R: Send>(&self, rng: &mut Rng, body: impl FnOnce() -> R + Send) -> R {
        match rng.u8(..3) {
            0 => self.core(rng).pool.install(body),
            1 => self.world.facade.pool.install(body),
            _ => body(),
        }
    }
}

/// How often each index has run. Relaxed, so that only the pool orders a visit before the check.
pub(crate) struct Visits(Vec<AtomicUsize>);

impl Visits {
    pub(crate) fn new(len: usize) -> Self {
        Self((0..len).map(|_| AtomicUsize::new(0)).collect())
    }

    pub(crate) fn record(&self, index: usize) {
        assert_eq!(self.0[index].fetch_add(1, Relaxed), 0, "index {index} ran twice");
    }

    #[track_caller]
    pub(crate) fn assert_complete(&self) {
        assert_eq!(
            self.0.iter().position(|visits| visits.load(Relaxed) == 0),
            None,
            "an index never ran"
        );
    }
}
