//! The trait of all parallel iterators.

use std::cmp::Ordering;
use std::collections::LinkedList;
use std::iter::{Product, Sum};
use std::marker::PhantomData;

use either::Either;

use super::adapters::*;
use super::collect::{collect_pair, side_by, vec_list};
use super::engine::{LenBound, run};
use super::fallible::Try;
use super::plumbing::{Folder, UnindexedConsumer};
use super::terminals::{self, *};
use super::{FromParallelIterator, IntoParallelIterator, ParallelExtend};

/// The parallel twin of [`Iterator`].
///
/// The source is cut into *pieces*, each of which runs in order on one thread. Closures run in no
/// set order overall, but results are put together in the order of the source. Iterators that know
/// their length have the further methods of [`IndexedParallelIterator`](super::IndexedParallelIterator).
pub trait ParallelIterator: Sized + Send {
    /// What the iterator yields.
    type Item: Send;

    /// Calls `op` on every item.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut heights = [1, 2, 3];
    /// heights.par_iter_mut().for_each(|height| *height += 10);
    /// assert_eq!(heights, [11, 12, 13]);
    /// ```
    fn for_each<OP>(self, op: OP)
    where
        OP: Fn(Self::Item) + Sync + Send,
    {
        run(self, ForEach(op));
    }

    /// Calls `op` on every item, with a clone of `init` that belongs to the item's piece.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let (outbox, inbox) = std::sync::mpsc::channel();
    /// (1..=4).into_par_iter().for_each_with(outbox, |outbox, n| outbox.send(n).unwrap());
    /// assert_eq!(inbox.iter().sum::<i32>(), 10);
    /// ```
    fn for_each_with<OP, T>(self, init: T, op: OP)
    where
        OP: Fn(&mut T, Self::Item) + Sync + Send,
        T: Send + Clone,
    {
        self.map_with(init, op).for_each(drop);
    }

    /// Calls `op` on every item, with a value that `init` makes once for each piece. The value never
    /// leaves its thread, so it need not be `Send`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let mut rows = [[1, 2], [3, 4]];
    /// rows.par_iter_mut().for_each_init(Vec::new, |scratch, row| {
    ///     scratch.clear();
    ///     scratch.extend(row.iter().rev());
    ///     row.copy_from_slice(scratch);
    /// });
    /// assert_eq!(rows, [[2, 1], [4, 3]]);
    /// ```
    fn for_each_init<OP, INIT, T>(self, init: INIT, op: OP)
    where
        OP: Fn(&mut T, Self::Item) + Sync + Send,
        INIT: Fn() -> T + Sync + Send,
    {
        self.map_init(init, op).for_each(drop);
    }

    /// Calls `op` on every item until one call fails, and returns that failure. If several fail, any
    /// of them may be returned.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let check = |n: i32| if n == 70 { Err(n) } else { Ok(()) };
    /// assert_eq!((0..50).into_par_iter().try_for_each(check), Ok(()));
    /// assert_eq!((0..99).into_par_iter().try_for_each(check), Err(70));
    /// ```
    fn try_for_each<OP, R>(self, op: OP) -> R
    where
        OP: Fn(Self::Item) -> R + Sync + Send,
        R: Try<Output = ()> + Send,
    {
        any_failure(self.map(op))
    }

    /// [`try_for_each`](Self::try_for_each) with a clone of `init` for each piece.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let (outbox, inbox) = std::sync::mpsc::channel();
    /// drop(inbox);
    /// let sent = (0..9).into_par_iter().try_for_each_with(outbox, |outbox, n| outbox.send(n));
    /// assert!(sent.is_err());
    /// ```
    fn try_for_each_with<OP, T, R>(self, init: T, op: OP) -> R
    where
        OP: Fn(&mut T, Self::Item) -> R + Sync + Send,
        T: Send + Clone,
        R: Try<Output = ()> + Send,
    {
        any_failure(self.map_with(init, op))
    }

