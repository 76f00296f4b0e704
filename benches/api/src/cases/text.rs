//! Characters, lines and words. The size counts characters.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::Case;
use crate::inputs::text;

type Counts<'a> = HashMap<&'a str, usize>;

/// Counts a word by its first two letters, which keeps the table small.
fn count_word<'a>(mut counts: Counts<'a>, word: &'a str) -> Counts<'a> {
    *counts.entry(word.get(..2).unwrap_or("")).or_default() += 1;
    counts
}

fn add_counts<'a>(mut left: Counts<'a>, right: Counts<'a>) -> Counts<'a> {
    right.into_iter().for_each(|(word, count)| *left.entry(word).or_default() += count);
    left
}

fn commonest(counts: Counts<'_>) -> (usize, Option<usize>) {
    (counts.len(), counts.into_values().max())
}

pub(super) fn cases() -> Vec<Case> {
    vec![
        Case::new(
            "text/chars",
            text,
            |text| text.chars().filter(|c| c.is_alphabetic()).count(),
            |text| text.par_chars().filter(|c| c.is_alphabetic()).count(),
        ),
        Case::new(
            "text/uppercase",
            text,
            |text| text.chars().map(|c| c.to_ascii_uppercase()).collect::<String>(),
            |text| text.par_chars().map(|c| c.to_ascii_uppercase()).collect(),
        ),
        Case::new(
            "text/lines",
            text,
            |text| text.lines().map(str::len).max(),
            |text| text.par_lines().map(str::len).max(),
        ),
        Case::new(
            "text/split",
            text,
            |text| text.split(' ').map(str::len).collect::<Vec<_>>(),
            |text| text.par_split(' ').map(str::len).collect(),
        ),
        Case::new(
            "text/word-count",
            text,
            |text| commonest(text.split_whitespace().fold(Counts::new(), count_word)),
            |text| {
                let counts = text.par_split_whitespace().fold(Counts::new, count_word);
                commonest(counts.reduce(Counts::new, add_counts))
            },
        ),
    ]
}
