//! Every family of source and terminal, on items that are slow in a few places.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use fork_union_iter::iter::{split, walk_tree_postfix, walk_tree_prefix};
use fork_union_iter::prelude::*;
use fork_union_iter::{ThreadPool, current_thread_index};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::common::{open_pool, pool, watchdog};

const THREADS: usize = 4;
const LEN: usize = 1024;

/// Long enough that a sleeping thread has woken and looked for work before it ends.
const NAP: Duration = Duration::from_millis(1);

/// Where the slow items are.
#[derive(Clone, Debug)]
struct Layout(std::ops::Range<usize>);

/// A quarter of the items first, last and at a seeded place, and then one alone.
fn layouts() -> [Layout; 4] {
    let (width, mut runner) = (LEN / 4, TestRunner::deterministic());
    let mut place = || (1..LEN - width).new_tree(&mut runner).unwrap().current();
    let (cluster, lone) = (place(), place());
    [0..width, LEN - width..LEN, cluster..cluster + width, lone..lone + 1].map(Layout)
}

/// Calls `check` for each layout in both kinds of pool. The pools run side by side, to save time.
fn each_layout(check: impl Fn(&ThreadPool, &Layout) + Sync) {
    watchdog(|| {
        thread::scope(|scope| {
            for make in [pool, open_pool] {
                let check = &check;
                scope.spawn(move || {
                    let pool = make(THREADS);
                    layouts().iter().for_each(|layout| check(&pool, layout));
                });
            }
        });
    });
}

/// Evaluates `$body` with `$items` as each family of source. All yield the numbers below `LEN`.
macro_rules! each_source {
    (|$name:ident, $items:ident| $body:expr) => {{
        let numbers = Vec::from_iter(0..LEN);
        let text = String::from_iter(numbers.iter().map(|number| format!("{number:04}\n")));
        let table: HashMap<_, _> = numbers.iter().map(|&number| (number, ())).collect();
        each_source! { @each $name, $items, $body;
            "range" => (0..LEN).into_par_iter(),
            "zip" => numbers.clone().into_par_iter().zip(&numbers).map(|(number, _)| number),
            "chain" => (0..LEN / 3).into_par_iter().chain(LEN / 3..LEN),
            "table" => table.par_iter().map(|(&number, ())| number),
            "lines" => text.par_lines().map(|line| line.parse::<usize>().unwrap()),
            "runs" => numbers.par_chunk_by(|_, _| false).map(|run| run[0]),
            "bridge" => (0..LEN).par_bridge(),
            "split" => split(0..LEN, halves).flatten_iter(),
            "tiny inners" => (0..LEN / 4).into_par_iter().flat_map(|group| 4 * group..4 * group + 4),
            "long inners" => [0..1, 1..LEN / 2, LEN / 2..LEN].into_par_iter().flatten(),
            "heap" => walk_tree_prefix(0, |&node| (2 * node + 1..2 * node + 3).filter(|&it| it < LEN)),
            "comb, spine first" => walk_tree_prefix(0, comb([2, 1])),
            "comb, spine last" => walk_tree_prefix(0, comb([1, 2])),
            "comb, children first" => walk_tree_postfix(0, comb([2, 1]))
        }
    }};
    (@each $name:ident, $items:ident, $body:expr; $($label:literal => $source:expr),+) => {$({
        let ($name, $items) = ($label, $source);
        $body;
    })+};
}

type Span = std::ops::Range<usize>;

fn halves(span: Span) -> (Span, Option<Span>) {
    let middle = span.start + span.len() / 2;
    if span.len() < 2 { (span, None) } else { (span.start..middle, Some(middle..span.end)) }
}

/// A spine of even numbers, each with an odd leaf.
fn comb(steps: [usize; 2]) -> impl Fn(&usize) -> Vec<usize> {
    move |&node| {
        steps.iter().map(|step| node + step).filter(|&it| node % 2 == 0 && it < LEN).collect()
    }
}

/// Counts how often each item ran, and which threads took the slow ones.
struct Sharing<'a> {
    layout: &'a Layout,
    visits: Vec<AtomicUsize>,
    slow_by_thread: [AtomicUsize; THREADS],
}

