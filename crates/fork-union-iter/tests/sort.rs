//! The parallel sorts against the standard library's, and against comparators that misbehave.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::cmp::Ordering;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use fork_union_iter::prelude::*;

mod common;

/// Long enough to fork at every step but the parallel partition.
const MEDIUM: usize = if cfg!(miri) { 300 } else { 5_000 };

/// Long enough for the parallel partition, given four threads or more, and for parallel copies.
const LONG: usize = if cfg!(miri) { 300 } else { 40_000 };

fn on_pool(threads: usize, test: impl FnOnce() + Send) {
    common::watchdog(|| common::pool(threads).install(test));
}

fn on_each_pool(test: fn()) {
    common::each_pool(|pool| pool.install(test));
}

/// SplitMix64's output for the state `seed`.
fn random(seed: usize) -> usize {
    let mix = |x: u64, shift: u32, factor: u64| (x ^ (x >> shift)).wrapping_mul(factor);
    let x = (seed as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mix(mix(x, 30, 0xBF58_476D_1CE4_E5B9), 27, 0x94D0_49BB_1331_11EB) >> 33) as usize
}

/// Gives the key at a position, for a length.
type Pattern = fn(usize, usize) -> usize;

const PATTERNS: &[(&str, Pattern)] = &[
    ("random", |at, len| random(at + len)),
    ("few distinct", |at, len| random(at + len) % 5),
    (
        "nearly sorted",
        |at, len| if random(at).is_multiple_of(40) { random(at + 1) % len } else { at },
    ),
    ("reversed", |at, len| len - at),
    ("sorted", |at, _| at),
    ("equal", |_, _| 7),
    ("reversed with ties", |at, len| (len - at) / 3),
    ("mostly greatest", |at, _| (random(at) % 100).min(9)),
    ("jittered", |at, _| at + random(at) % 8),
    ("random tail", |at, len| if at < len - len / 10 { at } else { random(at) % len }),
    ("least last", |at, len| (at + 1) % len),
    ("sawtooth", |at, len| at % (len / 7 + 1)),
    ("organ pipe", |at, len| at.min(len - at)),
];

fn patterns() -> &'static [(&'static str, Pattern)] {
    &PATTERNS[..if cfg!(miri) { 3 } else { PATTERNS.len() }]
}

/// An element with a key to sort by and an identity, padded to reach the code for each size.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Item<const PADDING: usize> {
    key: u32,
    id: u32,
    padding: [u32; PADDING],
}

fn items<const PADDING: usize>(len: usize, pattern: Pattern) -> Vec<Item<PADDING>> {
    let item = |id| Item { key: pattern(id as usize, len) as u32, id, padding: [id; PADDING] };
    (0..len as u32).map(item).collect()
}

fn matches_std<const PADDING: usize>(len: usize) {
    for &(name, pattern) in patterns() {
        let input = items::<PADDING>(len, pattern);
        let after = |sort: fn(&mut [Item<PADDING>])| {
            let mut v = input.clone();
            sort(&mut v);
            v
        };
        let expected = after(|v| v.sort_by_key(|item| item.key));
        assert!(after(|v| v.par_sort_by_key(|item| item.key)) == expected, "stable, {name}, {len}");
        let cached = after(|v| v.par_sort_by_cached_key(|item| item.key));
        assert!(cached == expected, "cached, {name}, {len}");

        let mut unstable = after(|v| v.par_sort_unstable_by_key(|item| item.key));
        unstable.chunk_by_mut(|a, b| a.key == b.key).for_each(<[_]>::sort);
        assert!(unstable == expected, "unstable, {name}, {len}");
    }
}

#[test]
fn short_slices_of_each_element_size_match_std() {
    on_pool(2, || {
        for len in (0..140).step_by(if cfg!(miri) { 35 } else { 1 }) {
            matches_std::<0>(len);
            matches_std::<4>(len);
            matches_std::<14>(len);
            matches_std::<70>(len);
        }
    });
}

