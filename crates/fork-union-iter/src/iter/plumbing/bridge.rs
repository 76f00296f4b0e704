//! Runs a producer into a consumer, by presenting the pair to the pool as work that it can divide.

use fork_union_core::divide::{Cuts, Divisible, Grain};
use fork_union_core::scheduler::Scheduler;

use super::nearest::{Cut, End, nearest_first};
use super::{
    Consumer, Folder, Producer, ProducerCallback, Reducer, UnindexedConsumer, UnindexedProducer,
};
use crate::iter::IndexedParallelIterator;
use crate::iter::engine::cuts_of_both;
use crate::runtime::global_scheduler;

/// Runs an indexed iterator's producer into `consumer`. This is the usual body of
/// [`drive`](IndexedParallelIterator::drive).
///
/// ```
/// use fork_union_iter::iter::plumbing::{UnindexedConsumer, bridge};
/// use fork_union_iter::prelude::*;
///
/// struct Digits;
///
/// impl ParallelIterator for Digits {
///     type Item = u8;
///     fn drive_unindexed<C: UnindexedConsumer<u8>>(self, consumer: C) -> C::Result {
///         bridge((0..10_u8).into_par_iter(), consumer)
///     }
/// }
///
/// assert_eq!(Digits.sum::<u8>(), 45);
/// ```
#[inline]
pub fn bridge<I, C>(par_iter: I, consumer: C) -> C::Result
where
    I: IndexedParallelIterator,
    C: Consumer<I::Item>,
{
    let len = par_iter.len();
    par_iter.with_producer(Awaiting { len, consumer })
}

/// Runs a producer of `len` items into `consumer`, on the current pool. If it has too few items to
/// be cut, it runs on the caller and needs no pool.
#[inline]
pub fn bridge_producer_consumer<P, C>(len: usize, producer: P, consumer: C) -> C::Result
where
    P: Producer,
    C: Consumer<P::Item>,
{
    let is_whole = len / 2 < producer.min_len().max(1);
    let work = Indexed(producer, consumer);
    if is_whole {
        return work.run(0);
    }
    if const { C::SEEKS.is_some() }
        && let Some(end) = end_to_start_at(&work.1, work.cuts(), len)
    {
        return nearest_first(end, len, work, Indexed::cut);
    }
    Scheduler::divide_on_current(global_scheduler, len, work)
}

/// Runs a producer that picks its own split points into `consumer`, on the current pool. If it
/// refuses its first split, it runs on the caller and needs no pool.
#[inline]
pub fn bridge_unindexed<P, C>(producer: P, consumer: C) -> C::Result
where
    P: UnindexedProducer,
    C: UnindexedConsumer<P::Item>,
{
    let (front, mut back) = producer.split();
    let is_whole = back.is_none();
    let work =
        Unindexed { producer: Some(front), back: (!is_whole).then_some(&mut back), consumer };
    if is_whole { work.run(0) } else { Scheduler::divide_on_current(global_scheduler, 0, work) }
}

/// Like [`bridge_unindexed`] for a producer with `len` offsets, which a search can take from one end.
///
/// `split_near` splits near an offset, and tells where. Either part may be missing.
#[inline]
pub(crate) fn bridge_search<P, C>(
    len: usize,
    producer: P,
    split_near: impl Fn(P, usize, End) -> ([Option<P>; 2], usize) + Sync,
    consumer: C,
) -> C::Result
where
    P: UnindexedProducer,
    C: UnindexedConsumer<P::Item>,
{
    if let Some(end) = end_to_start_at(&consumer, consumer.cuts(), len) {
        let cut = |Unindexed { producer, consumer, .. }: Unindexed<'_, P, C>, offset| {
            let ([front, back], at) =
                producer.map_or(([None, None], 0), |it| split_near(it, offset, end));
            let (left, right, reducer) = consumer.split_at(at);
            (Unindexed::new(front, left), Unindexed::new(back, right), reducer, at)
        };
        return nearest_first(end, len, Unindexed::new(Some(producer), consumer), cut);
    }
    bridge_unindexed(producer, consumer)
}

/// The end from which all threads should work, if the chain allows its cuts to vary with timing.
#[inline]
fn end_to_start_at<T, C: Consumer<T>>(consumer: &C, cuts: Cuts, len: usize) -> Option<End> {
    let may_vary = matches!(cuts, Cuts::Invisible | Cuts::Costly);
    C::SEEKS.filter(|_| may_vary && consumer.merges_in_any_order(len))
}

struct Awaiting<C> {
    len: usize,
    consumer: C,
}

