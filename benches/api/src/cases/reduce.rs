//! Sums, extremes, reductions and folds.

use bench_harness::scramble;
use rayon::prelude::*;

use crate::Case;
use crate::inputs::{float_pair, floats, integers};

const BINS: usize = 256;

fn no_bins() -> Vec<u32> {
    vec![0; BINS]
}

fn tally(mut bins: Vec<u32>, x: &u64) -> Vec<u32> {
    bins[*x as usize % BINS] += 1;
    bins
}

fn add_bins(mut left: Vec<u32>, right: Vec<u32>) -> Vec<u32> {
    left.iter_mut().zip(right).for_each(|(left, right)| *left += right);
    left
}

pub(super) fn cases() -> Vec<Case> {
    vec![
        Case::new(
            "sum/integers",
            integers,
            |xs| xs.iter().sum::<u64>(),
            |xs| xs.par_iter().sum::<u64>(),
        ),
        Case::new(
            "sum/dot",
            float_pair,
            |(xs, ys)| xs.iter().zip(&*ys).map(|(x, y)| x * y).sum::<f32>(),
            |(xs, ys)| xs.par_iter().zip(&*ys).map(|(x, y)| x * y).sum::<f32>(),
        ),
        Case::new(
            "sum/range",
            |len| len as u64,
            |len| (0..*len).map(|i| scramble(i) >> 32).sum::<u64>(),
            |len| (0..*len).into_par_iter().map(|i| scramble(i) >> 32).sum::<u64>(),
        ),
        Case::new(
            "sum/chain",
            |len| (integers(len / 4), integers(len - len / 4)),
            |(xs, ys)| xs.iter().chain(&*ys).sum::<u64>(),
            |(xs, ys)| xs.par_iter().chain(&*ys).sum::<u64>(),
        ),
        Case::new(
            "sum/count",
            integers,
            |xs| xs.iter().filter(|x| *x % 3 == 0).count(),
            |xs| xs.par_iter().filter(|x| *x % 3 == 0).count(),
        ),
        Case::new(
            "extreme/min",
            integers,
            |xs| xs.iter().copied().min(),
            |xs| xs.par_iter().copied().min(),
        ),
        Case::new(
            "extreme/max-by-key",
            integers,
            |xs| xs.iter().max_by_key(|x| x.swap_bytes()).copied(),
            |xs| xs.par_iter().max_by_key(|x| x.swap_bytes()).copied(),
        ),
        Case::new(
            "extreme/max-by-float",
            floats,
            |xs| xs.iter().copied().max_by(f32::total_cmp),
            |xs| xs.par_iter().copied().max_by(f32::total_cmp),
        ),
        Case::new(
            "reduce/xor",
            integers,
            |xs| xs.iter().map(|&x| scramble(x)).fold(0, |a, b| a ^ b),
            |xs| xs.par_iter().map(|&x| scramble(x)).reduce(|| 0, |a, b| a ^ b),
        ),
        Case::new(
            "reduce/checked",
            integers,
            |xs| xs.iter().copied().try_fold(0, u64::checked_add),
            |xs| xs.par_iter().map(|&x| Some(x)).try_reduce(|| 0, u64::checked_add),
        ),
        Case::new(
            "fold/histogram",
            integers,
            |xs| xs.iter().fold(no_bins(), tally),
            |xs| xs.par_iter().fold(no_bins, tally).reduce(no_bins, add_bins),
        ),
        Case::new(
            "fold/sum",
            integers,
            |xs| xs.iter().fold(0, |total, x| total + x % 1_000),
            |xs| xs.par_iter().fold(|| 0, |total, x| total + x % 1_000).reduce(|| 0, |a, b| a + b),
        ),
    ]
}
