//! Running a parallel iterator for each item of another.
//!
//! An inner iterator is a loop of its own, which idle threads can join. Only a tiny one may stay on
//! its thread, and how depends on what cuts mean to the rest of the chain:
//!
//! | Cuts | A tiny inner iterator |
//! |---|---|
//! | Cannot show in the result | Stays if the [`Watch`] says so, and continues the last one's piece |
//! | Show, but are cheap | Stays likewise. Either way each item is a piece, so the bits are the same |
//! | Show, and are costly | Only lengths may decide: a few items stay, once the piece has had many |

use fork_union_core::divide::Cuts;

use super::singly::{Singly, alone};
use super::watch::{TINY, Watch};
use crate::iter::plumbing::{Consumer, End, Folder, UnindexedConsumer, appended};
use crate::iter::{IntoParallelIterator, ParallelIterator};

/// Drives the parallel iterator that `op` makes of each item into `next`.
pub(super) struct NestConsumer<'f, F, C> {
    pub(super) op: &'f F,
    pub(super) next: C,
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
    const SEEKS: Option<End> = C::SEEKS;

    fn cuts(&self) -> Cuts {
        self.next.cuts()
    }

    fn merges_in_any_order(&self, len: usize) -> bool {
        self.next.merges_in_any_order(len)
    }

    fn split_at(self, index: usize) -> (Self, Self, C::Reducer) {
        let (left, right, reducer) = self.next.split_at(index);
        (Self { op: self.op, next: left }, Self { op: self.op, next: right }, reducer)
    }

    fn into_folder(self) -> Self::Folder {
        let (op, watch) = (self.op, Watch::default());
        NestFolder { op, watch, closed: None, open: None, rest: self.next }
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
pub(super) struct NestFolder<'f, F, C: Consumer<U>, U> {
    op: &'f F,
    watch: Watch,
    closed: Option<C::Result>,
    /// Takes a run of tiny inner iterators without splitting or merging between them.
    open: Option<C::Folder>,
    rest: C,
}

impl<F, C: UnindexedConsumer<U>, U> NestFolder<'_, F, C, U> {
    /// The caller holds the open folder, so that a run of tiny iterators keeps it in registers.
    #[inline]
    fn take<I: ParallelIterator<Item = U>>(
        &mut self,
        inner: I,
        open: Option<C::Folder>,
    ) -> Option<C::Folder> {
        if const { I::FOLDS_INLINE } {
            let len = inner.len_bound().map_or(usize::MAX, |bound| bound.max);
            let cuts = self.rest.cuts();
            // The compiler follows calls even in dead branches, and would wrap the consumer of a
            // recursive iterator in `Singly` without end. It does not follow a constant's.
            let take_singly: Option<fn(&mut Self, I, usize)> = const {
                if I::FOLDS_INLINE && C::HAS_STATE { Some(Self::take_singly) } else { None }
            };
            if let Some(take_singly) = take_singly
                && cuts == Cuts::Cheap
                && len <= TINY
            {
                take_singly(self, inner, len);
                return open;
            }
            let stays = match cuts {
                Cuts::Significant => self.watch.keeps_by_length(len),
                _ => self.watch.keeps(len),
            };
            if stays {
                let folder = open.unwrap_or_else(|| self.rest.split_off_left().into_folder());
                return Some(inner.fold_inline(folder));
            }
        }
        self.open = open;
        self.share_out(inner);
        None
    }

    #[inline]
    fn take_singly<I: ParallelIterator<Item = U>>(&mut self, inner: I, len: usize) {
        if self.watch.keeps(len) {
            let folder = Appending { closed: self.closed.take(), rest: &self.rest };
            self.closed = inner.fold_inline(folder).closed;
        } else {
            self.share_out_singly(inner);
        }
    }

    #[inline(never)]
    fn share_out_singly<I: ParallelIterator<Item = U>>(&mut self, inner: I) {
        for result in inner.drive_unindexed(Singly(self.rest.split_off_left())) {
            self.append(result);
        }
    }

    #[inline(never)]
    fn share_out<I: ParallelIterator<Item = U>>(&mut self, inner: I) {
        self.close();
        let result = inner.drive_unindexed(self.rest.split_off_left());
        self.append(result);
    }

    fn append(&mut self, result: C::Result) {
        self.closed = Some(appended(self.closed.take(), result, &self.rest));
    }

    fn close(&mut self) {
        if let Some(folder) = self.open.take() {
            self.append(folder.complete());
        }
    }

    fn is_full(&self, open: &Option<C::Folder>) -> bool {
        self.rest.full() || open.as_ref().is_some_and(Folder::full)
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

    #[inline]
    fn consume(mut self, item: T) -> Self {
        let open = self.open.take();
        self.open = self.take((self.op)(item).into_par_iter(), open);
        self
    }

    fn consume_iter<I: IntoIterator<Item = T>>(mut self, items: I) -> Self {
        let (mut items, mut open) = (items.into_iter(), self.open.take());
        while !(Self::CAN_STOP && self.is_full(&open)) {
            let Some(item) = items.next() else { break };
            open = self.take((self.op)(item).into_par_iter(), open);
        }
        self.open = open;
        self
    }

    fn complete(mut self) -> C::Result {
        self.close();
        self.closed.unwrap_or_else(|| self.rest.into_folder().complete())
    }

    fn full(&self) -> bool {
        self.is_full(&self.open)
    }
}

/// Does on one thread what listing with [`Singly`] and then appending does.
struct Appending<'c, C, R> {
    closed: Option<R>,
    rest: &'c C,
}

impl<U, C: UnindexedConsumer<U, Result = R>, R> Folder<U> for Appending<'_, C, R> {
    type Result = Option<R>;
    const CAN_STOP: bool = C::Folder::CAN_STOP;

    #[inline]
    fn consume(self, item: U) -> Self {
        let Self { closed, rest } = self;
        Self { closed: Some(appended(closed, alone(item, rest), rest)), rest }
    }

    fn complete(self) -> Option<R> {
        self.closed
    }

    fn full(&self) -> bool {
        self.rest.full()
    }
}
