//! The methods of `extras`, against their sequential answers.

#[path = "../common/mod.rs"]
mod common;

mod cancel;
mod ordered;
mod per_thread;
mod scan;
mod select;

use proptest::prelude::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Checks `property` on seeded inputs, inside both kinds of pool at each thread count.
fn for_all<S: Strategy<Value: Send>>(cases: usize, inputs: S, property: impl Fn(S::Value) + Sync) {
    common::each_pool(|pool| {
        let cases = common::scaled(cases) as u32;
        let rng_seed = RngSeed::Fixed(pool.current_num_threads() as u64);
        let config = Config { cases, rng_seed, failure_persistence: None, ..Config::default() };
        let outcome = TestRunner::new(config).run(&inputs, |input| {
            pool.install(|| property(input));
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("on {pool:?}: {failure}"));
    });
}
