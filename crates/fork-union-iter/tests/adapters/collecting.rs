//! Every collection ends up as it would from a sequential iterator.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::{OsStr, OsString};
use std::fmt::Debug;
use std::rc::Rc;
use std::sync::Arc;

use fork_union_iter::iter::Either;
use fork_union_iter::prelude::*;

use crate::common::each_pool;
use crate::model::for_all;

#[track_caller]
fn collects<C, T>(items: &[T])
where
    C: FromParallelIterator<T> + FromIterator<T> + PartialEq + Debug,
    T: Clone + Send + Sync,
{
    let expected: C = items.iter().cloned().collect();
    assert_eq!(items.par_iter().cloned().collect::<C>(), expected);
    assert_eq!(items.par_iter().flat_map_iter(|item| [item.clone()]).collect::<C>(), expected);
}

#[track_caller]
fn extends<C, T>(items: &[T])
where
    C: ParallelExtend<T> + Extend<T> + Default + PartialEq + Debug,
    T: Clone + Send + Sync,
{
    let (mut actual, mut expected) = (C::default(), C::default());
    actual.par_extend(items.par_iter().cloned());
    actual.par_extend(items.par_iter().rev().cloned().filter(|_| true));
    expected.extend(items.iter().chain(items.iter().rev()).cloned());
    assert_eq!(actual, expected);
}

#[test]
fn sequences_and_sets() {
    for_all(|input| {
        let (values, references) = (&input.values, &Vec::from_iter(&input.values));
        collects::<Box<[_]>, _>(values);
        collects::<Rc<[_]>, _>(values);
        collects::<Arc<[_]>, _>(values);
        collects::<Cow<[_]>, _>(values);
        collects::<VecDeque<_>, _>(values);
        collects::<LinkedList<_>, _>(values);
        collects::<BTreeSet<_>, _>(values);
        collects::<HashSet<_>, _>(values);
        extends::<Vec<u32>, _>(references);
        extends::<VecDeque<u32>, _>(references);
        extends::<LinkedList<u32>, _>(references);
        extends::<HashSet<u32>, _>(references);

        let heap: BinaryHeap<_> = input.par().collect();
        assert_eq!(heap.into_sorted_vec(), BinaryHeap::from(values.clone()).into_sorted_vec());
        assert!(input.par().collect_vec_list().into_iter().flatten().eq(input.seq()));
    });
}

#[test]
fn of_equal_keys_the_first_key_and_the_last_value_stay() {
    for_all(|input| {
        let entries: Vec<_> = input.values.iter().zip(0..).collect();
        collects::<HashMap<_, _>, _>(&entries);
        extends::<HashMap<_, _>, _>(&entries);
        extends::<BTreeMap<_, _>, _>(&entries);

        let mut inserted = BTreeMap::new();
        inserted.extend(entries.iter().copied());
        let collected: BTreeMap<&u32, usize> = entries.into_par_iter().collect();
        assert_eq!(collected, inserted);
        let set: BTreeSet<&u32> = input.values.par_iter().collect();
        for keys in [Vec::from_iter(collected.into_keys()), Vec::from_iter(set)] {
            assert!(keys.into_iter().zip(inserted.keys()).all(|(a, &b)| std::ptr::eq(a, b)));
        }
    });
}

#[test]
fn text() {
    for_all(|input| {
        let chars: Vec<_> = input.seq().filter_map(|x| char::from_u32(x * x * x / 3)).collect();
        let words: Vec<_> = chars.chunks(3).map(String::from_iter).collect();
        collects::<String, _>(&chars);
        collects::<Box<str>, _>(&words);
        collects::<OsString, _>(&Vec::from_iter(words.iter().map(OsStr::new)));
        extends::<String, _>(&Vec::from_iter(&chars));
        extends::<String, _>(&Vec::from_iter(words.iter().map(Cow::from)));
    });
}

#[test]
fn options_and_results() {
    for_all(|input| {
        let results = Vec::from_iter(input.seq().map(|x| if x == 13 { Err(x) } else { Ok(x) }));
        collects::<Result<Vec<_>, _>, _>(&results);
        collects::<Option<Vec<_>>, _>(&Vec::from_iter(results.iter().map(|result| result.ok())));
        collects::<Option<Vec<_>>, _>(&Vec::from_iter(input.seq().map(Some)));
        collects::<Option<(Vec<_>, Vec<_>)>, _>(&Vec::from_iter(input.seq().enumerate().map(Some)));
    });
}