    /// [`try_for_each`](Self::try_for_each) with a value that `init` makes for each piece.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// use std::fmt::Write;
    /// let written = (0..9).into_par_iter().try_for_each_init(String::new, |log, n| write!(log, "{n}"));
    /// assert_eq!(written, Ok(()));
    /// ```
    fn try_for_each_init<OP, INIT, T, R>(self, init: INIT, op: OP) -> R
    where
        OP: Fn(&mut T, Self::Item) -> R + Sync + Send,
        INIT: Fn() -> T + Sync + Send,
        R: Try<Output = ()> + Send,
    {
        any_failure(self.map_init(init, op))
    }

    /// Runs the chain and counts its items.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!((0..30).into_par_iter().filter(|n| n % 3 == 0).count(), 10);
    /// ```
    fn count(self) -> usize {
        run(self, Count)
    }

    /// Replaces each item by what `map_op` makes of it.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (1..4).into_par_iter().map(|n| n * 11).collect();
    /// assert_eq!(out, [11, 22, 33]);
    /// ```
    fn map<F, R>(self, map_op: F) -> Map<Self, F>
    where
        F: Fn(Self::Item) -> R + Sync + Send,
        R: Send,
    {
        Map { base: self, op: map_op }
    }

    /// [`map`](Self::map) with a clone of `init` for each piece.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let scale = std::cell::Cell::new(5); // Not `Sync`, so a closure could not share it.
    /// let out: Vec<_> = (1..4).into_par_iter().map_with(scale, |scale, n| n * scale.get()).collect();
    /// assert_eq!(out, [5, 10, 15]);
    /// ```
    fn map_with<F, T, R>(self, init: T, map_op: F) -> MapWith<Self, T, F>
    where
        F: Fn(&mut T, Self::Item) -> R + Sync + Send,
        T: Send + Clone,
        R: Send,
    {
        MapWith { base: self, init, op: map_op }
    }

    /// [`map`](Self::map) with a value that `init` makes for each piece. It need not be `Send`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let table = || std::rc::Rc::new([7, 8, 9]);
    /// let out: Vec<_> = (0..3usize).into_par_iter().map_init(table, |table, i| table[i]).collect();
    /// assert_eq!(out, [7, 8, 9]);
    /// ```
    fn map_init<F, INIT, T, R>(self, init: INIT, map_op: F) -> MapInit<Self, INIT, F>
    where
        F: Fn(&mut T, Self::Item) -> R + Sync + Send,
        INIT: Fn() -> T + Sync + Send,
        R: Send,
    {
        MapInit { base: self, init, op: map_op }
    }

    /// Turns references into clones of what they point to.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let names = [String::from("Io"), String::from("Europa")];
    /// let out: Vec<String> = names.par_iter().cloned().collect();
    /// assert_eq!(out, names);
    /// ```
    fn cloned<'a, T>(self) -> Cloned<Self>
    where
        T: 'a + Clone + Send,
        Self: ParallelIterator<Item = &'a T>,
    {
        Cloned { base: self }
    }

    /// Turns references into copies of what they point to.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!([4, 9, 2].par_iter().copied().max(), Some(9));
    /// ```
    fn copied<'a, T>(self) -> Copied<Self>
    where
        T: 'a + Copy + Send,
        Self: ParallelIterator<Item = &'a T>,
    {
        Copied { base: self }
    }

    /// Shows each item to `inspect_op` as it passes.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let seen = std::sync::Mutex::new(0);
    /// (1..4).into_par_iter().inspect(|n| *seen.lock().unwrap() += n).count();
    /// assert_eq!(seen.into_inner().unwrap(), 6);
    /// ```
    fn inspect<OP>(self, inspect_op: OP) -> Inspect<Self, OP>
    where
        OP: Fn(&Self::Item) + Sync + Send,
    {
        Inspect { base: self, op: inspect_op }
    }

