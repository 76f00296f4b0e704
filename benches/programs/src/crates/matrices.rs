//! sprs makes two passes over a few large chunks, with serial work between them.

use bench_harness::scramble;
use sprs::smmp::{ThreadingStrategy, set_thread_threading_strategy};
use sprs::{CsMat, TriMat};

use crate::{Program, hash};

const ENTRIES_A_ROW: usize = 8;

pub(super) struct Product {
    matrix: CsMat<i64>,
    square: CsMat<i64>,
}

impl Program for Product {
    const CRATE: &str = "sprs";
    const ABOUT: &str = "Squaring a sparse matrix of this many rows";
    const SIZES: &[usize] = &[128, 4_096];
    const MAX_SIZE: usize = 1 << 22;

    fn new(rows: usize) -> Self {
        // Left to itself it counts the machine's cores, not the pool's threads.
        set_thread_threading_strategy(ThreadingStrategy::Fixed(rayon::current_num_threads()));
        let mut entries = TriMat::new((rows, rows));
        for entry in 0..rows * ENTRIES_A_ROW {
            let bits = scramble(entry as u64);
            entries.add_triplet(entry / ENTRIES_A_ROW, bits as usize % rows, (bits >> 56) as i64);
        }
        Self { matrix: entries.to_csr(), square: CsMat::zero((rows, rows)) }
    }

    fn step(&mut self) {
        self.square = &self.matrix * &self.matrix;
    }

    fn answer(&self) -> u64 {
        hash(self.square.iter().collect::<Vec<_>>())
    }
}
