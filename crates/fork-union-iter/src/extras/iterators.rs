//! The extra methods of sequential and parallel iterators.

use super::cancel::{CancelToken, Cancelled, UntilCancelled};
use super::ordered::{self, OrderedResults};
use super::per_thread;
use crate::iter::ParallelIterator;

/// Extra methods for every sequential iterator that can be sent to another thread.
pub trait IteratorExtras: Iterator<Item: Send> + Send + Sized {
    /// Maps the items in parallel, and passes `consume` an iterator of the results in source order.
    ///
    /// At most `window` items are in flight, from leaving the source until the consumer asks for
    /// the result after theirs. So a slow consumer holds the source back, and the source may be
    /// endless. Eight items a thread is enough for even work; uneven work wants more. A window
    /// above 65,536 acts as that.
    ///
    /// `consume` runs on the calling thread and need not be `Send`. When the next result is not
    /// ready, that thread maps items too, unless the pool keeps callers out. Outside a pool it does
    /// so without a [thread index](crate::current_thread_index).
    ///
    /// The source may block, even until an earlier result has been consumed. `map` must not wait
    /// for the consumer or for another item.
    ///
    /// `consume` may return early. No further item starts then, and the call returns once the calls
    /// of `map` and of the source's `next` that are under way have.
    ///
    /// ```
    /// use fork_union_iter::extras::*;
    ///
    /// let is_prime = |n: u64| (2..=n.isqrt()).all(|divisor| n % divisor != 0);
    /// let primes: Vec<_> = (1_000_000..).par_map_ordered(
    ///     64,
    ///     |n| is_prime(n).then_some(n),
    ///     |results| results.flatten().take(3).collect(),
    /// );
    /// assert_eq!(primes, [1_000_003, 1_000_033, 1_000_037]);
    /// ```
    ///
    /// # Panics
    /// If `window` is zero. A panic in the source or in `map` comes out of the results' `next` in
    /// its item's turn, or out of this call if the consumer stops before that.
    #[track_caller]
    fn par_map_ordered<U, R, M, C>(self, window: usize, map: M, consume: C) -> R
    where
        U: Send,
        M: Fn(Self::Item) -> U + Sync,
        C: FnOnce(OrderedResults<'_, U>) -> R,
    {
        assert!(window > 0, "par_map_ordered needs a window of at least one item, but got 0");
        ordered::run(self, window, map, consume)
    }
}

impl<I: Iterator<Item: Send> + Send> IteratorExtras for I {}

/// Extra methods for every parallel iterator.
pub trait ParallelIteratorExtras: ParallelIterator {
    /// Passes `finish` these items, which end early once `token` is cancelled, and returns its
    /// result unless the token has been cancelled by then.
    ///
    /// Each thread looks at the token before each item. Give a nested loop the same token to stop
    /// it too. The items have no index, so `enumerate` and `zip` come before this call.
    ///
    /// ```
    /// use fork_union_iter::extras::*;
    /// use fork_union_iter::prelude::*;
    ///
    /// let token = CancelToken::new();
    /// let sum = (1..=100_u64).into_par_iter().cancellable(&token, |items| items.sum::<u64>());
    /// assert_eq!(sum, Ok(5050));
    ///
    /// let count = std::thread::scope(|scope| {
    ///     scope.spawn(|| token.cancel());
    ///     fork_union_iter::iter::repeat(()).cancellable(&token, |items| items.count())
    /// });
    /// assert_eq!(count, Err(Cancelled));
    /// ```
    ///
    /// Inside `finish` a result may be partial, so act on it only once it has come back as `Ok`.
    /// The items cannot leave `finish`:
    ///
    /// ```compile_fail
    /// use fork_union_iter::extras::*;
    /// use fork_union_iter::prelude::*;
    ///
    /// let token = CancelToken::new();
    /// let items = (0..9).into_par_iter().cancellable(&token, |items| items);
    /// ```
    fn cancellable<R, F>(self, token: &CancelToken, finish: F) -> Result<R, Cancelled>
    where
        F: FnOnce(UntilCancelled<'_, Self>) -> R,
    {
        token.check()?;
        let result = finish(UntilCancelled { base: self, token });
        token.check().map(|()| result)
    }

    /// Calls `op` on each item with its thread's state, and returns the states in no set order.
    ///
    /// A thread calls `init` when it gets its first item, so there is at most one state a thread,
    /// and none without items. The exception is an `op` that gives its thread to the pool, through
    /// [`yield_now`](crate::yield_now) or a wait for a task: items that run meanwhile get a spare.
    ///
    /// ```
    /// use fork_union_iter::extras::*;
    /// use fork_union_iter::prelude::*;
    ///
    /// let histograms = b"mississippi"
    ///     .par_iter()
    ///     .for_each_per_thread(|| [0; 256], |counts, &byte| counts[usize::from(byte)] += 1);
    /// assert!(histograms.len() <= fork_union_iter::current_num_threads());
    /// assert_eq!(histograms.iter().map(|counts| counts[usize::from(b's')]).sum::<u32>(), 4);
    /// ```
    fn for_each_per_thread<S, INIT, OP>(self, init: INIT, op: OP) -> Vec<S>
    where
        S: Send,
        INIT: Fn() -> S + Sync,
        OP: Fn(&mut S, Self::Item) + Sync,
    {
        per_thread::for_each(self, init, op)
    }
}

impl<I: ParallelIterator> ParallelIteratorExtras for I {}