    /// Lets `update_op` change each item as it passes.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = vec![[2, 1], [4, 3]].into_par_iter().update(|row| row.sort()).collect();
    /// assert_eq!(out, [[1, 2], [3, 4]]);
    /// ```
    fn update<F>(self, update_op: F) -> Update<Self, F>
    where
        F: Fn(&mut Self::Item) + Sync + Send,
    {
        Update { base: self, op: update_op }
    }

    /// Keeps the items that pass `filter_op`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (1..16).into_par_iter().filter(|n| n % 5 == 0).collect();
    /// assert_eq!(out, [5, 10, 15]);
    /// ```
    fn filter<P>(self, filter_op: P) -> Filter<Self, P>
    where
        P: Fn(&Self::Item) -> bool + Sync + Send,
    {
        Filter { base: self, predicate: filter_op }
    }

    /// Maps each item to an `Option` and keeps the values.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<u8> = ["8", "x", "3"].par_iter().filter_map(|s| s.parse().ok()).collect();
    /// assert_eq!(out, [8, 3]);
    /// ```
    fn filter_map<P, R>(self, filter_op: P) -> FilterMap<Self, P>
    where
        P: Fn(Self::Item) -> Option<R> + Sync + Send,
        R: Send,
    {
        FilterMap { base: self, op: filter_op }
    }

    /// Maps each item to a parallel iterator and yields the items of all of them in order. Idle threads
    /// can join any inner iterator, except one of a few items among others that have proved cheap.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (1..4).into_par_iter().flat_map(|n| 0..n).collect();
    /// assert_eq!(out, [0, 0, 1, 0, 1, 2]);
    /// ```
    fn flat_map<F, PI>(self, map_op: F) -> FlatMap<Self, F>
    where
        F: Fn(Self::Item) -> PI + Sync + Send,
        PI: IntoParallelIterator,
    {
        FlatMap { base: self, op: map_op }
    }

    /// [`flat_map`](Self::flat_map) for sequential inner iterators. Each runs on one thread and need
    /// not be `Send`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: String = ["ab", "c"].par_iter().flat_map_iter(|word| word.chars().rev()).collect();
    /// assert_eq!(out, "bac");
    /// ```
    fn flat_map_iter<F, SI>(self, map_op: F) -> FlatMapIter<Self, F>
    where
        F: Fn(Self::Item) -> SI + Sync + Send,
        SI: IntoIterator<Item: Send>,
    {
        FlatMapIter { base: self, op: map_op }
    }

    /// Yields the items of each item, iterating over those in parallel too.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = vec![vec![6], vec![], vec![7, 8]].into_par_iter().flatten().collect();
    /// assert_eq!(out, [6, 7, 8]);
    /// ```
    fn flatten(self) -> Flatten<Self>
    where
        Self::Item: IntoParallelIterator,
    {
        Flatten { base: self }
    }

    /// Yields the items of each item, iterating over each on one thread.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = vec![0..2, 7..9].into_par_iter().flatten_iter().collect();
    /// assert_eq!(out, [0, 1, 7, 8]);
    /// ```
    fn flatten_iter(self) -> FlattenIter<Self>
    where
        Self::Item: IntoIterator<Item: Send>,
    {
        FlattenIter { base: self }
    }

    /// Combines all items with `op`, which must be associative but need not be commutative. Each
    /// piece starts from `identity()`, which must leave any value unchanged under `op`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let digits = (1..6).into_par_iter().map(|n: i32| n.to_string());
    /// assert_eq!(digits.reduce(String::new, |a, b| a + &b), "12345");
    /// ```
    fn reduce<OP, ID>(self, identity: ID, op: OP) -> Self::Item
    where
        OP: Fn(Self::Item, Self::Item) -> Self::Item + Sync + Send,
        ID: Fn() -> Self::Item + Sync + Send,
    {
        run(self, Reduce { identity, op })
    }