impl Sharing<'_> {
    #[track_caller]
    fn check(pool: &ThreadPool, layout: &Layout, name: &str, run: impl FnOnce(&Sharing) + Send) {
        let visits = (0..LEN).map(|_| AtomicUsize::new(0)).collect();
        let sharing = Sharing { layout, visits, slow_by_thread: Default::default() };
        pool.install(|| run(&sharing));
        assert!(sharing.visits.iter().all(|visits| visits.load(SeqCst) == 1), "{name}, {layout:?}");
        let sharers = sharing.sharers();
        assert!(
            sharers >= layout.0.len().min(2),
            "{name}, {layout:?}: one thread had every slow item"
        );
    }

    fn sharers(&self) -> usize {
        self.slow_by_thread.iter().filter(|count| count.load(SeqCst) > 0).count()
    }

    /// Slow items stop sleeping once all threads have had one, since nothing is left to show.
    fn visit(&self, item: usize) -> usize {
        self.visits[item].fetch_add(1, SeqCst);
        if self.layout.0.contains(&item) {
            self.slow_by_thread[current_thread_index().unwrap()].fetch_add(1, SeqCst);
            if self.sharers() < THREADS {
                thread::sleep(NAP);
            }
        }
        item
    }
}

const SUM: usize = LEN * (LEN - 1) / 2;

#[test]
#[cfg_attr(miri, ignore = "it sleeps")]
fn every_source_shares_its_slow_items() {
    each_layout(|pool, layout| {
        each_source!(|name, items| Sharing::check(pool, layout, name, |sharing| {
            assert_eq!(items.map(|item| sharing.visit(item)).sum::<usize>(), SUM);
        }));
        each_source!(|name, items| Sharing::check(pool, layout, name, |sharing| {
            assert_eq!(items.map(|item| sharing.visit(item) as f64).sum::<f64>(), SUM as f64);
        }));
    });
}

#[test]
#[cfg_attr(miri, ignore = "it sleeps")]
fn every_terminal_shares_its_slow_items() {
    macro_rules! terminals {
        ($pool:ident, $layout:ident, |$items:ident| $($run:expr;)+) => {$(
            Sharing::check($pool, $layout, stringify!($run), |sharing| {
                let $items = (0..LEN).into_par_iter().map(|item| sharing.visit(item));
                _ = $run;
            });
        )+};
    }
    each_layout(|pool, layout| {
        terminals! { pool, layout, |items|
            items.for_each(drop);
            items.for_each_init(String::new, |_, _| ());
            items.try_for_each_with(0, |_, _| Some(()));
            items.reduce(|| 0, usize::max);
            items.try_fold(|| 0, usize::checked_add).try_reduce(|| 0, usize::checked_add);
            items.fold(Vec::new, pushed).max_by_key(Vec::len);
            items.filter(|item| item % 3 == 0).collect::<Vec<_>>();
            items.map_init(|| 0, |_, item| (item, item)).collect::<HashMap<_, _>>();
            items.partition::<Vec<_>, Vec<_>, _>(|item| item % 2 == 0);
            items.intersperse(0).count();
            items.any(|item| item == LEN);
            items.find_first(|&item| item == LEN);
            items.map_with(0, |_, item| item).find_last(|&item| item == LEN);
        }
    });
}

fn pushed(mut items: Vec<usize>, item: usize) -> Vec<usize> {
    items.push(item);
    items
}

/// Fails at one slow item, and counts the slow items that start after that.
struct Stopping<'a> {
    layout: &'a Layout,
    begun: AtomicUsize,
    has_failed: AtomicBool,
    late: AtomicUsize,
}

