//! Both sorts on several input patterns, and the sorts by key.

use bench_harness::scramble;
use rayon::prelude::*;

use crate::Case;
use crate::inputs::integers;

fn ascending(len: usize) -> Vec<u64> {
    (0..len as u64).collect()
}

fn descending(len: usize) -> Vec<u64> {
    (0..len as u64).rev().collect()
}

/// Ascending, but for one item in a hundred.
fn nearly_sorted(len: usize) -> Vec<u64> {
    let item = |index| match scramble(index) {
        bits if bits % 100 == 0 => (bits >> 8) % len as u64,
        _ => index,
    };
    (0..len as u64).map(item).collect()
}

fn few_keys(len: usize) -> Vec<u64> {
    integers(len).into_iter().map(|x| x % 16).collect()
}

fn stable(name: &'static str, input: fn(usize) -> Vec<u64>) -> Case {
    Case::spending(name, input, |xs| xs.sort(), |xs| xs.par_sort())
}

fn unstable(name: &'static str, input: fn(usize) -> Vec<u64>) -> Case {
    Case::spending(name, input, |xs| xs.sort_unstable(), |xs| xs.par_sort_unstable())
}

pub(super) fn cases() -> Vec<Case> {
    vec![
        Case::sorting("sort/stable-random", integers, |xs| xs.sort(), |xs| xs.par_sort()),
        stable("sort/stable-ascending", ascending),
        stable("sort/stable-descending", descending),
        stable("sort/stable-nearly-sorted", nearly_sorted),
        Case::sorting("sort/stable-few-keys", few_keys, |xs| xs.sort(), |xs| xs.par_sort()),
        Case::sorting(
            "sort/unstable-random",
            integers,
            |xs| xs.sort_unstable(),
            |xs| xs.par_sort_unstable(),
        ),
        unstable("sort/unstable-ascending", ascending),
        unstable("sort/unstable-descending", descending),
        unstable("sort/unstable-nearly-sorted", nearly_sorted),
        Case::sorting(
            "sort/unstable-few-keys",
            few_keys,
            |xs| xs.sort_unstable(),
            |xs| xs.par_sort_unstable(),
        ),
        // Many items share a key, so the check also covers stability.
        Case::sorting(
            "sort/by-key",
            integers,
            |xs| xs.sort_by_key(|x| x % 1_024),
            |xs| xs.par_sort_by_key(|x| x % 1_024),
        ),
        Case::sorting(
            "sort/by-cached-key",
            |len| integers(len.div_ceil(32)),
            |xs| xs.sort_by_cached_key(u64::to_string),
            |xs| xs.par_sort_by_cached_key(u64::to_string),
        ),
    ]
}