    /// [`reduce`](Self::reduce) with no identity. Returns `None` if there are no items.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!([1, 4, 8].into_par_iter().reduce_with(|a, b| a | b), Some(13));
    /// ```
    fn reduce_with<OP>(self, op: OP) -> Option<Self::Item>
    where
        OP: Fn(Self::Item, Self::Item) -> Self::Item + Sync + Send,
    {
        run(self, ReduceWith::<_, true>(op))
    }

    /// [`reduce`](Self::reduce) over fallible items with a fallible `op`. Stops at a failure of either
    /// and returns it. If there are several, any of them may be returned.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let total = |end: u8| (0..end).into_par_iter().map(Some).try_reduce(|| 0, u8::checked_add);
    /// assert_eq!(total(10), Some(45));
    /// assert_eq!(total(99), None);
    /// ```
    fn try_reduce<T, OP, ID>(self, identity: ID, op: OP) -> Self::Item
    where
        OP: Fn(T, T) -> Self::Item + Sync + Send,
        ID: Fn() -> T + Sync + Send,
        Self::Item: Try<Output = T>,
    {
        let total = run(self, TryReduce::new(always(&identity), op));
        total.unwrap_or_else(|| Try::from_output(identity()))
    }

    /// [`try_reduce`](Self::try_reduce) with no identity. Returns `None` if there are no items.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let readings = vec![Ok(3), Err("no signal"), Ok(5)];
    /// let peak = readings.into_par_iter().try_reduce_with(|a: i32, b| Ok(a.max(b)));
    /// assert_eq!(peak, Some(Err("no signal")));
    /// ```
    fn try_reduce_with<T, OP>(self, op: OP) -> Option<Self::Item>
    where
        OP: Fn(T, T) -> Self::Item + Sync + Send,
        Self::Item: Try<Output = T>,
    {
        run(self, TryReduce::new(Option::default, op))
    }

