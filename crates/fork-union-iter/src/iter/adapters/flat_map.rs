//! Adapters that turn each item into any number of others.

use std::convert::identity;
use std::time::{Duration, Instant};

use crate::iter::engine::{Stage, adapter, through_stage};
use crate::iter::plumbing::{Consumer, Folder, Reducer, UnindexedConsumer};
use crate::iter::{IntoParallelIterator, ParallelIterator};
use crate::runtime::has_spare_work;

adapter! {
    /// The iterator of [`ParallelIterator::flat_map_iter`].
    FlatMapIter<I, F> { base: I; op: F }
}

impl<I, F, SI> ParallelIterator for FlatMapIter<I, F>
where
    I: ParallelIterator,
    F: Fn(I::Item) -> SI + Sync + Send,
    SI: IntoIterator<Item: Send>,
{
    type Item = SI::Item;
    through_stage!(Any, |this| FlatMapping(this.op));
}

adapter! {
    /// The iterator of [`ParallelIterator::flatten_iter`].
    FlattenIter<I> { base: I }
}

impl<I: ParallelIterator<Item: IntoIterator<Item: Send>>> ParallelIterator for FlattenIter<I> {
    type Item = <I::Item as IntoIterator>::Item;
    through_stage!(Any, |this| FlatMapping(identity::<I::Item>));
}

struct FlatMapping<F>(F);

impl<In, SI: IntoIterator, F: Fn(In) -> SI + Sync> Stage<In> for FlatMapping<F> {
    type Out = SI::Item;
    const WITHHOLDS: bool = true;

    fn feed<G: Folder<SI::Item>>(
        &self,
        (): (),
        items: impl Iterator<Item = In>,
        next: G,
    ) -> ((), G) {
        ((), next.consume_iter(items.flat_map(&self.0)))
    }
}

adapter! {
    /// The iterator of [`ParallelIterator::flat_map`].
    FlatMap<I, F> { base: I; op: F }
}

impl<I, F, PI> ParallelIterator for FlatMap<I, F>
where
    I: ParallelIterator,
    F: Fn(I::Item) -> PI + Sync + Send,
    PI: IntoParallelIterator,
{
    type Item = PI::Item;

    fn drive_unindexed<C: UnindexedConsumer<PI::Item>>(self, next: C) -> C::Result {
        self.base.drive_unindexed(NestConsumer { op: &self.op, next })
    }
}

adapter! {
    /// The iterator of [`ParallelIterator::flatten`].
    Flatten<I> { base: I }
}

impl<I: ParallelIterator<Item: IntoParallelIterator>> ParallelIterator for Flatten<I> {
    type Item = <I::Item as IntoParallelIterator>::Item;

    fn drive_unindexed<C: UnindexedConsumer<Self::Item>>(self, next: C) -> C::Result {
        self.base.drive_unindexed(NestConsumer { op: &identity::<I::Item>, next })
    }
}

/// Drives the parallel iterator that `op` makes of each item into `next`.
struct NestConsumer<'f, F, C> {
    op: &'f F,
    next: C,
}

impl<'f, T, F, PI, C> Consumer<T> for NestConsumer<'f, F, C>
where
    F: Fn(T) -> PI + Sync,
    PI: IntoParallelIterator,
    C: UnindexedConsumer<PI::Item>,
{
    type Folder = NestFolder<'f, F, C, PI::Item>;
    type Reducer = C::Reducer;
    type Result = C::Result;
    const HAS_STATE: bool = C::HAS_STATE;

    fn split_at(self, index: usize) -> (Self, Self, C::Reducer) {
        let (left, right, reducer) = self.next.split_at(index);
        (Self { op: self.op, next: left }, Self { op: self.op, next: right }, reducer)
    }

    fn into_folder(self) -> Self::Folder {
        NestFolder { op: self.op, closed: None, open: None, rest: self.next, credit: 0, passed: 0 }
    }

    fn full(&self) -> bool {
        self.next.full()
    }
}

impl<T, F, PI, C> UnindexedConsumer<T> for NestConsumer<'_, F, C>
where
    F: Fn(T) -> PI + Sync,
    PI: IntoParallelIterator,
    C: UnindexedConsumer<PI::Item>,
{
    fn split_off_left(&self) -> Self {
        Self { op: self.op, next: self.next.split_off_left() }
    }

    fn to_reducer(&self) -> C::Reducer {
        self.next.to_reducer()
    }
}

