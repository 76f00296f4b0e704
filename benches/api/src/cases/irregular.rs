//! Work that is not one flat, even loop: bridges, nesting, uneven items, `join` and `scope`.

use bench_harness::scramble;
use rayon::prelude::*;

use crate::Case;
use crate::inputs::{integers, rows};

/// How many values a tiny task, or a leaf of a fine recursion, takes.
const TINY: usize = 16;

/// A chain of hashes, for items of a chosen cost.
fn churn(seed: u64, rounds: usize) -> u64 {
    (0..rounds).fold(seed, |state, _| scramble(state)) >> 32
}

/// The first hundredth of the items holds nearly all of the work.
fn clustered(len: usize) -> impl Fn((usize, &mut u64)) + Sync + Send {
    move |(index, x)| *x = churn(*x, if index < len / 100 { 200 } else { 0 })
}

fn triangle_row(row: u64) -> u64 {
    (0..row).map(|column| scramble(row ^ column) >> 32).sum()
}

fn hash_all(xs: &mut [u64]) {
    xs.iter_mut().for_each(|x| *x = scramble(*x));
}

fn halving_sum(xs: &[u64]) -> u64 {
    if xs.len() <= TINY {
        return xs.iter().sum();
    }
    let (left, right) = xs.split_at(xs.len() / 2);
    halving_sum(left) + halving_sum(right)
}

fn joining_sum(xs: &[u64]) -> u64 {
    if xs.len() <= TINY {
        return xs.iter().sum();
    }
    let (left, right) = xs.split_at(xs.len() / 2);
    let (left, right) = rayon::join(|| joining_sum(left), || joining_sum(right));
    left + right
}

pub(super) fn cases() -> Vec<Case> {
    vec![
        Case::new(
            "bridge/light-items",
            |len| integers(len.div_ceil(8)),
            |xs| xs.iter().map(|&x| churn(x, 1)).sum::<u64>(),
            |xs| xs.iter().par_bridge().map(|&x| churn(x, 1)).sum(),
        ),
        Case::new(
            "bridge/chunks",
            integers,
            |xs| xs.chunks_mut(256).for_each(hash_all),
            |xs| xs.chunks_mut(256).par_bridge().for_each(hash_all),
        ),
        Case::new(
            "nested/sums",
            rows,
            |rows| rows.iter().map(|row| row.iter().sum::<u64>()).sum::<u64>(),
            |rows| rows.par_iter().map(|row| row.par_iter().sum::<u64>()).sum(),
        ),
        Case::new(
            "nested/updates",
            rows,
            |rows| rows.iter_mut().for_each(|row| hash_all(row)),
            |rows| {
                rows.par_iter_mut()
                    .for_each(|row| row.par_iter_mut().for_each(|x| *x = scramble(*x)));
            },
        ),
        Case::new(
            "uneven/clustered",
            integers,
            |xs| {
                let item = clustered(xs.len());
                xs.iter_mut().enumerate().for_each(item);
            },
            |xs| {
                let item = clustered(xs.len());
                xs.par_iter_mut().enumerate().for_each(item);
            },
        ),
        Case::new(
            "uneven/triangle",
            |len| (2 * len as u64).isqrt(),
            |rows| (0..*rows).map(triangle_row).collect::<Vec<_>>(),
            |rows| (0..*rows).into_par_iter().map(triangle_row).collect(),
        ),
        Case::new("join/fine", integers, |xs| halving_sum(xs), |xs| joining_sum(xs)),
        Case::new(
            "join/two-halves",
            integers,
            |xs| hash_all(xs),
            |xs| {
                let middle = xs.len() / 2;
                let (left, right) = xs.split_at_mut(middle);
                rayon::join(|| hash_all(left), || hash_all(right));
            },
        ),
        Case::new(
            "scope/tiny-tasks",
            integers,
            |xs| xs.chunks_mut(TINY).for_each(hash_all),
            |xs| {
                rayon::scope(|scope| {
                    xs.chunks_mut(TINY).for_each(|chunk| scope.spawn(|_| hash_all(chunk)));
                });
            },
        ),
        Case::new(
            "scope/eight-tasks",
            integers,
            |xs| hash_all(xs),
            |xs| {
                let len = xs.len().div_ceil(8);
                rayon::scope(|scope| {
                    xs.chunks_mut(len).for_each(|chunk| scope.spawn(|_| hash_all(chunk)));
                });
            },
        ),
    ]
}
