//! Searches find the right item, and stop.

use fork_union_iter::prelude::*;

use crate::common::{each_pool, scaled};
use crate::model::for_all;

/// So many that a search which failed to stop would trip the watchdog.
const ENDLESS: std::ops::Range<usize> = 0..usize::MAX;

#[test]
fn searches_find_what_a_sequential_one_does() {
    for_all(|input| {
        let wanted = input.n as u32 % 50;
        let (is_wanted, hit) = (|x: u32| x == wanted, |&(_, x): &(usize, u32)| x == wanted);
        let (first, last) = (input.seq().position(is_wanted), input.seq().rposition(is_wanted));
        let index = |item: (usize, u32)| hit(&item).then_some(item.0);
        let pairs = || input.par().enumerate();

        assert_eq!(input.par().position_first(is_wanted), first);
        assert_eq!(input.par().position_last(is_wanted), last);
        assert_eq!(pairs().find_first(hit).and_then(index), first);
        assert_eq!(pairs().find_last(hit).and_then(index), last);
        assert_eq!(pairs().by_uniform_blocks(input.n).find_map_first(index), first);
        assert_eq!(pairs().by_exponential_blocks().find_map_last(index), last);

        let any = first.map(|_| wanted);
        assert_eq!(input.par().find_any(|&x| x == wanted), any);
        assert_eq!(input.par().position_any(is_wanted).map(|i| input.values[i]), any);
        assert_eq!(input.par().any(is_wanted), any.is_some());
        assert_eq!(input.par().all(|x| x != wanted), any.is_none());
    });
}

#[test]
fn ordered_searches_see_through_nesting_and_chains() {
    for_all(|input| {
        let hit = |&(i, j): &(usize, u32)| (i + j as usize) % input.n == input.n - 1;
        let par = || {
            let nested = input
                .par()
                .enumerate()
                .flat_map(|(i, x)| (0..x % 8).into_par_iter().with_max_len(2).map(move |j| (i, j)));
            nested.chain(input.par().enumerate())
        };
        let nested = input.seq().enumerate().flat_map(|(i, x)| (0..x % 8).map(move |j| (i, j)));
        let seq = nested.chain(input.seq().enumerate());
        assert_eq!(par().find_first(hit), seq.clone().find(hit));
        assert_eq!(par().find_last(hit), seq.rev().find(hit));
    });
}

#[test]
fn an_ordered_search_still_stops_after_thousands_of_bites() {
    each_pool(|pool| {
        let (far, items) = (scaled(20_000), || {
            ENDLESS.into_par_iter().with_max_len(usize::MAX >> (usize::BITS * 3 / 8))
        });
        pool.install(|| {
            assert_eq!(items().find_first(|&i| i == far), Some(far));
            assert_eq!(items().filter(|&i| i == far).find_first(|_| true), Some(far));
            assert_eq!(items().flat_map(|_| items()).find_first(|&i| i == far), Some(far));
            assert_eq!(items().position_last(|i| i == usize::MAX - far), Some(usize::MAX - far));
        });
    });
}

#[test]
fn a_stop_reaches_pieces_whose_filter_passes_nothing() {
    each_pool(|pool| {
        let rare = || ENDLESS.into_par_iter().filter(|&i| i == 5);
        pool.install(|| {
            assert!(rare().any(|_| true));
            assert_eq!(rare().take_any(1).count(), 1);
            assert_eq!(rare().try_for_each(Err), Err(5));
            assert_eq!(rare().map(Err::<u8, _>).try_reduce_with(|a, _| Ok(a)), Some(Err(5)));
            assert_eq!(rare().map(Err::<u8, _>).collect::<Result<Vec<_>, _>>(), Err(5));
            assert!(ENDLESS.into_par_iter().flat_map_iter(|i| (i == 5).then_some(i)).any(|_| true));
        });
    });
}

#[test]
fn a_failing_source_too_long_for_memory_is_no_allocation_error() {
    each_pool(|pool| {
        let failing = ENDLESS.into_par_iter().map(|i| (i < 3).then_some(i));
        assert_eq!(pool.install(|| failing.collect::<Option<Vec<_>>>()), None);
    });
}