    /// Folds each piece, starting from `identity()`, and yields one total for each. How many there
    /// are is not fixed, so follow it with [`reduce`](Self::reduce) or [`sum`](Self::sum).
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let tallies = (0..90usize).into_par_iter().fold(|| [0; 2], |mut tally, n| {
    ///     tally[n % 2] += 1;
    ///     tally
    /// });
    /// assert_eq!(tallies.reduce(|| [0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]), [45, 45]);
    /// ```
    fn fold<T, ID, F>(self, identity: ID, fold_op: F) -> Fold<Self, ID, F>
    where
        F: Fn(T, Self::Item) -> T + Sync + Send,
        ID: Fn() -> T + Sync + Send,
        T: Send,
    {
        Fold { base: self, identity, op: fold_op }
    }

    /// [`fold`](Self::fold) in which each piece starts from a clone of `init`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let letters = ["fork", "join"].par_iter().fold_with(0, |len, word| len + word.len());
    /// assert_eq!(letters.sum::<usize>(), 8);
    /// ```
    fn fold_with<F, T>(self, init: T, fold_op: F) -> FoldWith<Self, T, F>
    where
        F: Fn(T, Self::Item) -> T + Sync + Send,
        T: Send + Clone,
    {
        FoldWith { base: self, init, op: fold_op }
    }

    /// [`fold`](Self::fold) with a fallible step. A failure ends only its own piece, and is yielded
    /// as that piece's total. Follow it with [`try_reduce`](Self::try_reduce) to stop the others.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let totals = (1..5u8).into_par_iter().try_fold(|| 1, u8::checked_mul);
    /// assert_eq!(totals.try_reduce(|| 1, u8::checked_mul), Some(24));
    /// ```
    fn try_fold<T, R, ID, F>(self, identity: ID, fold_op: F) -> TryFold<Self, R, ID, F>
    where
        F: Fn(T, Self::Item) -> R + Sync + Send,
        ID: Fn() -> T + Sync + Send,
        R: Try<Output = T> + Send,
    {
        TryFold { base: self, identity, op: fold_op, item: PhantomData }
    }

    /// [`try_fold`](Self::try_fold) in which each piece starts from a clone of `init`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let totals = (1..9u8).into_par_iter().try_fold_with(1, u8::checked_mul);
    /// assert_eq!(totals.try_reduce(|| 1, u8::checked_mul), None);
    /// ```
    fn try_fold_with<F, T, R>(self, init: T, fold_op: F) -> TryFoldWith<Self, R, F>
    where
        F: Fn(T, Self::Item) -> R + Sync + Send,
        R: Try<Output = T> + Send,
        T: Clone + Send,
    {
        TryFoldWith { base: self, init, op: fold_op }
    }

    /// Adds the items up. Floats are grouped differently than in a sequential sum, so the last digits
    /// may differ from it. Over an indexed source they are the same on every run with as many threads.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!([0.5, 1.5, 4.0].par_iter().sum::<f64>(), 6.0);
    /// ```
    fn sum<S>(self) -> S
    where
        S: Send + Sum<Self::Item> + Sum<S>,
    {
        run(self, Total(PhantomData))
    }

    /// Multiplies the items, grouped in no set way but kept in order.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!([2, 3, 7].par_iter().product::<i32>(), 42);
    /// ```
    fn product<P>(self) -> P
    where
        P: Send + Product<Self::Item> + Product<P>,
    {
        run(self, Multiply(PhantomData))
    }

    /// Returns the least item, and the first of several equal ones.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!([5, 2, 8].into_par_iter().min(), Some(2));
    /// ```
    fn min(self) -> Option<Self::Item>
    where
        Self::Item: Ord,
    {
        run(self, ReduceWith::<_, false>(lesser))
    }

    /// Returns the least item by the comparison `f`, and the first of several equal ones.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!([0.0, -1.5, 2.5].into_par_iter().min_by(f64::total_cmp), Some(-1.5));
    /// ```
    fn min_by<F>(self, f: F) -> Option<Self::Item>
    where
        F: Sync + Send + Fn(&Self::Item, &Self::Item) -> Ordering,
    {
        self.reduce_with(earliest_min(f))
    }

    /// Returns the item with the least key, and the first of several with equal keys.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let moons = ["Rhea", "Io", "Leda"];
    /// assert_eq!(moons.into_par_iter().min_by_key(|name| name.len()), Some("Io"));
    /// ```
    fn min_by_key<K, F>(self, f: F) -> Option<Self::Item>
    where
        K: Ord + Send,
        F: Sync + Send + Fn(&Self::Item) -> K,
    {
        Some(run(self.map(keyed(f)), ReduceWith::<_, false>(earliest_min(by_key)))?.1)
    }

    /// Returns the greatest item, and the last of several equal ones.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!([5, 2, 8].into_par_iter().max(), Some(8));
    /// ```
    fn max(self) -> Option<Self::Item>
    where
        Self::Item: Ord,
    {
        run(self, ReduceWith::<_, false>(greater))
    }

    /// Returns the greatest item by the comparison `f`, and the last of several equal ones.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!([0.0, -1.5, 2.5].into_par_iter().max_by(f64::total_cmp), Some(2.5));
    /// ```
    fn max_by<F>(self, f: F) -> Option<Self::Item>
    where
        F: Sync + Send + Fn(&Self::Item, &Self::Item) -> Ordering,
    {
        self.reduce_with(latest_max(f))
    }

    /// Returns the item with the greatest key, and the last of several with equal keys.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let moons = ["Rhea", "Io", "Leda"];
    /// assert_eq!(moons.into_par_iter().max_by_key(|name| name.len()), Some("Leda"));
    /// ```
    fn max_by_key<K, F>(self, f: F) -> Option<Self::Item>
    where
        K: Ord + Send,
        F: Sync + Send + Fn(&Self::Item) -> K,
    {
        Some(run(self.map(keyed(f)), ReduceWith::<_, false>(latest_max(by_key)))?.1)
    }

    /// Yields these items and then those of `chain`. Both run at the same time.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: Vec<_> = (0..2).into_par_iter().chain(7..9).collect();
    /// assert_eq!(out, [0, 1, 7, 8]);
    /// ```
    fn chain<C>(self, chain: C) -> Chain<Self, C::Iter>
    where
        C: IntoParallelIterator<Item = Self::Item>,
    {
        Chain { a: self, b: chain.into_par_iter() }
    }

    /// Returns an item that passes `predicate`, whichever is met first, and stops all threads.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let found = (1..100).into_par_iter().find_any(|n| n % 7 == 0);
    /// assert_eq!(found.unwrap() % 7, 0);
    /// ```
    fn find_any<P>(self, predicate: P) -> Option<Self::Item>
    where
        P: Fn(&Self::Item) -> bool + Sync + Send,
    {
        terminals::find_any(self, keep_if(predicate))
    }

    /// Returns the earliest item that passes `predicate`. All threads work from the front, and a
    /// match stops the search of later items.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let found = (1..100).into_par_iter().find_first(|n| n % 7 == 0);
    /// assert_eq!(found, Some(7));
    /// ```
    fn find_first<P>(self, predicate: P) -> Option<Self::Item>
    where
        P: Fn(&Self::Item) -> bool + Sync + Send,
    {
        terminals::find_first(self, keep_if(predicate))
    }

    /// Returns the latest item that passes `predicate`. A match stops the search of earlier items.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let found = (1..100).into_par_iter().find_last(|n| n % 7 == 0);
    /// assert_eq!(found, Some(98));
    /// ```
    fn find_last<P>(self, predicate: P) -> Option<Self::Item>
    where
        P: Fn(&Self::Item) -> bool + Sync + Send,
    {
        terminals::find_last(self, keep_if(predicate))
    }

    /// Returns whichever `Some` from `predicate` is met first.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let found = ["x", "4", "6"].par_iter().find_map_any(|s| s.parse::<u8>().ok());
    /// assert!(matches!(found, Some(4 | 6)));
    /// ```
    fn find_map_any<P, R>(self, predicate: P) -> Option<R>
    where
        P: Fn(Self::Item) -> Option<R> + Sync + Send,
        R: Send,
    {
        terminals::find_any(self, predicate)
    }

    /// Returns the `Some` that `predicate` gives for the earliest item.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let found = ["x", "4", "6"].par_iter().find_map_first(|s| s.parse::<u8>().ok());
    /// assert_eq!(found, Some(4));
    /// ```
    fn find_map_first<P, R>(self, predicate: P) -> Option<R>
    where
        P: Fn(Self::Item) -> Option<R> + Sync + Send,
        R: Send,
    {
        terminals::find_first(self, predicate)
    }

    /// Returns the `Some` that `predicate` gives for the latest item.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let found = ["x", "4", "6"].par_iter().find_map_last(|s| s.parse::<u8>().ok());
    /// assert_eq!(found, Some(6));
    /// ```
    fn find_map_last<P, R>(self, predicate: P) -> Option<R>
    where
        P: Fn(Self::Item) -> Option<R> + Sync + Send,
        R: Send,
    {
        terminals::find_last(self, predicate)
    }

    /// The old name of [`find_any`](Self::find_any).
    #[doc(hidden)]
    #[deprecated(note = "choose an order with `find_any`, `find_first` or `find_last`")]
    fn find<P>(self, predicate: P) -> Option<Self::Item>
    where
        P: Fn(&Self::Item) -> bool + Sync + Send,
    {
        self.find_any(predicate)
    }

    /// Whether some item passes `predicate`. Stops once one does.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert!((0..50).into_par_iter().any(|n| n * n == 144));
    /// ```
    fn any<P>(self, predicate: P) -> bool
    where
        P: Fn(Self::Item) -> bool + Sync + Send,
    {
        terminals::find_any(self, answering::<_, true>(predicate)).is_some()
    }

    /// Whether every item passes `predicate`. Stops once one does not.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert!((0..50).into_par_iter().all(|n| n * n != 145));
    /// ```
    fn all<P>(self, predicate: P) -> bool
    where
        P: Fn(Self::Item) -> bool + Sync + Send,
    {
        terminals::find_any(self, answering::<_, false>(predicate)).is_none()
    }

    /// Unwraps items until any thread meets a `None`. Items after that `None` may already have been
    /// yielded, and items before it may be left out.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let fitting = (0..999).into_par_iter().map(|n| u8::try_from(n).ok()).while_some();
    /// assert!(fitting.count() <= 256);
    /// ```
    fn while_some<T>(self) -> WhileSome<Self>
    where
        Self: ParallelIterator<Item = Option<T>>,
        T: Send,
    {
        WhileSome { base: self }
    }

    /// Stops the other pieces soon after one panics, at the price of a check for each item. Without
    /// it they run to their end before the panic reaches the caller.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items = (0..9999).into_par_iter().panic_fuse();
    /// assert!(std::panic::catch_unwind(|| items.for_each(|n| assert_ne!(n, 5))).is_err());
    /// ```
    fn panic_fuse(self) -> PanicFuse<Self> {
        PanicFuse { base: self }
    }

    /// Builds a collection from the items, in order. Collecting into an `Option` or `Result` stops
    /// at a failure, and collecting into a pair unzips or partitions.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let parsed: Result<Vec<u8>, _> = ["1", "20"].par_iter().map(|s| s.parse()).collect();
    /// assert_eq!(parsed, Ok(vec![1, 20]));
    /// ```
    fn collect<C>(self) -> C
    where
        C: FromParallelIterator<Self::Item>,
    {
        C::from_par_iter(self)
    }

    /// Collects the two halves of each pair into two collections.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let (ranks, marks): (Vec<_>, String) = [(1, 'a'), (2, 'b')].into_par_iter().unzip();
    /// assert_eq!((ranks, marks), (vec![1, 2], "ab".into()));
    /// ```
    fn unzip<A, B, FromA, FromB>(self) -> (FromA, FromB)
    where
        Self: ParallelIterator<Item = (A, B)>,
        FromA: Default + Send + ParallelExtend<A>,
        FromB: Default + Send + ParallelExtend<B>,
        A: Send,
        B: Send,
    {
        collect_pair(self)
    }

    /// Collects the items that pass `predicate` on the left, and the others on the right.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let (low, high): (Vec<_>, Vec<_>) = [9, 1, 8, 2].into_par_iter().partition(|&n| n < 5);
    /// assert_eq!((low, high), (vec![1, 2], vec![9, 8]));
    /// ```
    fn partition<A, B, P>(self, predicate: P) -> (A, B)
    where
        A: Default + Send + ParallelExtend<Self::Item>,
        B: Default + Send + ParallelExtend<Self::Item>,
        P: Fn(&Self::Item) -> bool + Sync + Send,
    {
        self.partition_map(side_by(predicate))
    }

    /// Maps each item to an [`Either`], and collects the two sides apart.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// use fork_union_iter::iter::Either::{Left, Right};
    /// let (numbers, words): (Vec<u8>, Vec<&str>) =
    ///     ["7", "up"].into_par_iter().partition_map(|s| s.parse::<u8>().map_or(Right(s), Left));
    /// assert_eq!((numbers, words), (vec![7], vec!["up"]));
    /// ```
    fn partition_map<A, B, P, L, R>(self, predicate: P) -> (A, B)
    where
        A: Default + Send + ParallelExtend<L>,
        B: Default + Send + ParallelExtend<R>,
        P: Fn(Self::Item) -> Either<L, R> + Sync + Send,
        L: Send,
        R: Send,
    {
        collect_pair(self.map(predicate))
    }

    /// Puts a clone of `element` between each two items.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let out: String = ["usr", "lib"].into_par_iter().intersperse("/").collect();
    /// assert_eq!(out, "usr/lib");
    /// ```
    fn intersperse(self, element: Self::Item) -> Intersperse<Self>
    where
        Self::Item: Clone,
    {
        Intersperse { base: self, separator: element }
    }

    /// Yields the first `n` items that any threads reach, in their source order, and then stops.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let sample: Vec<_> = (0..500).into_par_iter().take_any(4).collect();
    /// assert!(sample.len() == 4 && sample.is_sorted());
    /// ```
    fn take_any(self, n: usize) -> TakeAny<Self> {
        TakeAny { base: self, count: n }
    }

    /// Drops the first `n` items that any threads reach, and yields the rest in their source order.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!((0..500).into_par_iter().skip_any(4).count(), 496);
    /// ```
    fn skip_any(self, n: usize) -> SkipAny<Self> {
        SkipAny { base: self, count: n }
    }

    /// Yields items until any thread meets one that fails `predicate`, wherever in the source that is.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert!((0..500).into_par_iter().take_any_while(|&n| n < 40).all(|n| n < 40));
    /// ```
    fn take_any_while<P>(self, predicate: P) -> TakeAnyWhile<Self, P>
    where
        P: Fn(&Self::Item) -> bool + Sync + Send,
    {
        TakeAnyWhile { base: self, predicate }
    }

    /// Drops items until any thread meets one that fails `predicate`, and yields all from then on.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert!((0..500).into_par_iter().skip_any_while(|&n| n < 40).count() >= 460);
    /// ```
    fn skip_any_while<P>(self, predicate: P) -> SkipAnyWhile<Self, P>
    where
        P: Fn(&Self::Item) -> bool + Sync + Send,
    {
        SkipAnyWhile { base: self, predicate }
    }

    /// Collects the items, in order, into a list of vectors. This spares the final copy of
    /// [`collect`](Self::collect), and suits filling a collection of your own.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let parts = (0..9).into_par_iter().filter(|n| n % 4 == 0).collect_vec_list();
    /// assert!(parts.into_iter().flatten().eq([0, 4, 8]));
    /// ```
    fn collect_vec_list(self) -> LinkedList<Vec<Self::Item>> {
        vec_list(self)
    }

    /// Sends every item to `consumer`. For implementors: see [`plumbing`](super::plumbing).
    fn drive_unindexed<C>(self, consumer: C) -> C::Result
    where
        C: UnindexedConsumer<Self::Item>;

    /// The exact number of items, if known. For implementors: `Some` lets `collect` write in place,
    /// and promises that `drive_unindexed` splits its consumer only with `split_at`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!([1, 2].par_iter().opt_len(), Some(2));
    /// assert_eq!([1, 2].par_iter().filter(|_| true).opt_len(), None);
    /// ```
    fn opt_len(&self) -> Option<usize> {
        None
    }

    /// Whether `opt_len` is always `Some`, so that `collect` need not compile its other path.
    #[doc(hidden)]
    const HAS_LEN: bool = false;

    /// Like `opt_len`, for a chain that may drop items.
    #[doc(hidden)]
    fn len_bound(&self) -> Option<LenBound> {
        self.opt_len().map(|max| LenBound { max, is_tight: true })
    }

    /// Whether `fold_inline` is implemented.
    #[doc(hidden)]
    const FOLDS_INLINE: bool = false;

    /// Feeds every item to `folder` on this thread. `flat_map` does so with tiny inner iterators,
    /// and only if `FOLDS_INLINE` is true and `len_bound` is `Some`.
    #[doc(hidden)]
    fn fold_inline<F: Folder<Self::Item>>(self, _folder: F) -> F {
        unreachable!("only called where `FOLDS_INLINE` is true")
    }
}
