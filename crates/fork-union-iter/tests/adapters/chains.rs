//! Each adapter yields what its sequential twin does.

use fork_union_iter::prelude::*;

use crate::model::{Input, for_all, same_indexed, same_items};

#[test]
fn maps_keep_every_item_in_its_place() {
    for_all(|input| {
        let tripled = || input.seq().map(|x| x * 3);
        same_indexed(input.par().map(|x| x * 3), tripled());
        same_indexed(input.par().map_with(3, |k, x| x * *k), tripled());
        same_indexed(input.par().map_init(|| std::rc::Rc::new(3), |k, x| x * **k), tripled());
        same_indexed(input.par().update(|x| *x *= 3).inspect(|x| assert_eq!(x % 3, 0)), tripled());
        same_indexed(input.values.par_iter().cloned().panic_fuse(), input.seq());
    });
}

#[test]
fn selections_pick_the_same_indices() {
    for_all(|input @ &Input { n, .. }| {
        same_indexed(input.par().skip(n), input.seq().skip(n));
        same_indexed(input.par().take(n), input.seq().take(n));
        same_indexed(input.par().step_by(n), input.seq().step_by(n));
        same_indexed(
            input.par().enumerate().rev().skip(1).step_by(2).take(n),
            input.seq().enumerate().rev().skip(1).step_by(2).take(n),
        );
    });
}

#[test]
fn two_sources_of_unequal_length_combine() {
    for_all(|input| {
        let other = 100..100 + input.n as u32;
        same_indexed(input.par().zip(other.clone()), input.seq().zip(other.clone()));
        same_indexed(input.par().chain(other.clone()), input.seq().chain(other.clone()));

        let (mut a, mut b) = (input.seq(), other.clone());
        let rounds = input.values.len().max(input.n);
        let turns: Vec<_> = (0..rounds).flat_map(|_| [a.next(), b.next()]).collect();
        same_indexed(input.par().interleave(other.clone()), turns.iter().flatten().copied());
        same_indexed(input.par().interleave_shortest(other), turns.iter().map_while(|&x| x));
    });
}

#[test]
fn chunks_have_fixed_borders() {
    for_all(|input @ &Input { n, .. }| {
        let sums = || input.values.chunks(n).map(|chunk| chunk.iter().sum::<u32>());
        same_indexed(input.par().chunks(n), input.values.chunks(n).map(Vec::from));
        same_indexed(input.par().fold_chunks(n, || 0, |a, b| a + b), sums());
        same_indexed(input.par().fold_chunks_with(n, 0, |a, b| a + b), sums());
    });
}

#[test]
fn separators_stand_only_between_items_even_if_pieces_are_empty() {
    for_all(|input| {
        same_indexed(input.par().intersperse(99), input.seq().flat_map(|x| [99, x]).skip(1));
        same_items(
            input.par().filter(|&x| x < 3).intersperse(99),
            input.seq().filter(|&x| x < 3).flat_map(|x| [99, x]).skip(1),
        );
    });
}

#[test]
fn filters_keep_the_order() {
    for_all(|input| {
        let (odd, less) = (|x: &u32| x % 2 == 1, |x: u32| x.checked_sub(20));
        same_items(input.par().filter(odd).map(u64::from), input.seq().filter(odd).map(u64::from));
        same_items(input.par().filter_map(less), input.seq().filter_map(less));
        same_items(
            input.par().positions(|x| x == 7),
            (0..input.values.len()).filter(|&i| input.values[i] == 7),
        );
        same_items(
            input.par().filter(odd).chain(input.par()).chain(input.par().filter_map(less)),
            input.seq().filter(odd).chain(input.seq()).chain(input.seq().filter_map(less)),
        );
    });
}

#[test]
fn flattening_keeps_the_order_across_short_and_long_inner_iterators() {
    for_all(|input| {
        let inner = |x: u32| 0..if x == 0 && input.n % 4 == 0 { 9000 } else { x % 4 };
        let flat = || input.seq().flat_map(inner);
        same_items(input.par().flat_map(inner), flat());
        same_items(input.par().flat_map_iter(inner), flat());
        same_items(input.par().map(inner).flatten(), flat());
        same_items(input.par().map(inner).flatten_iter(), flat());
        same_items(
            input.par().flat_map(|x| inner(x).into_par_iter().rev().filter(|y| y % 3 == 1)),
            input.seq().flat_map(|x| inner(x).rev().filter(|y| y % 3 == 1)),
        );
    });
}

#[test]
fn blocks_cover_the_source_in_order() {
    for_all(|input| {
        same_items(input.par().by_uniform_blocks(input.n), input.seq());
        same_items(input.par().by_exponential_blocks(), input.seq());
    });
}

#[test]
fn unordered_adapters_yield_an_ordered_subset_of_the_right_size() {
    for_all(|input @ &Input { n, .. }| {
        let len = input.values.len();
        let indices = || input.par().enumerate().map(|(index, _)| index);
        let checked = |subset: Vec<usize>| {
            assert!(subset.is_sorted_by(|a, b| a < b));
            subset
        };
        assert_eq!(checked(indices().take_any(n).collect()).len(), len.min(n));
        assert_eq!(checked(indices().skip_any(n).collect()).len(), len.saturating_sub(n));

        let taken = checked(indices().take_any_while(|&i| i < n).collect());
        let unwrapped = checked(indices().map(|i| (i < n).then_some(i)).while_some().collect());
        for subset in [taken, unwrapped] {
            assert!(subset.iter().all(|&i| i < n) && (n < len || subset.len() == len));
        }
        let kept = checked(indices().skip_any_while(|&i| i < n).collect());
        assert!(kept.ends_with(&Vec::from_iter(n..len)) && (n < len || kept.is_empty()));
    });
}
