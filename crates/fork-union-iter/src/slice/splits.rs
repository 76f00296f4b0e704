//! Subslices whose ends a predicate decides.

use crate::producers::segments::{cut_after, drive_segments};
use crate::producers::{clone_fields, debug_fields, unindexed};
use std::fmt::Debug;
use std::ops::Range;

/// The first separator in `window`.
fn at_separator<T>(
    slice: &[T],
    window: Range<usize>,
    is_separator: impl Fn(&T) -> bool,
) -> Option<Range<usize>> {
    let index = window.start + slice[window].iter().position(is_separator)?;
    Some(index..index + 1)
}

/// The place just after the first separator in `window`.
fn after_separator<T>(
    slice: &[T],
    window: Range<usize>,
    is_separator: impl Fn(&T) -> bool,
) -> Option<Range<usize>> {
    at_separator(slice, window, is_separator).map(cut_after)
}

/// The place just after the first element in `window` that ends a run.
fn after_run<T>(
    slice: &[T],
    window: Range<usize>,
    same_run: impl Fn(&T, &T) -> bool,
) -> Option<Range<usize>> {
    let mut pairs = slice[window.start..].windows(2).take(window.len());
    let next = window.start + pairs.position(|pair| !same_run(&pair[0], &pair[1]))? + 1;
    Some(next..next)
}

/// Counts down a piece's elements, of which the search for a cut has already tested the later ones.
#[inline]
fn is_untested(untested: &mut usize) -> bool {
    untested.checked_sub(1).map(|left| *untested = left).is_some()
}

/// Defines the parallel form of the slice method `$std`, which may be cut where `$find_cut` says.
/// `$otherwise` is what the predicate returns where there is no cut.
macro_rules! subslices {
    ($name:ident, $slice:ty, $bound:ident, $owner:literal, $std:ident($($element:ident: $argument:ty),*) else $otherwise:literal, $find_cut:ident) => {
        #[doc = concat!(
            "Made by [`par_", stringify!($std), "`](super::", $owner, "::par_", stringify!($std), ")."
        )]
        pub struct $name<'data, T, P> {
            pub(super) slice: $slice,
            pub(super) predicate: P,
        }

        debug_fields!(impl[T: Debug, P] $name['_, T, P] { slice });

        unindexed! {
            impl['data, T: $bound, P: Fn($($argument),*) -> bool + Sync + Send] $name<'data, T, P> => $slice {
                drive: |$name { slice, predicate }, consumer| drive_segments(
                    slice,
                    |piece, window| $find_cut(piece, window, &predicate),
                    |piece: $slice, unsearched: Range<usize>| {
                        let (mut untested, predicate) = (unsearched.len(), &predicate);
                        piece.$std(move |$($element),*| {
                            if is_untested(&mut untested) { predicate($($element),*) } else { $otherwise }
                        })
                    },
                    consumer,
                ),
            }
        }
    };
}

subslices! { Split, &'data [T], Sync, "ParallelSlice", split(item: &T) else false, at_separator }
subslices! { SplitMut, &'data mut [T], Send, "ParallelSliceMut", split_mut(item: &T) else false, at_separator }
subslices! {
    SplitInclusive, &'data [T], Sync, "ParallelSlice", split_inclusive(item: &T) else false, after_separator
}
subslices! {
    SplitInclusiveMut, &'data mut [T], Send, "ParallelSliceMut", split_inclusive_mut(item: &T) else false,
    after_separator
}
subslices! { ChunkBy, &'data [T], Sync, "ParallelSlice", chunk_by(a: &T, b: &T) else true, after_run }
subslices! { ChunkByMut, &'data mut [T], Send, "ParallelSliceMut", chunk_by_mut(a: &T, b: &T) else true, after_run }

clone_fields! {
    impl[T, P: Clone] Split<'_, T, P> { slice, predicate }
    impl[T, P: Clone] SplitInclusive<'_, T, P> { slice, predicate }
    impl[T, P: Clone] ChunkBy<'_, T, P> { slice, predicate }
}
