//! indexmap has parallel iterators of its own on Rayon's plumbing, and sorts with Rayon's sorts.

use bench_harness::scramble;
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::{Program, hash};

pub(super) struct Ranking {
    scores: IndexMap<u64, u64>,
    leaders: IndexMap<u64, u64>,
}

impl Program for Ranking {
    const CRATE: &str = "indexmap";
    const ABOUT: &str = "Updating, sorting and filtering a map of this many entries";
    const SIZES: &[usize] = &[1_000, 100_000];
    const MAX_SIZE: usize = 1 << 26;

    fn new(size: usize) -> Self {
        Self { scores: (0..size as u64).map(|key| (key, key)).collect(), leaders: IndexMap::new() }
    }

    fn step(&mut self) {
        self.scores.par_values_mut().for_each(|score| *score = scramble(*score));
        self.scores.par_sort_by(|_, left, _, right| left.cmp(right));
        let entries = self.scores.par_iter().map(|(key, score)| (*key, *score));
        self.leaders = entries.filter(|(_, score)| *score > u64::MAX / 8 * 7).collect();
    }

    fn answer(&self) -> u64 {
        hash((self.scores.as_slice(), self.leaders.as_slice()))
    }
}
