//! Invalid arguments panic at the call, and say what is wrong.

use fork_union_iter::prelude::*;

use crate::common::panic_message;

#[test]
fn sizes_must_not_be_zero() {
    let items = || (0..9).into_par_iter();
    let zero_chunk = "chunk_size must not be zero";
    assert_eq!(panic_message(|| items().chunks(0)), zero_chunk);
    assert_eq!(panic_message(|| items().fold_chunks(0, || 0, |a, b| a + b)), zero_chunk);
    assert_eq!(panic_message(|| items().fold_chunks_with(0, 0, |a, b| a + b)), zero_chunk);
    assert_eq!(panic_message(|| items().by_uniform_blocks(0)), "block_size must not be zero");
    assert_eq!(panic_message(|| items().step_by(0)), "step must not be zero");
}

#[test]
fn zip_eq_names_both_lengths() {
    let message = panic_message(|| (0..17).into_par_iter().zip_eq(0..23));
    assert!(["same length", "17", "23"].iter().all(|part| message.contains(part)));
}

#[test]
fn a_length_past_the_maximum_is_refused() {
    let all = || (0..usize::MAX).into_par_iter();
    assert!(panic_message(|| all().chain([0]).len()).contains("overflow"));
    assert!(panic_message(|| all().interleave([0]).len()).contains("overflow"));
    assert!(panic_message(|| all().intersperse(0).len()).contains("overflow"));
}
