//! Fifty distinct pipelines, for comparing build time and binary size: five sources, each under
//! ten chains with closures of their own. It prints a digest of the results.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;

use rayon::prelude::*;

/// `$source` must give `u64` items, indexed. A macro, so that every use has its own closure types.
macro_rules! ten_pipelines {
    ($digest:ident, $source:expr) => {
        $source.map(|x| x * 3).sum::<u64>().hash(&mut $digest);
        $source.for_each(|x| _ = black_box(x));
        $source.map(|x| x + 1).collect::<Vec<_>>().hash(&mut $digest);
        $source.filter(|x| x % 3 == 0).collect::<Vec<_>>().hash(&mut $digest);
        $source
            .enumerate()
            .map(|(i, x)| x ^ i as u64)
            .reduce(|| 0, |a, b| a ^ b)
            .hash(&mut $digest);
        $source.fold(|| 0, |total, x| total + x % 7).sum::<u64>().hash(&mut $digest);
        $source.find_first(|x| x % 97 == 96).hash(&mut $digest);
        $source.flat_map_iter(|x| 0..x % 3).max().hash(&mut $digest);
        $source.map(|x| x.checked_mul(5)).collect::<Option<Vec<_>>>().hash(&mut $digest);
        $source.map(|x| (x, x / 2)).collect::<HashMap<_, _>>().len().hash(&mut $digest);
    };
}

fn main() {
    let xs: Vec<u64> = (0..black_box(1_000)).map(|x| x * x % 1_009).collect();
    let ys: Vec<u32> = (0..black_box(1_000)).rev().collect();
    let mut digest = DefaultHasher::new();
    ten_pipelines!(digest, xs.par_iter().copied());
    ten_pipelines!(digest, (0..xs.len()).into_par_iter().map(|index| index as u64));
    ten_pipelines!(digest, xs.par_iter().zip(&ys).map(|(x, &y)| x + u64::from(y)));
    ten_pipelines!(digest, xs.par_chunks(8).map(|chunk| chunk.iter().sum::<u64>()));
    ten_pipelines!(digest, xs.clone().into_par_iter());
    println!("{}", digest.finish());
}
