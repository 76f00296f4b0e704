use crate::common::panic_message;
use crate::support::{limits, on_shared_pools, same, seeded};
use fork_union_iter::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn elements_match_std(values in vec(any::<u8>(), 0..200), limits in limits()) {
        on_shared_pools(|| {
            limits.same(&values, &values);
            limits.same(&mut values.clone(), &mut values.clone());
            limits.same(values.clone(), values.clone());
            limits.same(values.clone().into_boxed_slice(), values.clone());
        });
    }

    #[test]
    fn chunks_and_windows_match_std(len in 0..100, size in 1..12_usize, limits in limits()) {
        on_shared_pools(|| {
            let (mut ours, mut theirs) = (Vec::from_iter(0..len), Vec::from_iter(0..len));
            limits.same(ours.par_chunks(size), theirs.chunks(size));
            limits.same(ours.par_rchunks(size), theirs.rchunks(size));
            limits.same(ours.par_chunks_exact(size), theirs.chunks_exact(size));
            limits.same(ours.par_rchunks_exact(size), theirs.rchunks_exact(size));
            limits.same(ours.par_chunks_mut(size), theirs.chunks_mut(size));
            limits.same(ours.par_rchunks_mut(size), theirs.rchunks_mut(size));
            limits.same(ours.par_chunks_exact_mut(size), theirs.chunks_exact_mut(size));
            limits.same(ours.par_rchunks_exact_mut(size), theirs.rchunks_exact_mut(size));
            limits.same(ours.par_windows(size), theirs.windows(size));
            limits.same(ours.par_array_windows::<3>().map(|three| &three[..]), theirs.windows(3));

            let at_end = theirs.chunks_exact(size).remainder();
            assert_eq!(ours.par_chunks_exact(size).remainder(), at_end);
            assert_eq!(ours.par_chunks_exact_mut(size).into_remainder(), at_end);
            let at_start = theirs.rchunks_exact(size).remainder();
            assert_eq!(ours.par_rchunks_exact(size).remainder(), at_start);
            assert_eq!(ours.par_rchunks_exact_mut(size).into_remainder(), at_start);
        });
    }

    #[test]
    fn splits_and_runs_match_std(values in vec(0..40_u8, 0..100), threshold in 0..=40_u8) {
        let is_low = |value: &u8| *value < threshold;
        let no_drop = |before: &u8, after: &u8| before < &(after + threshold);
        on_shared_pools(|| {
            let (mut ours, mut theirs) = (values.clone(), values.clone());
            same(ours.par_split(is_low), theirs.split(is_low));
            same(ours.par_split_mut(is_low), theirs.split_mut(is_low));
            same(ours.par_split_inclusive(is_low), theirs.split_inclusive(is_low));
            same(ours.par_split_inclusive_mut(is_low), theirs.split_inclusive_mut(is_low));
            same(ours.par_chunk_by(no_drop), theirs.chunk_by(no_drop));
            same(ours.par_chunk_by_mut(no_drop), theirs.chunk_by_mut(no_drop));
        });
    }

    #[test]
    fn short_loops_visit_each_element_once(values in vec(0..1000_usize, 0..200)) {
        on_shared_pools(|| {
            let total = AtomicUsize::new(0);
            values.par_for(|value| _ = total.fetch_add(*value, Relaxed));
            assert_eq!(total.into_inner(), values.iter().sum());

            let mut output = vec![0; values.len()];
            values.par_map_into(&mut output, |value| value * 2);
            output.par_for_mut(|value| *value += 1);
            assert_eq!(output, Vec::from_iter(values.iter().map(|value| value * 2 + 1)));
        });
    }
}

#[test]
fn rare_separators_are_searched_for_once() {
    on_shared_pools(|| {
        let tests = AtomicUsize::new(0);
        let values = Vec::from_iter(0..10_000);
        let parts = values.par_split(|value: &u32| {
            tests.fetch_add(1, Relaxed);
            value.is_power_of_two()
        });
        assert_eq!(parts.count(), 15);
        // Once while cutting, and once while iterating.
        assert!(tests.into_inner() <= 2 * values.len());
    });
}

#[test]
fn the_longest_slice_has_chunks_and_windows() {
    let units = [(); usize::MAX];
    let half = usize::MAX / 2 + 1;
    on_shared_pools(|| {
        same(units.par_chunks(half).map(<[()]>::len), [half, half - 1]);
        same(units.par_rchunks(half).map(<[()]>::len).take(2), [half, half - 1]);
        same(units.par_chunks(usize::MAX).map(<[()]>::len), [usize::MAX]);
        same(units.par_windows(usize::MAX - 1).map(<[()]>::len).take(2), [usize::MAX - 1; 2]);
    });
}

#[test]
fn a_size_of_zero_panics_at_the_call() {
    assert_eq!(panic_message(|| [1].par_chunks(0)), "chunk_size must not be zero");
    assert_eq!(panic_message(|| [1].par_rchunks_exact_mut(0).len()), "chunk_size must not be zero");
    assert_eq!(panic_message(|| [1].par_windows(0)), "window_size must not be zero");
    assert!(panic_message(|| [1].par_array_windows::<0>()).contains("must not be zero"));
}

#[test]
fn mapping_into_another_length_panics_before_any_work() {
    let mut output = [0; 2];
    let message = panic_message(|| [1, 2, 3].par_map_into(&mut output, |value| *value));
    assert!(message.contains("the input has 3 elements and the output 2"), "{message}");
    assert_eq!(output, [0; 2]);
}