#[test]
fn results_match_std_on_any_number_of_threads() {
    on_each_pool(|| matches_std::<0>(MEDIUM + 1));
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn long_slices_match_std() {
    on_pool(8, || matches_std::<0>(LONG));
    on_pool(5, || matches_std::<14>(LONG - 1));
}

#[test]
fn each_method_sorts_strings() {
    on_pool(2, || {
        let input: Vec<_> = (0..MEDIUM / 4).map(|at| (random(at) % 500).to_string()).collect();
        let mut expected = input.clone();
        expected.sort();
        let sorts: [fn(&mut [String]); 7] = [
            |v| v.par_sort(),
            |v| v.par_sort_by(String::cmp),
            |v| v.par_sort_by_key(String::clone),
            |v| v.par_sort_by_cached_key(String::clone),
            |v| v.par_sort_unstable(),
            |v| v.par_sort_unstable_by(String::cmp),
            |v| v.par_sort_unstable_by_key(String::clone),
        ];
        for sort in sorts {
            let mut v = input.clone();
            sort(&mut v);
            assert_eq!(v, expected);
        }
    });
}

#[test]
fn cached_keys_are_computed_once_each() {
    on_each_pool(|| {
        let mut v: Vec<_> = (0..MEDIUM).map(|at| (random(at), Cell::new(0))).collect();
        v.par_sort_by_cached_key(|(key, calls)| {
            calls.set(calls.get() + 1);
            *key
        });
        assert!(v.is_sorted() && v.iter().all(|(_, calls)| calls.get() == 1));
    });
}

#[test]
fn zero_sized_elements_and_keys_sort() {
    on_pool(2, || {
        let mut units = [(); MEDIUM];
        units.par_sort_by(|_, _| Ordering::Less);
        units.par_sort_unstable_by(|_, _| Ordering::Less);
        let calls = AtomicUsize::new(0);
        units.par_sort_by_cached_key(|_| random(calls.fetch_add(1, Relaxed)));
        assert_eq!(calls.into_inner(), MEDIUM);

        let mut v: Vec<_> = (0..MEDIUM).rev().collect();
        v.par_sort_by_cached_key(|_| ());
        assert!(v.into_iter().eq((0..MEDIUM).rev()));
    });
}

#[derive(Clone, Copy, Debug)]
enum Sort {
    Stable,
    Unstable,
}

impl Sort {
    const BOTH: [Self; 2] = [Self::Stable, Self::Unstable];

    fn by<T: Send>(self, v: &mut [T], compare: impl Fn(&T, &T) -> Ordering + Sync) {
        match self {
            Self::Stable => v.par_sort_by(compare),
            Self::Unstable => v.par_sort_unstable_by(compare),
        }
    }
}

/// What really happened to one element, kept where copying the element cannot fork it.
#[derive(Default)]
struct Record {
    looks: AtomicUsize,
    drops: AtomicUsize,
    in_use: AtomicBool,
}

/// An element that is not `Sync`, and notices if it is shared, stale, lost or duplicated.
struct Witness<'a, const PADDING: usize> {
    key: u32,
    looks: Cell<u32>,
    record: &'a Record,
    _padding: [u64; PADDING],
}

impl<const PADDING: usize> Witness<'_, PADDING> {
    fn is_current(&self) -> bool {
        self.looks.get() as usize == self.record.looks.load(Relaxed)
    }

    fn look(&self) -> u32 {
        assert!(!self.record.in_use.swap(true, Relaxed), "two threads share an element");
        assert!(self.is_current(), "a stale copy is compared");
        self.looks.set(self.looks.get() + 1);
        self.record.looks.fetch_add(1, Relaxed);
        self.record.in_use.store(false, Relaxed);
        self.key
    }
}

impl<const PADDING: usize> Drop for Witness<'_, PADDING> {
    fn drop(&mut self) {
        self.record.drops.fetch_add(1, Relaxed);
    }
}

const INTERRUPTION: &str = "the fuse has burnt down";

/// Unwinds out of one of the calls to [`Fuse::burn`], without printing anything.
struct Fuse {
    calls: AtomicUsize,
    fatal_call: usize,
}

impl Fuse {
    fn burn(&self) {
        if self.calls.fetch_add(1, Relaxed) == self.fatal_call {
            common::quiet_panic(INTERRUPTION);
        }
    }
}

