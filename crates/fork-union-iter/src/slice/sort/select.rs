//! Selection, after Floyd and Rivest: a sample gives two bounds that very likely enclose the wanted
//! element, one parallel pass sets aside all that lies outside them, and little is left.

use std::cmp::Ordering;

use super::partition::{self, exchange};
use super::quicksort::{max_chunks, sort_sample};

/// Below this, sorting the sample costs more than its bounds save.
const MIN_LEN: usize = 8192;

/// How far the bounds lie from the wanted rank, in standard deviations. About one call in 400
/// misses, and is finished on one thread.
const MARGIN: f64 = 3.0;

/// Partitions `v` around the element that belongs at `index`.
#[track_caller]
pub(crate) fn select_nth<T: Send>(
    v: &mut [T],
    index: usize,
    compare: impl Fn(&T, &T) -> Ordering + Sync,
) -> (&mut [T], &mut T, &mut [T]) {
    assert!(index < v.len(), "cannot select index {index} of a slice of length {}", v.len());
    select(v, index, &compare);
    let (before, rest) = v.split_at_mut(index);
    let (nth, after) = rest.split_first_mut().expect("the index is in the slice");
    (before, nth, after)
}

fn select<T: Send>(v: &mut [T], index: usize, compare: &(impl Fn(&T, &T) -> Ordering + Sync)) {
    if v.len() < MIN_LEN || size_of::<T>() == 0 || !select_between_bounds(v, index, compare) {
        v.select_nth_unstable_by(index, compare);
    }
}

/// Selects, unless the sample misleads. Tells whether it did.
fn select_between_bounds<T: Send>(
    v: &mut [T],
    index: usize,
    compare: &(impl Fn(&T, &T) -> Ordering + Sync),
) -> bool {
    let is_less = |a: &T, b: &T| compare(a, b).is_lt();
    let is_at_most = |a: &T, b: &T| compare(a, b).is_le();
    let (len, chunks) = (v.len(), crate::current_num_threads().min(max_chunks(v.len())));
    let [lows, highs] = bounds_to_front(v, index, chunks, &is_less);
    let (bounds, rest) = v.split_at_mut(lows + highs);
    let (low, high) = bounds.split_at_mut(lows);

    // The bound that sets more aside goes first, so that the other meets fewer elements.
    let group = |chunk: &mut [T], low: Option<&T>, high: Option<&T>| {
        let under = |v: &mut [T]| low.map_or(0, |low| partition::serial(v, low, &is_less));
        let up_to = |v: &mut [T]| high.map_or(v.len(), |to| partition::serial(v, to, &is_at_most));
        if index < len / 2 {
            let end = up_to(chunk);
            under(&mut chunk[..end])..end
        } else {
            let start = under(chunk);
            start..start + up_to(&mut chunk[start..])
        }
    };
    let between = partition::bracket(rest, chunks, low, high, &group);

    let Some(target) = index.checked_sub(lows).filter(|target| between.contains(target)) else {
        return false;
    };
    let are_all_equal = low.first().zip(high.last()).is_some_and(|(a, b)| !is_less(a, b));
    if !are_all_equal {
        let (offset, candidates) = (target - between.start, &mut rest[between]);
        // Recursing only on half or less keeps the whole linear.
        if candidates.len() <= len / 2 {
            select(candidates, offset, compare);
        } else {
            candidates.select_nth_unstable_by(offset, compare);
        }
    }
    // Each chunk had bounds of its own, and the element must lie within the tightest.
    let nth = &rest[target];
    if low.last().is_some_and(|low| is_less(nth, low))
        || high.first().is_some_and(|high| is_less(high, nth))
    {
        return false;
    }
    exchange(&mut v[lows..], highs, target);
    v.swap(index, index + highs);
    true
}

/// Moves to the front of `v` a likely lower bound for each chunk, and then an upper one for each,
/// all ascending. Returns how many of each there are: none, if `index` is too near that end.
fn bounds_to_front<T: Send>(
    v: &mut [T],
    index: usize,
    chunks: usize,
    is_less: &impl super::IsLess<T>,
) -> [usize; 2] {
    let sample_len = 2 * v.len().isqrt();
    sort_sample(v, sample_len, is_less);

    let fraction = index as f64 / v.len() as f64;
    let rank = fraction * sample_len as f64;
    // Near an end the deviation is tiny but its tail is not, which the two extra ranks cover.
    let margin = MARGIN * (rank * (1.0 - fraction)).sqrt() + 2.0;
    let (low_end, high_start) = ((rank - margin) as usize, (rank + margin).ceil() as usize);
    let low = low_end.checked_sub(chunks).map_or(0..0, |start| start..low_end);
    let high =
        if high_start + chunks <= sample_len { high_start..high_start + chunks } else { 0..0 };

    let counts = [low.len(), high.len()];
    for (to, from) in low.chain(high).enumerate() {
        v.swap(to, from);
    }
    counts
}
