//! A few random pools, and the books that must balance once they are gone.
//!
//! All counts are Relaxed: each is checked after a call that orders it, or is awaited.

use std::any::Any;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use fastrand::Rng;

#[derive(Default)]
pub(crate) struct Books {
    /// [`Token`]s that have yet to be dropped.
    pub(crate) tokens: AtomicIsize,
    /// Detached tasks that have yet to run, panics yet to reach a hook, and threads yet to exit.
    pub(crate) owed: AtomicIsize,
    pub(crate) operations: AtomicUsize,
}

impl Books {
    pub(crate) fn owe(&self, count: usize) {
        self.owed.fetch_add(count.cast_signed(), Relaxed);
    }

    pub(crate) fn settle_one(&self) {
        assert!(self.owed.fetch_sub(1, Relaxed) > 0, "something ran twice");
    }

    /// Returns once everything has run and been dropped. A leak shows as a hang.
    pub(crate) fn balance(&self) {
        testkit::wait_until(|| self.owed.load(Relaxed) == 0 && self.tokens.load(Relaxed) == 0);
    }
}

/// A value that must be dropped exactly once.
pub(crate) struct Token {
    pub(crate) value: usize,
    books: Arc<Books>,
}

impl Token {
    pub(crate) fn new(books: &Arc<Books>, value: usize) -> Self {
        books.tokens.fetch_add(1, Relaxed);
        Self { value, books: Arc::clone(books) }
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        assert!(self.books.tokens.fetch_sub(1, Relaxed) > 0, "a value was dropped twice");
    }
}

pub(crate) fn values(tokens: &[Token]) -> impl Iterator<Item = usize> {
    tokens.iter().map(|token| token.value)
}

/// A pool, with a lock for each seat that no two threads may want at once.
pub(crate) struct Watched<P> {
    pub(crate) pool: P,
    seats: Vec<Mutex<()>>,
}

impl<P> Watched<P> {
    fn new(pool: P, threads: usize) -> Self {
        Self { pool, seats: (0..threads).map(|_| Mutex::default()).collect() }
    }

    pub(crate) fn threads(&self) -> usize {
        self.seats.len()
    }

    pub(crate) fn on_seat(&self, index: usize, body: impl FnOnce()) {
        let _seat = self.seats[index].try_lock().expect("two threads hold one seat");
        body();
    }
}

pub(crate) struct World {
    pub(crate) core: Vec<Watched<fork_union_core::ThreadPool>>,
    pub(crate) facade: Watched<fork_union_iter::ThreadPool>,
    pub(crate) books: Arc<Books>,
}

/// Mostly few, where threads meet most often.
pub(crate) fn thread_count(rng: &mut Rng) -> usize {
    let most = [2, 2, 3, 4, 4, 8, 20, 64][rng.usize(..8)];
    rng.usize(1..=most)
}

fn spin_time(rng: &mut Rng) -> Duration {
    Duration::from_micros([0, 0, 1, 10, 80, 300][rng.usize(..6)])
}

pub(crate) fn core_builder(rng: &mut Rng) -> fork_union_core::Builder {
    let builder = fork_union_core::ThreadPool::builder().threads(thread_count(rng));
    builder.spin_time(spin_time(rng)).caller_takes_part(rng.u8(..4) > 0)
}

impl World {
    pub(crate) fn new(rng: &mut Rng) -> Self {
        let books = Arc::<Books>::default();
        let on_exit = || {
            let books = Arc::clone(&books);
            // Stand-ins come and go in any number, and run the hooks too.
            move |_| {
                if thread::current().name() != Some("fork-union-stand-in") {
                    books.settle_one();
                }
            }
        };
        let on_panic = || {
            let books = Arc::clone(&books);
            move |_: Box<dyn Any + Send>| books.settle_one()
        };
        let core = (0..rng.usize(1..=2)).map(|_| {
            let pool = core_builder(rng).on_exit(on_exit()).on_panic(on_panic()).build().unwrap();
            let threads = pool.threads();
            Watched::new(pool, threads)
        });
        let core: Vec<_> = core.collect();

        let threads = thread_count(rng);
        let builder = fork_union_iter::ThreadPoolBuilder::new().num_threads(threads);
        let builder = builder.spin_time(spin_time(rng)).caller_takes_part(rng.bool());
        let pool = builder.exit_handler(on_exit()).panic_handler(on_panic()).build().unwrap();
        books.owe(threads + core.iter().map(Watched::threads).sum::<usize>());
        Self { core, facade: Watched::new(pool, threads), books }
    }
}
