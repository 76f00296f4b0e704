//! Every kind of `collect`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem::take;

use bench_harness::scramble;
use rayon::prelude::*;

use crate::Case;
use crate::inputs::{integers, rows};

type Halves = (Vec<u64>, Vec<u64>);

fn is_even(x: &u64) -> bool {
    x & 1 == 0
}

fn letter(x: &u64) -> char {
    char::from(b'a' + (x % 26) as u8)
}

/// An eighth as many items, for results whose every item costs a cache miss or an allocation.
fn fewer(len: usize) -> Vec<u64> {
    integers(len.div_ceil(8))
}

pub(super) fn cases() -> Vec<Case> {
    vec![
        Case::new(
            "collect/map",
            integers,
            |xs| xs.iter().map(|&x| scramble(x)).collect::<Vec<_>>(),
            |xs| xs.par_iter().map(|&x| scramble(x)).collect(),
        ),
        Case::new(
            "collect/into-vec",
            |len| (integers(len), Vec::new()),
            |(xs, out)| {
                out.clear();
                out.extend(xs.iter().map(|x| x * 3));
            },
            |(xs, out)| xs.par_iter().map(|x| x * 3).collect_into_vec(out),
        ),
        Case::spending(
            "collect/owned",
            integers,
            |xs| take(xs).into_iter().map(|x| scramble(x) as u32).collect::<Vec<_>>(),
            |xs| take(xs).into_par_iter().map(|x| scramble(x) as u32).collect(),
        ),
        Case::new(
            "collect/filter",
            integers,
            |xs| xs.iter().copied().filter(is_even).collect::<Vec<_>>(),
            |xs| xs.par_iter().copied().filter(is_even).collect(),
        ),
        Case::new(
            "collect/filter-map-rare",
            integers,
            |xs| xs.iter().filter_map(|x| x.checked_sub(0xfc00_0000)).collect::<Vec<_>>(),
            |xs| xs.par_iter().filter_map(|x| x.checked_sub(0xfc00_0000)).collect(),
        ),
        Case::new(
            "collect/option",
            integers,
            |xs| xs.iter().map(|x| x.checked_mul(3)).collect::<Option<Vec<_>>>(),
            |xs| xs.par_iter().map(|x| x.checked_mul(3)).collect(),
        ),
        Case::new(
            "collect/result",
            integers,
            |xs| xs.iter().map(|&x| u32::try_from(x)).collect::<Result<Vec<_>, _>>(),
            |xs| xs.par_iter().map(|&x| u32::try_from(x)).collect(),
        ),
        Case::new(
            "collect/flat-map",
            integers,
            |xs| xs.iter().flat_map(|&x| [x as u16, (x >> 16) as u16]).collect::<Vec<_>>(),
            |xs| xs.par_iter().flat_map(|&x| [x as u16, (x >> 16) as u16]).collect(),
        ),
        Case::new(
            "collect/flat-map-iter",
            integers,
            |xs| xs.iter().flat_map(|&x| 0..(x % 4) as u32).collect::<Vec<_>>(),
            |xs| xs.par_iter().flat_map_iter(|&x| 0..(x % 4) as u32).collect(),
        ),
        Case::new(
            "collect/flatten",
            rows,
            |rows| rows.iter().flatten().copied().collect::<Vec<_>>(),
            |rows| rows.par_iter().flatten().copied().collect(),
        ),
        Case::new(
            "collect/unzip",
            integers,
            |xs| -> Halves { xs.iter().map(|x| (x >> 8, x & 0xff)).unzip() },
            |xs| xs.par_iter().map(|x| (x >> 8, x & 0xff)).unzip(),
        ),
        Case::new(
            "collect/partition",
            integers,
            |xs| -> Halves { xs.iter().copied().partition(is_even) },
            |xs| xs.par_iter().copied().partition(is_even),
        ),
        Case::new(
            "collect/hash-map",
            fewer,
            |xs| xs.iter().map(|&x| (x, scramble(x))).collect::<HashMap<_, _>>(),
            |xs| xs.par_iter().map(|&x| (x, scramble(x))).collect(),
        ),
        Case::new(
            "collect/hash-set-few-keys",
            fewer,
            |xs| xs.iter().map(|x| x % 100).collect::<HashSet<_>>(),
            |xs| xs.par_iter().map(|x| x % 100).collect(),
        ),
        Case::new(
            "collect/btree-map",
            fewer,
            |xs| xs.iter().map(|&x| (x, scramble(x))).collect::<BTreeMap<_, _>>(),
            |xs| xs.par_iter().map(|&x| (x, scramble(x))).collect(),
        ),
        Case::new(
            "collect/string",
            integers,
            |xs| xs.iter().map(letter).collect::<String>(),
            |xs| xs.par_iter().map(letter).collect(),
        ),
        Case::new(
            "collect/many-strings",
            fewer,
            |xs| xs.iter().map(u64::to_string).collect::<Vec<_>>(),
            |xs| xs.par_iter().map(u64::to_string).collect(),
        ),
    ]
}
