use crate::support::{limits, on_shared_pools, same, seeded};
use fork_union_iter::iter::{self, Either};
use fork_union_iter::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};

/// A deque whose items wrap around the end of its buffer.
pub(crate) fn wrapped<T>(items: impl IntoIterator<Item = T>) -> VecDeque<T> {
    let mut front = Vec::from_iter(items);
    let mut deque = VecDeque::with_capacity(front.len());
    deque.extend(front.drain(front.len() / 3..));
    front.into_iter().rev().for_each(|item| deque.push_front(item));
    deque
}

/// Checks iteration by reference and by value, and by mutable reference after `mut`.
macro_rules! same_as_std {
    (mut $collection:expr) => {
        same(&mut $collection.clone(), &mut $collection.clone());
        same_as_std!($collection);
    };
    ($collection:expr) => {
        same(&$collection, &$collection);
        same($collection.clone(), $collection.clone());
    };
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn collections_match_std(values in vec(any::<u16>(), 0..300)) {
        let keys = || values.iter().copied();
        let hash_map = HashMap::<_, _>::from_iter(keys().zip(0..));
        let hash_set = HashSet::<_>::from_iter(keys());
        on_shared_pools(|| {
            same_as_std!(mut hash_map);
            same_as_std!(hash_set);
            same_as_std!(mut BTreeMap::from_iter(keys().zip(0..)));
            same_as_std!(BTreeSet::from_iter(keys()));
            same_as_std!(mut LinkedList::from_iter(keys()));
            same_as_std!(mut wrapped(keys()));
            same_as_std!(BinaryHeap::from_iter(keys()));
        });
    }

    #[test]
    fn a_full_drain_empties_and_keeps_the_capacity(values in vec(any::<u16>(), 0..100)) {
        macro_rules! check {
            ($collection:expr) => {
                let mut collection = $collection;
                let (expected, capacity) = (collection.clone(), collection.capacity());
                same(collection.par_drain(), expected);
                assert_eq!((collection.len(), collection.capacity()), (0, capacity));
            };
        }
        on_shared_pools(|| {
            check!(HashMap::<_, _>::from_iter(values.iter().zip(0..)));
            check!(HashSet::<_>::from_iter(&values));
            check!(BinaryHeap::from_iter(&values));
        });
    }

    #[test]
    fn draining_a_range_matches_std(
        (before, len, after) in (0..20_usize, 0..40_usize, 0..20_usize),
        limits in limits(),
    ) {
        let (all, range) = (0..before + len + after, before..before + len);
        let kept = Vec::from_iter(all.clone().filter(|index: &usize| !range.contains(index)));
        on_shared_pools(|| {
            let (mut vec, mut deque) = (Vec::from_iter(all.clone()), wrapped(all.clone()));
            limits.same(vec.par_drain(range.clone()), range.clone());
            limits.same(deque.par_drain(range.clone()), range.clone());
            assert_eq!(vec, kept);
            assert_eq!(deque, kept);
        });
    }

    #[test]
    fn repeats_tuples_and_either_match_std(len in 0..60_usize, limits in limits()) {
        on_shared_pools(|| {
            limits.same(iter::repeat_n("x", len), vec!["x"; len]);
            limits.same(iter::repeat("x").zip(0..len), std::iter::repeat("x").zip(0..len));
            same(iter::repeat("x").take_any(len), vec!["x"; len]);
            limits.same((0..len, 10..50, 'a'..='z'), (0..len).zip(10..).zip('a'..='z').map(|((a, b), c)| (a, b, c)));
            let choice = if len % 2 == 0 { Either::Left(0..len) } else { Either::Right(vec![len]) };
            limits.same(choice.clone().map_either(|it| it.into_par_iter(), |it| it.into_par_iter()), choice.into_iter());
        });
    }
}

#[test]
fn options_and_results_yield_their_value_if_any() {
    for option in [None, Some(7)] {
        same_as_std!(mut option);
        same_as_std!(mut option.ok_or("none"));
    }
}

#[test]
fn a_tuple_zips_twelve_members_or_borrows_each() {
    let n = || 0..2_u8;
    let twelve = (n(), n(), n(), n(), n(), n(), n(), n(), n(), n(), n(), 5..9_u8);
    same(twelve.into_par_iter().map(|all| (all.0, all.10, all.11)), [(0, 0, 5), (1, 1, 6)]);

    let mut pair = (vec![1, 2], [3, 4]);
    pair.par_iter_mut().for_each(|(a, b)| std::mem::swap(a, b));
    same(&pair, [(&3, &1), (&4, &2)]);
}