impl<T, C: Consumer<T>> ProducerCallback<T> for Awaiting<C> {
    type Output = C::Result;

    #[inline]
    fn callback<P: Producer<Item = T>>(self, producer: P) -> C::Result {
        bridge_producer_consumer(self.len, producer, self.consumer)
    }
}

#[inline]
pub(crate) fn fold_piece<T, C: Consumer<T>>(
    consumer: C,
    feed: impl FnOnce(C::Folder) -> C::Folder,
) -> C::Result {
    let is_full = consumer.full();
    let folder = consumer.into_folder();
    if is_full { folder } else { feed(folder) }.complete()
}

struct Indexed<P, C>(P, C);

impl<P: Producer, C: Consumer<P::Item>> Indexed<P, C> {
    #[inline]
    fn cut(self, index: usize) -> Cut<Self> {
        let (front, back) = self.0.split_at(index);
        let (left, right, reducer) = self.1.split_at(index);
        (Self(front, left), Self(back, right), reducer, index)
    }
}

impl<P: Producer, C: Consumer<P::Item>> Divisible for Indexed<P, C> {
    type Output = C::Result;
    type Seam = C::Reducer;
    const GRAIN: Grain = if P::HAS_STATE || C::HAS_STATE { Grain::Fixed } else { Grain::Adaptive };

    fn piece_limits(&self) -> (usize, usize) {
        (self.0.min_len(), self.0.max_len())
    }

    fn cuts(&self) -> Cuts {
        let own = if P::HAS_STATE { Cuts::Costly } else { Cuts::Invisible };
        cuts_of_both(own, self.1.cuts())
    }

    fn is_moot(&self) -> bool {
        self.1.full()
    }

    #[inline]
    fn split_at(self, index: usize) -> Result<(Self, Self, C::Reducer), Self> {
        let (front, back, reducer, _) = self.cut(index);
        Ok((front, back, reducer))
    }

    /// Out of line, so that the caller and the pool share one copy of the loop over items.
    #[inline(never)]
    fn run(self, _: usize) -> C::Result {
        fold_piece(self.1, |folder| self.0.fold_with(folder))
    }

    fn merge(reducer: C::Reducer, left: C::Result, right: C::Result) -> C::Result {
        reducer.reduce(left, right)
    }
}

struct Unindexed<'a, P, C> {
    producer: Option<P>,
    /// The other side of a split that the caller has made and the pool has not yet. Producers can be
    /// large, and every cut moves this struct, so it stays on the caller's stack.
    back: Option<&'a mut Option<P>>,
    consumer: C,
}

impl<P, C> Unindexed<'_, P, C> {
    #[inline(always)]
    fn new(producer: Option<P>, consumer: C) -> Self {
        Self { producer, back: None, consumer }
    }
}

impl<P: UnindexedProducer, C: UnindexedConsumer<P::Item>> Divisible for Unindexed<'_, P, C> {
    type Output = C::Result;
    type Seam = C::Reducer;
    const GRAIN: Grain = Grain::Unindexed;

    /// They vary with timing anyway, so only their cost matters.
    fn cuts(&self) -> Cuts {
        match self.consumer.cuts() {
            Cuts::Invisible | Cuts::Cheap => Cuts::Invisible,
            Cuts::Costly | Cuts::Significant => Cuts::Costly,
        }
    }

    fn is_moot(&self) -> bool {
        self.consumer.full()
    }

    #[inline]
    fn split_at(self, _: usize) -> Result<(Self, Self, C::Reducer), Self> {
        let Self { producer, back, consumer } = self;
        let (front, back) = match (producer, back) {
            (Some(front), Some(back)) => (front, back.take()),
            (Some(whole), None) => whole.split(),
            (None, _) => return Err(Self::new(None, consumer)),
        };
        if back.is_none() {
            return Err(Self::new(Some(front), consumer));
        }
        let reducer = consumer.to_reducer();
        Ok((Self::new(Some(front), consumer.split_off_left()), Self::new(back, consumer), reducer))
    }

    #[inline(never)]
    fn run(self, _: usize) -> C::Result {
        let Self { producer: mut next, mut back, consumer } = self;
        fold_piece(consumer, |mut folder| {
            while let Some(producer) = next {
                folder = producer.fold_with(folder);
                next = back.take().filter(|_| !folder.full()).and_then(Option::take);
            }
            folder
        })
    }

    fn merge(reducer: C::Reducer, left: C::Result, right: C::Result) -> C::Result {
        reducer.reduce(left, right)
    }
}
