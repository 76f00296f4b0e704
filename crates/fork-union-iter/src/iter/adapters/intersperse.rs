//! A separator between neighbouring items.

use std::iter;

use super::chain::total_len;
use super::interleave::Turns;
use crate::iter::engine::{Wrap, WrapPair, driven_by_bridge, with_wrapped};
use crate::iter::plumbing::{
    Consumer, Folder, Producer, ProducerCallback, Reducer, UnindexedConsumer,
};
use crate::iter::{IndexedParallelIterator, ParallelIterator};

/// The iterator of [`ParallelIterator::intersperse`].
#[must_use = "a parallel iterator does nothing until it is consumed"]
#[derive(Clone, Debug)]
pub struct Intersperse<I: ParallelIterator> {
    pub(in crate::iter) base: I,
    pub(in crate::iter) separator: I::Item,
}

impl<I: ParallelIterator<Item: Clone>> ParallelIterator for Intersperse<I> {
    type Item = I::Item;

    fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, next: C) -> C::Result {
        let whole = self.base.drive_unindexed(Gap { next, separator: self.separator });
        let reducer = whole.before.next.to_reducer();
        reducer.reduce(whole.before.close(false), whole.result)
    }
}

impl<I: IndexedParallelIterator<Item: Clone>> IndexedParallelIterator for Intersperse<I> {
    driven_by_bridge!();

    fn len(&self) -> usize {
        total_len(self.base.len(), self.base.len().saturating_sub(1))
    }

    fn with_producer<CB: ProducerCallback<I::Item>>(self, callback: CB) -> CB::Output {
        let items = self.base.len();
        with_wrapped(self.base, Separating { separator: self.separator, items }, callback)
    }
}

struct Separating<T> {
    separator: T,
    items: usize,
}

impl<T: Clone + Send> Wrap<T> for Separating<T> {
    type Out = T;

    fn wrap<P: Producer<Item = T>>(self, base: P) -> impl Producer<Item = T> {
        let count = self.items.saturating_sub(1);
        let turns = Turns { a_len: self.items, b_len: count, b_first: false };
        turns.wrap(base, Separators { separator: self.separator, count })
    }
}

struct Separators<T> {
    separator: T,
    count: usize,
}

impl<T: Clone + Send> Producer for Separators<T> {
    type Item = T;
    type IntoIter = iter::RepeatN<T>;

    fn into_iter(self) -> iter::RepeatN<T> {
        iter::repeat_n(self.separator, self.count)
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        let front = Self { separator: self.separator.clone(), count: index };
        (front, Self { count: self.count - index, ..self })
    }
}

/// A stretch of the output. A piece cannot know whether any item precedes it, so it leaves one of
/// these unfilled in front of itself, and the merge decides whether a separator goes there.
struct Gap<C, T> {
    next: C,
    separator: T,
}

impl<T, C: Consumer<T>> Gap<C, T> {
    fn close(self, separate: bool) -> C::Result {
        self.next.into_folder().consume_iter(separate.then_some(self.separator)).complete()
    }
}

/// A piece's items, in a folder or already a result, and the gap in front of them.
struct Run<C, T, R> {
    before: Gap<C, T>,
    result: R,
    has_items: bool,
}

impl<T: Clone + Send, C: UnindexedConsumer<T>> Consumer<T> for Gap<C, T> {
    type Folder = Run<C, T, C::Folder>;
    type Reducer = JoinRuns;
    type Result = Run<C, T, C::Result>;

    fn split_at(self, _index: usize) -> (Self, Self, JoinRuns) {
        (self.split_off_left(), self, JoinRuns)
    }

    fn into_folder(self) -> Self::Folder {
        Run { before: self.split_off_left(), result: self.next.into_folder(), has_items: false }
    }

    fn full(&self) -> bool {
        self.next.full()
    }
}

impl<T: Clone + Send, C: UnindexedConsumer<T>> UnindexedConsumer<T> for Gap<C, T> {
    fn split_off_left(&self) -> Self {
        Self { next: self.next.split_off_left(), separator: self.separator.clone() }
    }

    fn to_reducer(&self) -> JoinRuns {
        JoinRuns
    }
}

impl<T: Clone, C, F: Folder<T>> Folder<T> for Run<C, T, F> {
    type Result = Run<C, T, F::Result>;
    const CAN_STOP: bool = F::CAN_STOP;

    fn consume(mut self, item: T) -> Self {
        if self.has_items {
            self.result = self.result.consume(self.before.separator.clone());
        }
        if !self.result.full() {
            self.result = self.result.consume(item);
        }
        Self { has_items: true, ..self }
    }

    fn consume_iter<I: IntoIterator<Item = T>>(mut self, items: I) -> Self {
        let mut items = items.into_iter();
        if !self.has_items && !self.full() {
            let Some(first) = items.next() else { return self };
            self = self.consume(first);
        }
        let separated = items.flat_map(|item| [self.before.separator.clone(), item]);
        Self { result: self.result.consume_iter(separated), ..self }
    }

    fn complete(self) -> Self::Result {
        Run { before: self.before, result: self.result.complete(), has_items: self.has_items }
    }

    fn full(&self) -> bool {
        self.result.full()
    }
}

struct JoinRuns;

impl<T, R, C: UnindexedConsumer<T, Result = R>> Reducer<Run<C, T, R>> for JoinRuns {
    fn reduce(self, left: Run<C, T, R>, right: Run<C, T, R>) -> Run<C, T, R> {
        let join = |a, b| left.before.next.to_reducer().reduce(a, b);
        let between = right.before.close(left.has_items && right.has_items);
        let result = join(join(left.result, between), right.result);
        Run { before: left.before, result, has_items: left.has_items || right.has_items }
    }
}
