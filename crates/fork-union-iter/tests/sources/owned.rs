//! Items that are moved out of a collection are dropped exactly once, whatever happens.

use crate::collections::wrapped;
use crate::common::panic_message;
use crate::support::on_shared_pools;
use fork_union_iter::iter::plumbing::{Producer, ProducerCallback};
use fork_union_iter::prelude::*;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::{Bound, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::{array, mem};

const LEN: usize = 40;
const DRAINED: Range<usize> = 5..33;
/// The item at which things go wrong.
const VICTIM: usize = 17;

/// Counts its drops in a ledger.
struct Tracked {
    id: usize,
    ledger: Arc<Ledger>,
}

struct Ledger {
    drops: [AtomicU8; LEN],
    drop_panics: bool,
}

impl Drop for Tracked {
    fn drop(&mut self) {
        self.ledger.drops[self.id].fetch_add(1, Relaxed);
        assert!(!(self.ledger.drop_panics && self.id == VICTIM), "victim");
    }
}

fn tracked(drop_panics: bool) -> ([Tracked; LEN], impl Fn() -> [u8; LEN]) {
    let ledger = Arc::new(Ledger { drops: array::from_fn(|_| 0.into()), drop_panics });
    let items = array::from_fn(|id| Tracked { id, ledger: Arc::clone(&ledger) });
    (items, move || array::from_fn(|id| ledger.drops[id].load(Relaxed)))
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Consumed,
    Unused,
    StoppedEarly,
    PartlySkipped,
    BodyPanics,
    DropPanics,
    UnusedAndDropPanics,
    CutPastTheEnd,
}

struct CutPastTheEnd;

impl<T> ProducerCallback<T> for CutPastTheEnd {
    type Output = ();

    fn callback<P: Producer<Item = T>>(self, producer: P) {
        producer.split_at(LEN + 1);
    }
}

impl Fate {
    const ALL: [Self; 8] = [
        Self::Consumed,
        Self::Unused,
        Self::StoppedEarly,
        Self::PartlySkipped,
        Self::BodyPanics,
        Self::DropPanics,
        Self::UnusedAndDropPanics,
        Self::CutPastTheEnd,
    ];

    fn befall(self, items: impl IndexedParallelIterator<Item = Tracked>) {
        let len = items.len();
        match self {
            Self::Consumed => assert_eq!(items.count(), len),
            Self::Unused => drop(items),
            Self::StoppedEarly => assert!(items.any(|item| item.id == VICTIM)),
            Self::PartlySkipped => assert_eq!(items.rev().skip(3).step_by(4).zip(0..5).count(), 5),
            Self::BodyPanics => {
                let body = |item: Tracked| assert!(item.id != VICTIM, "victim");
                assert_eq!(panic_message(|| items.for_each(body)), "victim");
            }
            Self::DropPanics => assert_eq!(panic_message(|| items.for_each(drop)), "victim"),
            Self::UnusedAndDropPanics => {
                assert_eq!(panic_message(|| items.take(2).for_each(drop)), "victim");
            }
            Self::CutPastTheEnd => {
                assert!(
                    panic_message(|| items.with_producer(CutPastTheEnd)).contains("past the end")
                );
            }
        }
    }
}

fn under_every_fate(test: impl Fn([Tracked; LEN], Fate) + Sync) {
    on_shared_pools(|| {
        for fate in Fate::ALL {
            let (items, drops) =
                tracked(matches!(fate, Fate::DropPanics | Fate::UnusedAndDropPanics));
            test(items, fate);
            assert_eq!(drops(), [1; LEN], "{fate:?}");
        }
    });
}

fn assert_drained<'a>(kept: impl IntoIterator<Item = &'a Tracked>) {
    let ids = Vec::from_iter(kept.into_iter().map(|item| item.id));
    assert_eq!(ids, Vec::from_iter((0..DRAINED.start).chain(DRAINED.end..LEN)));
}

#[test]
fn owned_iteration_drops_each_item_once() {
    under_every_fate(|items, fate| fate.befall(items.into_par_iter()));
    under_every_fate(|items, fate| fate.befall(Vec::from(items).into_par_iter()));
    under_every_fate(|items, fate| fate.befall(wrapped(items).into_par_iter()));
}

#[test]
fn a_drain_drops_each_item_once_and_keeps_the_others() {
    under_every_fate(|items, fate| {
        let mut vec = Vec::from(items);
        fate.befall(vec.par_drain(DRAINED));
        assert_drained(&vec);
    });
    under_every_fate(|items, fate| {
        let mut deque = wrapped(items);
        fate.befall(deque.par_drain(DRAINED));
        assert_drained(&deque);
    });
}

#[test]
fn a_heap_is_empty_after_a_drain_that_panics_or_is_unused() {
    let mut heap = BinaryHeap::from_iter((0..LEN).map(Box::new));
    panic_message(|| heap.par_drain().for_each(|id| assert_ne!(*id, VICTIM)));
    assert!(heap.is_empty());
    heap.push(Box::new(1));
    drop(heap.par_drain());
    assert!(heap.is_empty());
}

#[test]
fn a_forgotten_drain_leaves_the_collection_whole() {
    let (items, drops) = tracked(false);
    let mut vec = Vec::from(items);
    mem::forget(vec.par_drain(DRAINED));
    let mut deque = VecDeque::from(vec);
    mem::forget(deque.par_drain(DRAINED));
    assert_eq!((deque.len(), drops()), (LEN, [0; LEN]));
    drop(deque);
    assert_eq!(drops(), [1; LEN]);
}

#[test]
fn a_forgotten_producer_only_leaks_its_own_items() {
    struct ForgetTheBack;

    impl<T> ProducerCallback<T> for ForgetTheBack {
        type Output = ();

        fn callback<P: Producer<Item = T>>(self, producer: P) {
            mem::forget(producer.split_at(1).1);
        }
    }

    // Borrowed counters, so that the leak costs no memory.
    struct Counted<'a>(&'a AtomicU8);

    impl Drop for Counted<'_> {
        fn drop(&mut self) {
            self.0.fetch_add(1, Relaxed);
        }
    }

    let drops: [AtomicU8; 5] = Default::default();
    let mut vec = Vec::from_iter(drops.iter().map(Counted));
    vec.par_drain(1..4).with_producer(ForgetTheBack);
    assert_eq!(vec.len(), 2);
    drop(vec);
    assert_eq!(drops.map(AtomicU8::into_inner), [1, 1, 0, 0, 1]);
}

#[test]
fn items_of_no_size_can_be_drained() {
    let mut units = vec![(); 10];
    assert_eq!(units.par_drain(2..7).count(), 5);
    assert_eq!(units.into_par_iter().count(), 5);
}

#[test]
fn a_bad_drain_range_panics_and_changes_nothing() {
    let mut vec = vec![1, 2, 3];
    let backwards = (Bound::Included(2), Bound::Excluded(1));
    assert!(panic_message(|| vec.par_drain(backwards).len()).contains("starts after its end"));
    assert!(panic_message(|| vec.par_drain(..4).len()).contains("out of bounds for length 3"));
    assert!(panic_message(|| vec.par_drain(..=usize::MAX).len()).contains("out of bounds"));
    assert_eq!(vec, [1, 2, 3]);
}
