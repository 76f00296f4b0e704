//! One of two parallel iterators or collections with the same items, chosen at run time.

use crate::iter::plumbing::{Consumer, Folder, ProducerCallback, UnindexedConsumer};
use crate::iter::{
    IndexedParallelIterator, IntoParallelIterator, ParallelExtend, ParallelIterator,
};
use either::{Either, for_both};

impl<L, R> ParallelIterator for Either<L, R>
where
    L: ParallelIterator,
    R: ParallelIterator<Item = L::Item>,
{
    type Item = L::Item;
    const HAS_LEN: bool = L::HAS_LEN && R::HAS_LEN;
    const FOLDS_INLINE: bool = L::FOLDS_INLINE && R::FOLDS_INLINE;

    fn drive_unindexed<C: UnindexedConsumer<L::Item>>(self, consumer: C) -> C::Result {
        for_both!(self, side => side.drive_unindexed(consumer))
    }

    fn opt_len(&self) -> Option<usize> {
        for_both!(self, side => side.opt_len())
    }

    fn fold_inline<G: Folder<L::Item>>(self, folder: G) -> G {
        for_both!(self, side => side.fold_inline(folder))
    }
}

impl<L, R> IndexedParallelIterator for Either<L, R>
where
    L: IndexedParallelIterator,
    R: IndexedParallelIterator<Item = L::Item>,
{
    fn len(&self) -> usize {
        for_both!(self, side => side.len())
    }

    fn drive<C: Consumer<L::Item>>(self, consumer: C) -> C::Result {
        for_both!(self, side => side.drive(consumer))
    }

    fn with_producer<CB: ProducerCallback<L::Item>>(self, callback: CB) -> CB::Output {
        for_both!(self, side => side.with_producer(callback))
    }
}

impl<L: ParallelExtend<T>, R: ParallelExtend<T>, T: Send> ParallelExtend<T> for Either<L, R> {
    fn par_extend<I: IntoParallelIterator<Item = T>>(&mut self, par_iter: I) {
        for_both!(self, side => side.par_extend(par_iter));
    }
}
