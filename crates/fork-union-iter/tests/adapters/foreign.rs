//! Iterators written by other crates, including ones that break their contract.

use fork_union_iter::iter::plumbing::{Folder, Reducer, UnindexedConsumer};
use fork_union_iter::prelude::*;

use crate::common::panic_message;
use crate::ownership::{Ledger, Tracked, balanced};

/// Yields the items of `base`, but reports `claimed` as its length.
struct Misreporting<I> {
    base: I,
    claimed: usize,
}

impl<I: ParallelIterator> ParallelIterator for Misreporting<I> {
    type Item = I::Item;

    fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, consumer: C) -> C::Result {
        self.base.drive_unindexed(consumer)
    }

    fn opt_len(&self) -> Option<usize> {
        Some(self.claimed)
    }
}

#[test]
fn a_wrong_length_is_a_panic_that_says_so() {
    balanced(None, |ledger| {
        for claimed in [0, 1, 99, 101, 5000] {
            let base = (0..100).into_par_iter().map(|id| ledger.make(id));
            let lying = || Misreporting { base: base.clone(), claimed };
            let collected = panic_message(|| lying().collect::<Vec<_>>());
            let unzipped = panic_message(|| lying().map(|x| (x, 0)).collect::<(Vec<_>, Vec<_>)>());
            assert!(collected.contains("length") && unzipped.contains("length"), "{collected}");
        }
    });
}

#[test]
fn a_length_without_indexed_splits_is_a_panic_that_says_so() {
    balanced(None, |ledger| {
        let base = (0..9).into_par_iter().map(|id| ledger.make(id)).flat_map(Some);
        let message = panic_message(|| Misreporting { base, claimed: 9 }.collect::<Vec<_>>());
        assert!(message.contains("must split by index"));
    });
}

/// Splits four slots in two, feeds the given numbers of items, and merges wrongly if asked to.
struct Halves<'l> {
    ledger: &'l Ledger,
    counts: [usize; 2],
    fault: Fault,
}

#[derive(Clone, Copy)]
enum Fault {
    None,
    Swaps,
    ReturnsLeft,
    ReturnsRight,
}

impl<'l> ParallelIterator for Halves<'l> {
    type Item = Tracked<'l>;

    fn drive_unindexed<C: UnindexedConsumer<Tracked<'l>>>(self, consumer: C) -> C::Result {
        let feed = |half: C, count| {
            half.into_folder().consume_iter((0..count).map(|id| self.ledger.make(id))).complete()
        };
        let (left, right, reducer) = consumer.split_at(2);
        let (left, right) = (feed(left, self.counts[0]), feed(right, self.counts[1]));
        match self.fault {
            Fault::None => reducer.reduce(left, right),
            Fault::Swaps => reducer.reduce(right, left),
            Fault::ReturnsLeft => left,
            Fault::ReturnsRight => right,
        }
    }

    fn opt_len(&self) -> Option<usize> {
        Some(4)
    }
}

#[test]
fn misfilled_or_misjoined_pieces_expose_no_empty_slot() {
    balanced(None, |ledger| {
        let collect = |counts, fault| Halves { ledger, counts, fault }.collect::<Vec<_>>();
        assert_eq!(collect([2, 2], Fault::None).len(), 4);
        for counts in [[1, 2], [2, 1], [3, 1], [1, 3], [0, 0]] {
            assert!(panic_message(|| collect(counts, Fault::None)).contains("length"));
        }
        for fault in [Fault::Swaps, Fault::ReturnsLeft, Fault::ReturnsRight] {
            assert!(panic_message(|| collect([2, 2], fault)).contains("a parallel iterator"));
        }
    });
}
