//! Collecting into vectors, and into the types that are made from one.

use std::borrow::Cow;
use std::collections::{BinaryHeap, LinkedList, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use super::chunks::{Chunks, item_chunks};
use super::slots::{Filled, SlotConsumer, append_with};
use crate::iter::engine::LenBound;
use crate::iter::plumbing::{Consumer, Folder, Reducer};
use crate::iter::{
    FromParallelIterator, IndexedParallelIterator, IntoParallelIterator, ParallelExtend,
    ParallelIterator,
};
use crate::runtime::fork;

/// Up to this size, room for every source item is cheaper than a chunk for each piece, even if a
/// filter then drops most of them.
const SPECULATIVE_BYTES: usize = 32 << 10;

/// Below this size, one thread joins chunks faster than several.
const SERIAL_COPY_BYTES: usize = 256 << 10;

impl<T: Send> ParallelExtend<T> for Vec<T> {
    fn par_extend<I: IntoParallelIterator<Item = T>>(&mut self, par_iter: I) {
        let iter = par_iter.into_par_iter();
        let (len, capacity) = (iter.opt_len(), self.capacity());
        let room = make_room(self, len, iter.len_bound());
        if const { !I::Iter::HAS_LEN } && room.is_none() {
            return append_all(self, item_chunks(iter));
        }
        let room = room.unwrap_or_default();
        let added = append_with(self, room, |consumer| iter.drive_unindexed(consumer));
        match len {
            Some(len) => check_len(len, added),
            None => self.shrink_to(capacity.max(2 * self.len())),
        }
    }
}

/// Reserves a slot for each index of the source, if the items are best written in place.
fn make_room<T>(vec: &mut Vec<T>, len: Option<usize>, bound: Option<LenBound>) -> Option<usize> {
    if let Some(len) = len {
        vec.reserve(len);
        return Some(len);
    }
    let LenBound { max, is_tight } = bound?;
    let is_small = max.saturating_mul(size_of::<T>()) <= SPECULATIVE_BYTES;
    // A source too long for memory may still fail early, and then needs none.
    ((is_tight || is_small) && vec.try_reserve(max).is_ok()).then_some(max)
}

#[inline]
fn check_len(reported: usize, yielded: usize) {
    assert!(
        reported == yielded,
        "a parallel iterator reported a length of {reported} but yielded {yielded} values"
    );
}

/// Appends through the indexed `drive`, which needs no fallback.
pub(in crate::iter) fn extend_indexed<I: IndexedParallelIterator>(vec: &mut Vec<I::Item>, iter: I) {
    let len = iter.len();
    vec.reserve(len);
    check_len(len, append_with(vec, len, |consumer| iter.drive(consumer)));
}

/// Moves the items of `chunks` to the end of `vec`.
pub(super) fn append_all<T: Send>(vec: &mut Vec<T>, chunks: Chunks<T>) {
    let (len, mut chunks) = (chunks.len(), chunks.into_list());
    let is_snug = |chunk: &Vec<T>| chunk.len() == len && chunk.capacity() / 2 <= len;
    if vec.capacity() == 0 && chunks.front().is_some_and(is_snug) {
        *vec = chunks.pop_front().unwrap_or_default();
        return;
    }
    vec.reserve(len);
    append_with(vec, len, |slots| move_into(slots, len, chunks));
}

fn move_into<T: Send>(
    slots: SlotConsumer<'_, T>,
    len: usize,
    mut chunks: LinkedList<Vec<T>>,
) -> Filled<'_, T> {
    if chunks.len() <= 1 || len * size_of::<T>() <= SERIAL_COPY_BYTES {
        return chunks.into_iter().fold(slots.into_folder(), Folder::consume_iter).complete();
    }
    let later = chunks.split_off(chunks.len() / 2);
    let middle = chunks.iter().map(Vec::len).sum();
    let (front, back, reducer) = slots.split_at(middle);
    let (left, right) =
        fork(|| move_into(front, middle, chunks), || move_into(back, len - middle, later));
    reducer.reduce(left, right)
}

/// The items of `iter` in order, in as few vectors as can be had without copying.
pub(super) fn buffer<I: ParallelIterator>(iter: I) -> Chunks<I::Item> {
    let len = iter.opt_len();
    if const { !I::HAS_LEN } && len.is_none() {
        return item_chunks(iter);
    }
    let len = len.unwrap_or_default();
    let mut vec = Vec::with_capacity(len);
    check_len(len, append_with(&mut vec, len, |consumer| iter.drive_unindexed(consumer)));
    vec.into()
}

pub(in crate::iter) fn vec_list<I: ParallelIterator>(iter: I) -> LinkedList<Vec<I::Item>> {
    buffer(iter).into_list()
}

impl<T: Send> FromParallelIterator<T> for Vec<T> {
    fn from_par_iter<I: IntoParallelIterator<Item = T>>(par_iter: I) -> Self {
        let mut vec = Vec::new();
        vec.par_extend(par_iter);
        vec
    }
}

macro_rules! from_vec {
    ($($target:ty $(where T: $bound:ident)?),+) => {$(
        impl<T: Send $(+ $bound)?> FromParallelIterator<T> for $target {
            fn from_par_iter<I: IntoParallelIterator<Item = T>>(par_iter: I) -> Self {
                Vec::from_par_iter(par_iter).into()
            }
        }
    )+};
}

from_vec!(Box<[T]>, Rc<[T]>, Arc<[T]>, VecDeque<T>, BinaryHeap<T> where T: Ord);

impl<C, T: Send> FromParallelIterator<T> for Cow<'_, C>
where
    C: ToOwned<Owned: FromParallelIterator<T>> + ?Sized,
{
    fn from_par_iter<I: IntoParallelIterator<Item = T>>(par_iter: I) -> Self {
        Cow::Owned(C::Owned::from_par_iter(par_iter))
    }
}