#[test]
fn pairs_of_collections() {
    for_all(|input| {
        let nested = Vec::from_iter(input.seq().map(|x| (x, x + 1)).enumerate());
        collects::<(Vec<_>, (HashSet<_>, Vec<_>)), _>(&nested);
        extends::<(Vec<_>, VecDeque<_>), _>(&nested);

        let (mut indices, mut values) = (vec![9], vec![9]);
        input.par().enumerate().unzip_into_vecs(&mut indices, &mut values);
        assert_eq!((indices, values), input.seq().enumerate().unzip());

        let expected: (Vec<_>, Vec<_>) = input.seq().partition(|&x| x < 20);
        let side = |x| if x < 20 { Either::Left(x) } else { Either::Right(x) };
        assert_eq!(input.par().partition(|&x| x < 20), expected);
        assert_eq!(input.par().map(side).collect::<(Vec<_>, Vec<_>)>(), expected);
    });
}

#[test]
#[cfg_attr(miri, ignore = "too many items")]
fn outputs_large_enough_to_be_joined_in_parallel() {
    let (keep, mut numbers, mut text) = (|x: &u32| x % 7 < 6, vec![1], String::from("é"));
    numbers.extend((0..200_000).filter(keep));
    text.extend((0..200_000).filter_map(char::from_u32));
    each_pool(|pool| {
        let (mut par_numbers, mut par_text) = (vec![1], String::from("é"));
        pool.install(|| {
            par_numbers.par_extend((0..200_000).into_par_iter().filter(keep));
            par_text.par_extend((0..200_000).into_par_iter().filter_map(char::from_u32));
        });
        assert!(par_numbers == numbers && par_text == text);
    });
}

#[test]
#[cfg_attr(miri, ignore = "too many items")]
fn filters_of_any_density_agree_in_long_pieces() {
    each_pool(|pool| {
        for kept_in_256 in [0, 3, 128, 250, 256] {
            let keep = |x: &u32| x.wrapping_mul(0x9e37_79b9) >> 24 < kept_in_256;
            let expected: (Vec<_>, Vec<_>) = (0..20_000).partition(keep);
            let items = || (0..20_000).into_par_iter().with_min_len(1000);
            pool.install(|| {
                assert!(items().filter(keep).collect::<Vec<_>>() == expected.0);
                assert!(
                    items().filter_map(|x| Some(x).filter(keep)).collect::<Vec<_>>() == expected.0
                );
                assert!(items().partition::<Vec<_>, Vec<_>, _>(keep) == expected);
            });
        }
    });
}

#[test]
fn a_sparse_filter_leaves_no_large_spare_capacity() {
    let kept: Vec<u32> = (0..4000).into_par_iter().filter(|x| x % 1000 == 0).collect();
    assert!(kept.len() == 4 && kept.capacity() <= 64);
}

#[test]
fn a_small_result_of_unknown_length_keeps_little_spare_room() {
    let items: Vec<u64> = [7].into_par_iter().flat_map_iter(|x| [x, x]).collect();
    let text: String = ["a".repeat(70)].into_par_iter().collect();
    assert!(items.capacity() <= 4 && text.capacity() <= 140, "{items:?}, {text}");
}

#[test]
fn characters_of_every_width_reach_a_string_whole() {
    each_pool(|pool| {
        for offset in 0..4 {
            let letters = "a".repeat(offset) + &"aé€🦀🦀".repeat(testkit::scaled(500));
            let chars = Vec::from_iter(letters.chars());
            assert_eq!(pool.install(|| chars.par_iter().collect::<String>()), letters);
            assert_eq!(pool.install(|| letters.par_chars().collect::<Box<str>>()), letters.into());
        }
    });
}

#[test]
fn a_result_of_megabytes_is_whole_and_can_grow() {
    let len = testkit::scaled(1 << 20);
    let mut squares: Vec<usize> = (0..len).into_par_iter().map(|i| i.wrapping_mul(i)).collect();
    squares.par_extend((len..2 * len).into_par_iter().flat_map_iter(|i| [i.wrapping_mul(i)]));
    assert!(squares.into_iter().eq((0..2 * len).map(|i| i.wrapping_mul(i))));
}
