//! When, where and how often closures run.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, Mutex};
use std::thread;

use fork_union_iter::iter::plumbing::UnindexedConsumer;
use fork_union_iter::iter::{repeat_n, split};
use fork_union_iter::prelude::*;
use fork_union_iter::{ThreadPoolBuilder, current_thread_index};

use crate::common::{each_pool, each_pool_from, isolated, scaled, wait_until};

#[test]
fn an_item_goes_down_the_whole_chain_before_the_next_starts() {
    thread_local!(static IS_OPEN: Cell<bool> = const { Cell::new(false) });
    let opens = |item: &usize| !item.is_multiple_of(3) && !IS_OPEN.replace(true);
    let close = |item: usize| IS_OPEN.replace(false).then_some(item).unwrap();
    let len = scaled(3000);
    let (items, kept) = (|| (0..len).into_par_iter().filter(opens), len / 3 * 2);
    each_pool(|pool| {
        pool.install(|| {
            assert_eq!(items().map(close).collect::<Vec<_>>().len(), kept);
            assert_eq!(items().map_init(|| (), |(), it| close(it)).collect::<Vec<_>>().len(), kept);
            assert_eq!(
                items().map(|it| (close(it), 0)).collect::<(Vec<_>, Vec<_>)>().0.len(),
                kept
            );
            assert_eq!(items().partition::<Vec<_>, Vec<_>, _>(|&it| close(it) > 0).0.len(), kept);
        });
    });
}

#[test]
fn a_slice_predicate_sees_each_place_once() {
    let numbers = Vec::from_iter(0..scaled(500));
    each_pool(|pool| {
        for period in [1, 2, 7, 100, 1000] {
            let seen = Mutex::new(Vec::new());
            let cuts = |&number: &usize| {
                seen.lock().unwrap().push(number);
                number % period == period - 1
            };
            let check = |_count: usize, places: &[usize]| {
                let mut seen = seen.lock().unwrap();
                seen.sort_unstable();
                assert_eq!(std::mem::take(&mut *seen), places);
            };
            pool.install(|| {
                check(numbers.par_chunk_by(|a, _| !cuts(a)).count(), &numbers[..numbers.len() - 1]);
                check(numbers.par_split(cuts).count(), &numbers);
                check(numbers.par_split_inclusive(cuts).count(), &numbers);
            });
        }
    });
}

#[test]
fn counting_repeats_makes_every_clone() {
    struct Counted<'a>(&'a AtomicUsize);
    impl Clone for Counted<'_> {
        fn clone(&self) -> Self {
            self.0.fetch_add(1, SeqCst);
            Self(self.0)
        }
    }
    each_pool(|pool| {
        let clones = AtomicUsize::new(0);
        assert_eq!(pool.install(|| repeat_n(Counted(&clones), 300).count()), 300);
        assert_eq!(clones.into_inner(), 299);
    });
}

#[test]
fn a_loop_that_cannot_be_cut_needs_no_pool() {
    isolated(&[], || {
        let caller = thread::current().id();
        let is_here = || thread::current().id() == caller && current_thread_index().is_none();
        assert_eq!((0..0).into_par_iter().count(), 0);
        assert!((0..1).into_par_iter().all(|_| is_here()));
        assert!((0..199).into_par_iter().with_min_len(100).all(|_| is_here()));
        assert!(split((), |()| ((), None)).all(|()| is_here()));
        assert!("one line".par_lines().find_first(|_| is_here()).is_some());
        ThreadPoolBuilder::new().num_threads(1).build_global().expect("no loop has started it");

        assert!((0..200).into_par_iter().with_min_len(100).all(|_| !is_here()));
        assert_eq!((0..2).into_par_iter().find_first(|_| is_here()), None);
        assert!((0..1).par_bridge().all(|_| !is_here()));
    });
}

#[test]
fn a_search_goes_on_past_an_item_that_blocks() {
    each_pool_from(2, |pool| {
        let has_seen_last = AtomicBool::new(false);
        let matches = |item| {
            has_seen_last.fetch_or(item == 999, SeqCst);
            wait_until(|| item > 0 || has_seen_last.load(SeqCst));
            item % 999 == 0
        };
        assert_eq!(pool.install(|| (0..1000).into_par_iter().position_first(matches)), Some(0));
    });
}

#[test]
fn an_inner_iterator_is_shared_after_many_tiny_ones() {
    let groups = scaled(2000);
    each_pool_from(2, |pool| {
        // Two of the last group's items finish only if they run at the same time.
        let meeting = Barrier::new(2);
        let meet = |item: usize| {
            if item == 100 || item == 139 {
                meeting.wait();
            }
            1.0
        };
        let group = |index| if index == groups { 100..140 } else { 0..3 };
        let items = || (0..groups + 1).into_par_iter().flat_map(group).map(meet);
        let count = 3 * groups + 40;
        pool.install(|| {
            assert_eq!(items().count(), count);
            assert_eq!(items().sum::<f32>(), count as f32);
            assert_eq!(items().map_init(Vec::<u8>::new, |_, it| it).count(), count);
            let lists = items().fold(Vec::new, |list, item| [list, vec![item]].concat());
            assert_eq!(lists.map(|list| list.len()).sum::<usize>(), count);
        });
    });
}

#[test]
#[cfg_attr(miri, ignore = "it sleeps")]
fn a_flattened_float_sum_has_the_same_bits_however_slow_its_items() {
    let term = |(row, column): (usize, usize)| {
        ((row * 31 + column) as f32).sin() * 1e3 / (column + 1) as f32
    };
    each_pool(|pool| {
        let bits = [usize::MAX, 50, 7].map(|slow_period| {
            let row = |row| (0..row % 20).into_par_iter().map(move |column| (row, column));
            let items = (0..400).into_par_iter().flat_map(row).inspect(|&(row, column)| {
                if row % slow_period == 1 && column == 0 {
                    thread::sleep(std::time::Duration::from_micros(50));
                }
            });
            pool.install(|| items.map(term).fold(|| 0.0, |a, b| a + b).sum::<f32>()).to_bits()
        });
        assert_eq!(bits, [bits[0]; 3]);
    });
}

#[test]
fn an_iterator_may_flatten_others_of_its_own_type() {
    struct Leaves(u32);
    impl ParallelIterator for Leaves {
        type Item = f32;

        fn drive_unindexed<C: UnindexedConsumer<f32>>(self, consumer: C) -> C::Result {
            match self.0.checked_sub(1) {
                Some(depth) => [depth; 2].into_par_iter().flat_map(Self).drive_unindexed(consumer),
                None => [1.0].into_par_iter().drive_unindexed(consumer),
            }
        }
    }
    each_pool(|pool| assert_eq!(pool.install(|| Leaves(5).sum::<f32>()), 32.0));
}
