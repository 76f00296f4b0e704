//! Parsing, grouping, sorting and walking data, written as their programs would.

use std::collections::HashMap;

use bench_harness::scramble;
use rayon::prelude::*;

use crate::Case;
use crate::inputs::{floats, integers, text};

#[derive(Clone, PartialEq)]
struct Order {
    customer: u32,
    cents: u64,
    note: String,
    address: [u64; 4],
}

/// An eighth as many, since each is 72 bytes and an allocation.
fn orders(len: usize) -> Vec<Order> {
    let order = |x: u64| Order {
        customer: (x % 500) as u32,
        cents: x >> 12,
        note: format!("order {x}"),
        address: [x; 4],
    };
    integers(len.div_ceil(8)).into_iter().map(order).collect()
}

/// Lines of numbers, about `len` bytes in all.
fn table(len: usize) -> String {
    integers(len.div_ceil(11)).iter().map(|x| format!("{x}\n")).collect()
}

fn words(len: usize) -> Vec<String> {
    text(len).split(' ').map(str::to_owned).collect()
}

type Totals = HashMap<u32, u64>;

fn add_to(mut totals: Totals, (customer, cents): (u32, u64)) -> Totals {
    *totals.entry(customer).or_default() += cents;
    totals
}

fn pushed(mut kept: Vec<u64>, x: u64) -> Vec<u64> {
    kept.push(x);
    kept
}

fn appended(mut front: Vec<u64>, back: Vec<u64>) -> Vec<u64> {
    front.extend(back);
    front
}

fn checksum(block: &[u8]) -> u32 {
    block.iter().fold(0_u32, |sum, &byte| sum.rotate_left(3) ^ u32::from(byte))
}

/// Returns the two sides of a pivot.
fn split_around_last(xs: &mut [u64]) -> (&mut [u64], &mut [u64]) {
    let (last, mut less) = (xs.len() - 1, 0);
    for index in 0..last {
        let is_less = xs[index] < xs[last];
        xs.swap(less, index);
        less += usize::from(is_less);
    }
    xs.swap(less, last);
    let (low, high) = xs.split_at_mut(less);
    (low, &mut high[1..])
}

fn quicksort<const JOINS: bool>(xs: &mut [u64]) {
    if xs.len() <= 32 {
        return xs.sort_unstable();
    }
    let (low, high) = split_around_last(xs);
    let (mut low, mut high) = (|| quicksort::<JOINS>(low), || quicksort::<JOINS>(high));
    if JOINS {
        rayon::join(low, high)
    } else {
        (low(), high())
    };
}

/// The children of a node of an uneven tree, which is `size` nodes in all.
fn subtrees(size: u64) -> Vec<u64> {
    let (first, rest) = ((size - 1) * (scramble(size) % 8) / 8, size - 1);
    [first, (rest - first) / 3, rest - first - (rest - first) / 3]
        .into_iter()
        .filter(|&size| size > 0)
        .collect()
}

fn weigh(size: u64) -> u64 {
    size % 7 + subtrees(size).into_iter().map(weigh).sum::<u64>()
}

fn weigh_in_parallel(size: u64) -> u64 {
    size % 7 + subtrees(size).into_par_iter().map(weigh_in_parallel).sum::<u64>()
}

/// A block's worth of work at each of at most 200 levels, with the rest in the first half of a `join`.
fn hash_chain(blocks: &mut [Vec<u64>]) {
    if let [block, rest @ ..] = blocks {
        rayon::join(|| hash_chain(rest), || hash_block(block));
    }
}

fn hash_block(block: &mut [u64]) {
    block.iter_mut().for_each(|x| *x = scramble(*x));
}