/// One piece of outer items. Its inner items lie, in order, in `closed`, `open` and `rest`.
struct NestFolder<'f, F, C: Consumer<U>, U> {
    op: &'f F,
    closed: Option<C::Result>,
    /// Takes a run of short inner iterators without splitting or merging between them.
    open: Option<C::Folder>,
    rest: C,
    /// How many more short inner iterators stay on this thread, since the last was too quick to share.
    credit: usize,
    /// How many inner items of known count this piece has had if `C` has state, and else how many
    /// inner iterators it has kept because there was spare work.
    passed: usize,
}

/// The longest inner iterator that may stay on this thread.
const SHORT_INNER: usize = 8192;

/// An inner iterator that ends within this time gained nothing from being offered to others.
const TOO_QUICK: Duration = Duration::from_micros(4);

/// One offer in this many is enough to notice when the inner iterators become costly.
const CREDIT: usize = 128;

/// Sharing out an inner iterator this many times shorter than its piece so far would save little.
const NEGLIGIBLE_FRACTION: usize = 16;

impl<F, C: UnindexedConsumer<U>, U> NestFolder<'_, F, C, U> {
    #[inline]
    fn keeps(&mut self, len: usize) -> bool {
        if C::HAS_STATE {
            // The grouping shows in the result, so only lengths may decide it.
            let negligible = (self.passed / NEGLIGIBLE_FRACTION).clamp(1, SHORT_INNER);
            self.passed = self.passed.saturating_add(len);
            return len <= negligible;
        }
        if self.credit > 0 {
            self.credit -= 1;
        } else if has_spare_work() {
            // Looking costs more than a tiny iterator, so a long piece looks less and less often.
            self.credit = (self.passed / NEGLIGIBLE_FRACTION).min(CREDIT);
            self.passed += self.credit + 1;
        } else {
            return len <= 1;
        }
        len <= SHORT_INNER
    }

    fn append(&mut self, result: C::Result) {
        self.closed = Some(match self.closed.take() {
            Some(earlier) => self.rest.to_reducer().reduce(earlier, result),
            None => result,
        });
    }

    fn close(&mut self) {
        if let Some(folder) = self.open.take() {
            self.append(folder.complete());
        }
    }

    #[inline(never)]
    fn share_out<I: ParallelIterator<Item = U>>(&mut self, inner: I) {
        self.close();
        // WebAssembly has no clock.
        let began =
            (I::FOLDS_INLINE && !C::HAS_STATE && !cfg!(target_family = "wasm")).then(Instant::now);
        let result = inner.drive_unindexed(self.rest.split_off_left());
        self.credit =
            if began.is_some_and(|began| began.elapsed() < TOO_QUICK) { CREDIT } else { 0 };
        self.append(result);
    }
}

impl<T, F, PI, C> Folder<T> for NestFolder<'_, F, C, PI::Item>
where
    F: Fn(T) -> PI,
    PI: IntoParallelIterator,
    C: UnindexedConsumer<PI::Item>,
{
    type Result = C::Result;
    const CAN_STOP: bool = C::Folder::CAN_STOP;

    fn consume(self, item: T) -> Self {
        self.consume_iter([item])
    }

    fn consume_iter<I: IntoIterator<Item = T>>(mut self, items: I) -> Self {
        // The open folder is a local here, so that a run of short iterators keeps it in registers.
        let mut open = self.open.take();
        let mut items = items.into_iter();
        while !(Self::CAN_STOP && is_full(&open, &self.rest)) {
            let Some(item) = items.next() else { break };
            let inner = (self.op)(item).into_par_iter();
            if PI::Iter::FOLDS_INLINE && inner.len_bound().is_some_and(|len| self.keeps(len.max)) {
                let folder = open.unwrap_or_else(|| self.rest.split_off_left().into_folder());
                open = Some(inner.fold_inline(folder));
            } else {
                self.open = open.take();
                self.share_out(inner);
            }
        }
        self.open = open;
        self
    }

    fn complete(mut self) -> C::Result {
        self.close();
        self.closed.unwrap_or_else(|| self.rest.into_folder().complete())
    }

    fn full(&self) -> bool {
        is_full(&self.open, &self.rest)
    }
}

fn is_full<U, C: Consumer<U>>(open: &Option<C::Folder>, rest: &C) -> bool {
    rest.full() || open.as_ref().is_some_and(Folder::full)
}
