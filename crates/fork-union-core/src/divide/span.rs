//! Where to cut a run of indices. Generic over the index type, so that `u8` can test every case.

use std::ops::{Add, Div, Mul, Sub};

pub(crate) trait Index:
    Copy
    + Ord
    + From<u8>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
}

impl Index for u8 {}
impl Index for usize {}

/// The larger half of `count`.
#[inline]
pub(crate) fn front_half<I: Index>(count: I) -> I {
    count - count / 2.into()
}

/// How many of `len` items go to the first `before` of `parts` parts that differ by at most one item.
/// No step can overflow.
#[inline]
pub(crate) fn boundary<I: Index>(len: I, parts: I, before: I) -> I {
    let each = len / parts;
    each * before + before.min(len - each * parts)
}

/// How many of `len` items go to the [`front_half`] of `parts` parts.
#[inline]
pub(crate) fn halve<I: Index>(len: I, parts: I) -> I {
    let before = front_half(parts);
    // The usual case needs no division.
    if before == parts - before { front_half(len) } else { boundary(len, parts, before) }
}

/// How many of `len` items to take next, given the number `wanted` and the limits on a piece.
/// `None` takes them all. `min` is at least 1.
#[inline]
pub(crate) fn bite<I: Index>(len: I, wanted: I, min: I, max: I) -> Option<I> {
    let wanted = wanted.min(max).max(min);
    (wanted < len && min <= len / 2.into()).then(|| wanted.min(len - min))
}

#[cfg(all(test, not(loom), not(miri)))]
mod tests {
    use super::*;

    fn shares(start: u8, len: u8, parts: u8, into: &mut Vec<(u8, u8)>) {
        if parts == 1 {
            return into.push((start, len));
        }
        let (front_len, front_parts) = (halve(len, parts), front_half(parts));
        shares(start, front_len, front_parts, into);
        shares(start + front_len, len - front_len, parts - front_parts, into);
    }

    #[test]
    fn shares_cover_each_index_once_and_evenly() {
        for (tasks, threads) in (1..=u8::MAX).flat_map(|t| (1..=u8::MAX).map(move |n| (t, n))) {
            let (parts, mut all) = (threads.min(tasks), Vec::new());
            shares(0, tasks, parts, &mut all);
            assert_eq!(all.len(), usize::from(parts));
            assert!(all.iter().flat_map(|&(start, len)| start..start + len).eq(0..tasks));
            assert!(
                all.iter().all(|&(_, len)| len == tasks / parts || len == tasks.div_ceil(parts))
            );
        }
    }

    #[test]
    fn boundaries_run_from_zero_to_the_length_in_even_steps() {
        for (len, parts) in (0..=u8::MAX).flat_map(|l| (1..=u8::MAX).map(move |p| (l, p))) {
            assert_eq!((boundary(len, parts, 0), boundary(len, parts, parts)), (0, len));
            for part in 0..parts {
                let size = boundary(len, parts, part + 1) - boundary(len, parts, part);
                assert!(size == len / parts || size == len.div_ceil(parts));
            }
        }
    }

    #[test]
    fn bites_cover_each_index_once_within_the_limits() {
        let limits = [(1, u8::MAX), (1, 1), (3, 7), (5, 2), (100, 200), (u8::MAX, u8::MAX)];
        for (len, wanted) in (0..=u8::MAX).flat_map(|l| (0..=u8::MAX).map(move |w| (l, w))) {
            for (min, max) in limits {
                let mut cursor = 0;
                while let Some(size) = bite(len - cursor, wanted, min, max) {
                    assert!(min <= size && size <= max.max(min));
                    cursor += size;
                }
                let last = len - cursor;
                assert!(last >= min.min(len) && (last <= max || last / 2 < min));
            }
        }
    }
}