pub(super) fn cases() -> Vec<Case> {
    vec![
        Case::new(
            "app/parse-lines",
            table,
            |text| text.lines().map(str::parse::<u64>).collect::<Result<Vec<_>, _>>(),
            |text| text.par_lines().map(str::parse::<u64>).collect(),
        ),
        Case::new(
            "app/concatenate",
            words,
            |words| words.iter().map(String::as_str).collect::<String>(),
            |words| words.par_iter().map(String::as_str).collect(),
        ),
        Case::new(
            "app/grep",
            words,
            |words| words.iter().filter(|word| word.contains("ab")).cloned().collect::<Vec<_>>(),
            |words| words.par_iter().filter(|word| word.contains("ab")).cloned().collect(),
        ),
        Case::new(
            "app/checksums",
            |len| text(len).into_bytes(),
            |bytes| bytes.chunks(128).map(checksum).collect::<Vec<_>>(),
            |bytes| bytes.par_chunks(128).map(checksum).collect(),
        ),
        Case::new(
            "app/group-totals",
            orders,
            |orders| orders.iter().map(|o| (o.customer, o.cents)).fold(Totals::new(), add_to),
            |orders| {
                let parts =
                    orders.par_iter().map(|o| (o.customer, o.cents)).fold(Totals::new, add_to);
                parts.reduce(Totals::new, |a, b| b.into_iter().fold(a, add_to))
            },
        ),
        Case::new(
            "app/validate",
            orders,
            |orders| orders.iter().any(|order| order.note.is_empty() || order.address[3] == 1),
            |orders| orders.par_iter().any(|order| order.note.is_empty() || order.address[3] == 1),
        ),
        Case::new(
            "app/positions",
            integers,
            |xs| (0..xs.len()).filter(|&i| xs[i].is_multiple_of(10)).collect::<Vec<_>>(),
            |xs| xs.par_iter().positions(|x| x.is_multiple_of(10)).collect(),
        ),
        Case::new(
            "app/fold-into-vectors",
            integers,
            |xs| xs.iter().map(|x| x / 3).fold(Vec::new(), pushed),
            |xs| xs.par_iter().map(|x| x / 3).fold(Vec::new, pushed).reduce(Vec::new, appended),
        ),
        Case::new(
            "app/map-values",
            |len| (0..).zip(integers(len.div_ceil(8))).collect::<HashMap<u32, u64>>(),
            |map| map.iter_mut().for_each(|(_, value)| *value = scramble(*value)),
            |map| map.par_iter_mut().for_each(|(_, value)| *value = scramble(*value)),
        ),
        Case::sorting(
            "app/sort-records",
            orders,
            |orders| orders.sort_by_key(|order| order.customer),
            |orders| orders.par_sort_by_key(|order| order.customer),
        ),
        Case::sorting(
            "app/sort-words",
            words,
            |words| words.sort_unstable(),
            |words| words.par_sort_unstable(),
        ),
        Case::sorting(
            "app/sort-depths",
            |len| {
                floats(len).iter().zip(integers(len)).map(|(x, n)| x * n as f32).collect::<Vec<_>>()
            },
            |depths| depths.sort_unstable_by(f32::total_cmp),
            |depths| depths.par_sort_unstable_by(f32::total_cmp),
        ),
        Case::sorting(
            "app/quicksort",
            integers,
            |xs| quicksort::<false>(xs),
            |xs| quicksort::<true>(xs),
        ),
        Case::new(
            "app/tree-walk",
            |len| len.div_ceil(16) as u64,
            |&mut size| weigh(size),
            |&mut size| weigh_in_parallel(size),
        ),
        Case::new(
            "app/join-chain",
            |len| {
                integers(len)
                    .chunks(len.div_ceil(200).max(100))
                    .map(<[u64]>::to_vec)
                    .collect::<Vec<_>>()
            },
            |blocks| blocks.iter_mut().for_each(|block| hash_block(block)),
            |blocks| hash_chain(blocks),
        ),
        Case::new(
            "app/scoped-stages",
            |len| (integers(len), vec![0; len]),
            |(xs, ys)| ys.iter_mut().zip(&*xs).for_each(|(y, &x)| *y = scramble(x)),
            |(xs, ys)| {
                rayon::scope(|scope| {
                    for (ys, xs) in ys.chunks_mut(250).zip(xs.chunks(250)) {
                        scope.spawn(move |_| {
                            ys.iter_mut().zip(xs).for_each(|(y, &x)| *y = scramble(x))
                        });
                    }
                });
            },
        ),
    ]
}
