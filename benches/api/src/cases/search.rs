//! Searches that can stop early.

use rayon::prelude::*;

use crate::Case;
use crate::inputs::integers;

/// Above every one of [`integers`].
const NEEDLE: u64 = 1 << 40;

/// Integers with one needle, `PERCENT` of the way along.
fn haystack<const PERCENT: usize>(len: usize) -> Vec<u64> {
    let mut xs = integers(len);
    xs[len * PERCENT / 100] = NEEDLE;
    xs
}

pub(super) fn cases() -> Vec<Case> {
    vec![
        Case::new(
            "search/find-first",
            haystack::<75>,
            |xs| xs.iter().find(|&&x| x >= NEEDLE).copied(),
            |xs| xs.par_iter().find_first(|&&x| x >= NEEDLE).copied(),
        ),
        Case::new(
            "search/find-last",
            haystack::<25>,
            |xs| xs.iter().rfind(|&&x| x >= NEEDLE).copied(),
            |xs| xs.par_iter().find_last(|&&x| x >= NEEDLE).copied(),
        ),
        Case::new(
            "search/find-any",
            haystack::<90>,
            |xs| xs.iter().find(|&&x| x >= NEEDLE).copied(),
            |xs| xs.par_iter().find_any(|&&x| x >= NEEDLE).copied(),
        ),
        Case::new(
            "search/position-first",
            haystack::<75>,
            |xs| xs.iter().position(|&x| x == NEEDLE),
            |xs| xs.par_iter().position_first(|&x| x == NEEDLE),
        ),
        Case::new(
            "search/position-first-early",
            haystack::<5>,
            |xs| xs.iter().position(|&x| x == NEEDLE),
            |xs| xs.par_iter().position_first(|&x| x == NEEDLE),
        ),
        Case::new(
            "search/all",
            integers,
            |xs| xs.iter().all(|&x| x < NEEDLE),
            |xs| xs.par_iter().all(|&x| x < NEEDLE),
        ),
        Case::new(
            "search/try-for-each",
            haystack::<90>,
            |xs| xs.iter().try_for_each(|&x| u32::try_from(x).map(drop)),
            |xs| xs.par_iter().try_for_each(|&x| u32::try_from(x).map(drop)),
        ),
    ]
}