/// Interrupts `sort` at `attempts` evenly spread calls, and checks every element each time.
fn survives_panics<const PADDING: usize>(
    (len, attempts): (usize, usize),
    pattern: Pattern,
    sort: impl Fn(&mut [Witness<'_, PADDING>], &Fuse),
) {
    let attempt = |fatal_call| {
        let records: Vec<_> = (0..len).map(|_| Record::default()).collect();
        let witness = |(at, record)| {
            let key = pattern(at, len) as u32;
            Witness { key, looks: Cell::new(0), record, _padding: [0; PADDING] }
        };
        let mut v: Vec<_> = records.iter().enumerate().map(witness).collect();
        let fuse = Fuse { calls: AtomicUsize::new(0), fatal_call };
        let outcome = catch_unwind(AssertUnwindSafe(|| sort(&mut v, &fuse)));
        let calls = fuse.calls.into_inner();
        match outcome {
            Ok(()) => assert!(calls <= fatal_call && v.is_sorted_by_key(|witness| witness.key)),
            Err(payload) => assert_eq!(payload.downcast_ref(), Some(&INTERRUPTION)),
        }
        assert!(v.iter().all(Witness::is_current), "a change was lost");
        drop(v);
        assert!(records.iter().all(|record| record.drops.load(Relaxed) == 1));
        calls
    };
    let calls = attempt(usize::MAX);
    for fatal_call in (0..calls).rev().step_by(calls.div_ceil(attempts)) {
        attempt(fatal_call);
    }
}

fn comparator_panics<const PADDING: usize>(scale: (usize, usize)) {
    for sort in Sort::BOTH {
        for &(_, pattern) in &PATTERNS[..3] {
            survives_panics::<PADDING>(scale, pattern, |v, fuse| {
                sort.by(v, |a, b| {
                    let order = a.look().cmp(&b.look());
                    fuse.burn();
                    order
                });
            });
        }
    }
}

#[test]
fn a_panicking_comparator_loses_no_element_and_no_change() {
    let scales: &[_] =
        if cfg!(miri) { &[(12, 2), (70, 3)] } else { &[(12, 100), (70, 500), (1_500, 12)] };
    on_pool(3, || {
        for &scale in scales {
            comparator_panics::<0>(scale);
            comparator_panics::<1>(scale);
            comparator_panics::<6>(scale);
        }
    });
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn the_parallel_partition_shares_no_element() {
    on_pool(8, || comparator_panics::<0>((LONG / 2, 2)));
}

/// A key whose comparison and destructor both burn a fuse.
struct FusedKey<'a>(u32, &'a Fuse, &'a AtomicUsize);

impl Ord for FusedKey<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.1.burn();
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for FusedKey<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for FusedKey<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for FusedKey<'_> {}

impl Drop for FusedKey<'_> {
    fn drop(&mut self) {
        self.2.fetch_sub(1, Relaxed);
        self.1.burn();
    }
}

#[test]
fn a_panic_in_a_cached_key_drops_every_key_once() {
    on_pool(3, || {
        let live_keys = AtomicUsize::new(0);
        let scale = if cfg!(miri) { (40, 8) } else { (300, 100) };
        survives_panics::<0>(scale, PATTERNS[0].1, |v, fuse| {
            v.par_sort_by_cached_key(|witness| {
                fuse.burn();
                live_keys.fetch_add(1, Relaxed);
                FusedKey(witness.look(), fuse, &live_keys)
            });
        });
        assert_eq!(live_keys.into_inner(), 0);
    });
}

/// The comparisons allowed for `len` elements: a small multiple of n log n.
fn comparison_limit(len: usize) -> usize {
    6 * len * (len.ilog2() as usize + 1)
}

fn tolerates_inconsistent_orders<const PADDING: usize>(len: usize) {
    let orders: [fn(usize, u32, u32) -> Ordering; 5] = [
        |_, _, _| Ordering::Less,
        |call, _, _| (random(call) % 3).cmp(&1),
        |call, a, b| if random(call).is_multiple_of(50) { b.cmp(&a) } else { a.cmp(&b) },
        |call, _, _| if call == 3 { Ordering::Greater } else { Ordering::Less },
        |_, a, b| {
            let float = |key: u32| if key.is_multiple_of(7) { f64::NAN } else { key.into() };
            float(a).partial_cmp(&float(b)).unwrap_or(Ordering::Equal)
        },
    ];
    for (sort, order) in Sort::BOTH.into_iter().flat_map(|sort| orders.map(|order| (sort, order))) {
        for &(name, pattern) in [&PATTERNS[0], &PATTERNS[2]] {
            let input = items::<PADDING>(len, pattern);
            let (mut v, calls) = (input.clone(), AtomicUsize::new(0));
            sort.by(&mut v, |a, b| order(calls.fetch_add(1, Relaxed), a.key, b.key));
            assert!(calls.into_inner() <= comparison_limit(len), "{sort:?}, {name}, {len}");
            v.sort_by_key(|item| item.id);
            assert!(v == input, "{sort:?}, {name}, {len}");
        }
    }
}

#[test]
fn an_inconsistent_order_leaves_a_permutation() {
    on_pool(8, || {
        let lens: &[_] = if cfg!(miri) { &[70] } else { &[2, 19, 31, 70, 333, LONG / 2] };
        for &len in lens {
            tolerates_inconsistent_orders::<0>(len);
            tolerates_inconsistent_orders::<14>(len.min(MEDIUM));
        }
    });
}

/// McIlroy's adversary: decides the values as late as it can, so that every pivot is a poor one.
struct Adversary {
    values: Vec<usize>,
    decided: usize,
    likely_pivot: usize,
    comparisons: usize,
}

impl Adversary {
    const UNDECIDED: usize = usize::MAX;

    fn new(len: usize) -> Self {
        Self { values: vec![Self::UNDECIDED; len], decided: 0, likely_pivot: 0, comparisons: 0 }
    }

    fn compare(&mut self, a: usize, b: usize) -> Ordering {
        self.comparisons += 1;
        if self.values[a] == Self::UNDECIDED && self.values[b] == Self::UNDECIDED {
            // An occasional surprise keeps the shortcuts for ordered input from ending the game.
            let surprise = random(self.decided).is_multiple_of(3);
            self.values[if (a == self.likely_pivot) != surprise { a } else { b }] = self.decided;
            self.decided += 1;
        }
        if let Some(open) = [a, b].into_iter().find(|&at| self.values[at] == Self::UNDECIDED) {
            self.likely_pivot = open;
        }
        self.values[a].cmp(&self.values[b])
    }
}

#[test]
fn an_adversary_cannot_force_quadratic_time() {
    on_pool(8, || {
        for sort in Sort::BOTH {
            let adversary = Mutex::new(Adversary::new(LONG));
            let mut v: Vec<_> = (0..LONG).collect();
            sort.by(&mut v, |&a, &b| adversary.lock().unwrap().compare(a, b));
            let Adversary { values, comparisons, .. } = adversary.into_inner().unwrap();
            assert!(v.is_sorted_by_key(|&at| values[at]), "{sort:?}");
            assert!(comparisons <= comparison_limit(LONG), "{sort:?} took {comparisons}");
        }
    });
}

#[test]
fn ordered_input_takes_one_comparison_an_element() {
    on_each_pool(|| {
        for (sort, pattern) in Sort::BOTH.into_iter().flat_map(|sort| [(sort, 3), (sort, 4)]) {
            let calls = AtomicUsize::new(0);
            sort.by(&mut items::<0>(MEDIUM, PATTERNS[pattern].1), |a, b| {
                calls.fetch_add(1, Relaxed);
                a.key.cmp(&b.key)
            });
            assert_eq!(calls.into_inner(), MEDIUM - 1);
        }
    });
}

thread_local! {
    static BYTES_ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

struct CountingAllocator;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES_ALLOCATED.set(BYTES_ALLOCATED.get() + layout.size());
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[test]
fn sorts_allocate_only_what_they_document() {
    on_pool(1, || {
        for &(name, pattern) in patterns() {
            let allocated_by = |sort: fn(&mut [Item<0>])| {
                let mut v = items(MEDIUM, pattern);
                BYTES_ALLOCATED.set(0);
                sort(&mut v);
                BYTES_ALLOCATED.get()
            };
            assert_eq!(allocated_by(|v| v.par_sort_unstable()), 0, "{name}");
            assert!(allocated_by(|v| v.par_sort()) <= MEDIUM * size_of::<Item<0>>(), "{name}");
            let cached = allocated_by(|v| v.par_sort_by_cached_key(|item| item.key));
            assert_eq!(cached, MEDIUM * size_of::<(u32, u32)>(), "{name}");
        }
    });
}