impl Stopping<'_> {
    /// `run` tells whether the chain reported the failure.
    #[track_caller]
    fn check(
        pool: &ThreadPool,
        layout: &Layout,
        name: &str,
        run: impl FnOnce(&Stopping) -> bool + Send,
    ) {
        let stopping =
            Stopping { layout, begun: 0.into(), has_failed: false.into(), late: 0.into() };
        assert!(pool.install(|| run(&stopping)), "{name}, {layout:?}");
        // Each other thread may pass its look at the chain just before the failure is known.
        let late = stopping.late.into_inner();
        assert!(late < THREADS, "{name}, {layout:?}: {late} items began after the failure");
    }

    fn attempt(&self, item: usize) -> Result<usize, ()> {
        if !self.layout.0.contains(&item) {
            return Ok(item);
        }
        let is_late = self.has_failed.load(SeqCst);
        self.late.fetch_add(is_late.into(), SeqCst);
        let fails = self.begun.fetch_add(1, SeqCst) == self.layout.0.len() / 8;
        // A late item outlasts any pause between the failing item's end and the chain's stop.
        thread::sleep(if is_late { 50 * NAP } else { NAP });
        self.has_failed.fetch_or(fails, SeqCst);
        if fails { Err(()) } else { Ok(item) }
    }
}

#[test]
#[cfg_attr(miri, ignore = "it sleeps")]
fn every_source_stops_promptly() {
    each_layout(|pool, layout| {
        each_source!(|name, items| Stopping::check(pool, layout, name, |stopping| {
            items.map(|item| stopping.attempt(item)).try_reduce(|| 0, |a, b| Ok(a + b)).is_err()
        }));
    });
}

#[test]
#[cfg_attr(miri, ignore = "it sleeps")]
fn every_terminal_stops_promptly() {
    macro_rules! terminals {
        ($pool:ident, $layout:ident, |$items:ident, $attempt:ident| $($run:expr;)+) => {$(
            Stopping::check($pool, $layout, stringify!($run), |stopping| {
                let ($items, $attempt) = ((0..LEN).into_par_iter(), |item| stopping.attempt(item));
                $run
            });
        )+};
    }
    each_layout(|pool, layout| {
        terminals! { pool, layout, |items, attempt|
            items.any(|item| attempt(item).is_err());
            items.filter(|&item| attempt(item).is_err()).take_any(1).count() == 1;
            items.try_for_each_init(String::new, |_, item| attempt(item).map(drop)).is_err();
            items.map_init(|| 0, |_, item| attempt(item)).collect::<Result<Vec<_>, _>>().is_err();
            items.try_fold(|| 0, |_, item| attempt(item)).try_reduce_with(|a, _| Ok(a)) == Some(Err(()));
            items.map(|item| attempt(item).ok()).while_some().count() < LEN;
            items.flat_map_iter(|item| attempt(item).err()).any(|()| true);
            items.flat_map(|item| attempt(item).err()).any(|()| true);
        }
    });
}

#[test]
#[cfg_attr(miri, ignore = "it sleeps")]
fn an_ordered_search_works_near_its_end() {
    const MANY: usize = 100_000;
    const DISTANCE: usize = 100;
    let text = String::from_iter((0..MANY).map(|number| format!("{number:05}\n")));
    let lines = || text.par_lines().map(|line| line.parse::<usize>().unwrap());
    let (pool, items, tried) = (pool(THREADS), || (0..MANY).into_par_iter(), AtomicUsize::new(0));
    // Only the items far beyond the match are counted.
    let probe = |distance: usize| {
        let is_far = distance > 4 * DISTANCE;
        tried.fetch_add(is_far.into(), SeqCst);
        thread::sleep(NAP);
        distance == DISTANCE
    };
    let (first, last) = (|item| probe(item), |item| probe(MANY - 1 - item));
    let check = |found: Option<usize>, expected| {
        assert_eq!((found, tried.swap(0, SeqCst)), (Some(expected), 0));
    };
    watchdog(|| {
        pool.install(|| {
            check(items().position_first(first), DISTANCE);
            check(items().map_init(|| (), |(), it| it).find_first(|&it| first(it)), DISTANCE);
            check(items().flat_map(Some).find_first(|&it| first(it)), DISTANCE);
            check(lines().find_first(|&it| first(it)), DISTANCE);
            let overlong = (0..u128::MAX).into_par_iter().map(|it| it as usize);
            check(overlong.find_first(|&it| first(it)), DISTANCE);
            check(items().position_last(last), MANY - 1 - DISTANCE);
            check(items().find_last(|&it| last(it)), MANY - 1 - DISTANCE);
            check(lines().find_last(|&it| last(it)), MANY - 1 - DISTANCE);
        });
    });
}
