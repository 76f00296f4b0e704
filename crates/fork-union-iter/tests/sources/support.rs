//! Ways to compare a parallel source with a sequential one.

use crate::common::{THREAD_COUNTS, pool, scaled, watchdog};
use fork_union_iter::ThreadPool;
use fork_union_iter::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::fmt::Debug;
use std::sync::LazyLock;

pub(crate) fn seeded() -> Config {
    Config {
        cases: scaled(100) as u32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Runs `test` inside shared pools of 1, 2, 3 and 8 threads. It must not block them.
pub(crate) fn on_shared_pools(test: impl Fn() + Sync) {
    static POOLS: LazyLock<[ThreadPool; 4]> = LazyLock::new(|| THREAD_COUNTS.map(pool));
    watchdog(|| POOLS.iter().for_each(|pool| pool.install(&test)));
}

/// Arguments for `with_min_len` and `with_max_len`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    min: usize,
    max: usize,
}

pub(crate) fn limits() -> impl Strategy<Value = Limits> {
    (0..9_usize, prop_oneof![1..9_usize, Just(usize::MAX)])
        .prop_map(|(min, max)| Limits { min, max })
}

impl Limits {
    pub(crate) fn apply<I: IndexedParallelIterator>(
        self,
        source: I,
    ) -> impl IndexedParallelIterator<Item = I::Item> {
        source.with_min_len(self.min).with_max_len(self.max)
    }

    /// Checks an indexed source's length and items.
    #[track_caller]
    pub(crate) fn same<T: PartialEq + Debug + Send>(
        self,
        source: impl IntoParallelIterator<Item = T, Iter: IndexedParallelIterator>,
        expected: impl IntoIterator<Item = T>,
    ) {
        same(self.apply(source.into_par_iter()), expected);
    }
}

/// Checks a source's items, their order, and its length if it claims one.
#[track_caller]
pub(crate) fn same<T: PartialEq + Debug + Send>(
    source: impl IntoParallelIterator<Item = T>,
    expected: impl IntoIterator<Item = T>,
) {
    let (source, expected) = (source.into_par_iter(), Vec::from_iter(expected));
    assert_eq!(source.opt_len().unwrap_or(expected.len()), expected.len());
    assert_eq!(source.collect::<Vec<_>>(), expected);
}
