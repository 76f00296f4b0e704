use crate::support::{limits, on_shared_pools, same, seeded};
use fork_union_iter::prelude::*;
use proptest::prelude::*;

/// Checks both kinds of range, some of them empty or backwards, at each end of each type.
macro_rules! same_at_the_extremes {
    ($near:expr, $far:expr, $($integer:ty)*) => {$(
        let (near, far) = ($near as $integer, $far as $integer);
        let (min, max) = (<$integer>::MIN, <$integer>::MAX);
        for (start, end) in [(min + near, min + far), (max - far, max - near)] {
            same(start..end, start..end);
            same(start..=end, start..=end);
        }
    )*};
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_value_comes_once_at_the_ends_of_every_type(near in 0..3_u8, far in 0..12_u8) {
        on_shared_pools(|| {
            same_at_the_extremes!(near, far, u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
        });
    }

    #[test]
    fn indexed_ranges_match_std(start: i8, end: i8, limits in limits()) {
        on_shared_pools(|| {
            limits.same(start..end, start..end);
            limits.same(start..=end, start..=end);
        });
    }

    #[test]
    fn characters_skip_the_surrogates(
        start in proptest::char::range('\u{D7FA}', '\u{E005}'),
        end in proptest::char::range('\u{D7FA}', '\u{E005}'),
        limits in limits(),
    ) {
        on_shared_pools(|| {
            limits.same(start..end, start..end);
            limits.same(start..=end, start..=end);
        });
    }
}

#[test]
fn a_range_can_cover_its_whole_type() {
    on_shared_pools(|| {
        same(u8::MIN..=u8::MAX, u8::MIN..=u8::MAX);
        same(i16::MIN..=i16::MAX, i16::MIN..=i16::MAX);
    });
    same(char::MIN..=char::MAX, char::MIN..=char::MAX);
}

#[test]
fn the_longest_indexed_ranges_are_cut_without_overflow() {
    on_shared_pools(|| {
        let max = usize::MAX;
        same((0..max).into_par_iter().skip(0).rev().take(2), [max - 1, max - 2]);
        let signed = (isize::MIN..isize::MAX).into_par_iter();
        same(signed.clone().enumerate().rev().take(1), [(max - 1, isize::MAX - 1)]);
        same(signed.step_by(max / 2 + 1), [isize::MIN, 0]);
    });
}

#[test]
fn ranges_longer_than_usize_have_no_length_but_can_be_searched() {
    assert_eq!((1..=usize::MAX).into_par_iter().opt_len(), Some(usize::MAX));
    assert_eq!((0..=usize::MAX).into_par_iter().opt_len(), None);
    on_shared_pools(|| {
        assert_eq!((0..=u64::MAX).into_par_iter().find_first(|&n| n > 9), Some(10));
        assert_eq!((i128::MIN..=i128::MAX).into_par_iter().find_first(|_| true), Some(i128::MIN));
        assert_eq!((0..u128::MAX).into_par_iter().find_first(|&n| n > 9), Some(10));
    });
}

#[test]
fn an_exhausted_inclusive_range_is_empty() {
    let mut range = 7..=7;
    range.next();
    same(range, []);
}

#[test]
fn literals_take_their_type_from_later_use() {
    let wide: Vec<u64> = (1..4).into_par_iter().collect();
    assert_eq!(wide, [1, 2, 3]);
    let is_odd = |n: i128| n % 2 == 1;
    assert_eq!((1..=5).into_par_iter().filter(|&n| is_odd(n)).count(), 3);
    assert_eq!((0..2).into_par_iter().zip(5..7).map(|(a, b)| a + b).max(), Some(7));
}
