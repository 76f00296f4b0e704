//! Seeded inputs, and the comparison of a parallel chain with its sequential twin.

use std::fmt::Debug;

use fork_union_iter::iter::{MaxLen, MinLen};
use fork_union_iter::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::common::{each_pool, scaled};

pub(crate) type Source = MaxLen<MinLen<fork_union_iter::vec::IntoIter<u32>>>;

#[derive(Clone, Debug)]
pub(crate) struct Input {
    /// Small values, so that many are equal.
    pub(crate) values: Vec<u32>,
    /// An argument for `take`, `chunks` and the like. Never 0.
    pub(crate) n: usize,
    min_len: usize,
    max_len: usize,
}

impl Input {
    pub(crate) fn par(&self) -> Source {
        self.values.clone().into_par_iter().with_min_len(self.min_len).with_max_len(self.max_len)
    }

    pub(crate) fn seq(&self) -> std::vec::IntoIter<u32> {
        self.values.clone().into_iter()
    }
}

/// Calls `check` with many inputs inside each kind and size of pool.
pub(crate) fn for_all(check: impl Fn(&Input) + Sync) {
    let values = |lens| prop::collection::vec(0..50_u32, lens);
    let inputs = (
        prop_oneof![values(0..10), values(0..scaled(600))],
        prop_oneof![1..5_usize, 1..700_usize],
        prop_oneof![Just(1), 0..40_usize],
        prop_oneof![Just(usize::MAX), 0..40_usize],
    )
        .prop_map(|(values, n, min_len, max_len)| Input { values, n, min_len, max_len });
    each_pool(|pool| {
        let config = Config {
            cases: scaled(24) as u32,
            rng_seed: RngSeed::Fixed(pool.current_num_threads() as u64),
            failure_persistence: None,
            ..Config::default()
        };
        let outcome = TestRunner::new(config).run(&inputs, |input| {
            pool.install(|| check(&input));
            Ok(())
        });
        outcome.unwrap();
    });
}

#[track_caller]
pub(crate) fn same_items<T: Send + PartialEq + Debug>(
    par: impl ParallelIterator<Item = T>,
    seq: impl IntoIterator<Item = T>,
) {
    assert_eq!(par.collect::<Vec<_>>(), Vec::from_iter(seq));
}

/// Runs `par` through `drive_unindexed`, `drive`, and its producer from the back.
#[track_caller]
pub(crate) fn same_indexed<T: Send + Clone + PartialEq + Debug>(
    par: impl IndexedParallelIterator<Item = T> + Clone,
    seq: impl IntoIterator<Item = T>,
) {
    let (expected, mut driven) = (Vec::from_iter(seq), Vec::new());
    assert_eq!(par.len(), expected.len());
    par.clone().collect_into_vec(&mut driven);
    assert_eq!(driven, expected);
    same_items(par.clone(), expected.clone());
    same_items(par.rev(), expected.into_iter().rev());
}
