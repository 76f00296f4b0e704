//! Collecting into a list of small vectors, for outputs whose size is not known.
//!
//! A chunk is allocated once and trimmed when its piece ends. Nothing is copied by growing,
//! and the list takes hardly more memory than its items.

use std::collections::LinkedList;
use std::mem;

use crate::iter::ParallelIterator;
use crate::iter::engine::{Sink, run};

/// Small enough that allocators serve it from memory they already hold.
const CHUNK_BYTES: usize = 16 << 10;

/// A piece's first chunk is smaller still, since many pieces yield little.
const FIRST_CHUNK_BYTES: usize = 1 << 10;

const GROWTH: usize = 8;

/// Blocks up to this size pass from thread to thread through an allocator's caches. Resizing one then takes
/// another thread's lock, which costs many microseconds.
const CACHED_BYTES: usize = 1 << 10;

/// So few items are pushed on the spot, since a call would cost more than they do.
const FEW_ITEMS: usize = 4;

/// Items in order.
pub(super) struct Chunks<T> {
    /// None is empty.
    closed: LinkedList<Vec<T>>,
    open: Vec<T>,
}

impl<T> From<Vec<T>> for Chunks<T> {
    #[inline]
    fn from(open: Vec<T>) -> Self {
        Self { closed: LinkedList::new(), open }
    }
}

impl<T> Chunks<T> {
    pub(super) fn len(&self) -> usize {
        self.closed.iter().map(Vec::len).sum::<usize>() + self.open.len()
    }

    pub(super) fn into_vecs(self) -> impl Iterator<Item = Vec<T>> {
        self.closed.into_iter().chain([self.open])
    }

    /// The chunks that are not empty.
    pub(super) fn into_list(mut self) -> LinkedList<Vec<T>> {
        self.close(Vec::new());
        self.closed
    }

    fn close(&mut self, next: Vec<T>) {
        let full = mem::replace(&mut self.open, next);
        if !full.is_empty() {
            self.closed.push_back(full);
        }
    }

    #[inline]
    fn reserve(&mut self, items: usize) {
        if self.open.capacity() - self.open.len() < items {
            self.make_room(items);
        }
    }

    #[cold]
    fn make_room(&mut self, items: usize) {
        let bytes = size_of_val(&self.open[..]).saturating_mul(GROWTH);
        let wanted = bytes.clamp(FIRST_CHUNK_BYTES, CHUNK_BYTES) / size_of::<T>().max(1);
        self.trim();
        self.close(Vec::with_capacity(items.max(wanted)));
    }

    fn trim(&mut self) {
        if size_of_val(self.open.spare_capacity_mut()) >= CACHED_BYTES {
            self.open.shrink_to_fit();
        }
    }

    #[inline]
    fn push(&mut self, item: T) {
        self.reserve(1);
        self.open.push(item);
    }

    /// Behind a `&mut` parameter the length can stay in a register. Inlining would lose that.
    #[inline(never)]
    fn push_each(&mut self, items: impl Iterator<Item = T>) {
        items.for_each(|item| self.push(item));
    }

    #[inline(never)]
    fn concat(mut self, mut later: Self) -> Self {
        // Costly items come a few to a piece, and should not take a chunk each.
        if later.closed.is_empty() && later.open.len() <= self.open.capacity() - self.open.len() {
            self.open.append(&mut later.open);
        } else {
            self.close(later.open);
            self.closed.append(&mut later.closed);
        }
        self
    }
}

pub(super) fn item_chunks<I: ParallelIterator>(iter: I) -> Chunks<I::Item> {
    run(iter, Items)
}

/// The UTF-8 of all items. Each chunk is a whole string.
pub(super) fn text_chunks<I: ParallelIterator>(iter: I) -> Chunks<u8>
where
    String: Extend<I::Item>,
{
    run(iter, Text)
}

struct Items;

impl<T: Send> Sink<T> for Items {
    type Place = ();
    /// Boxed, since a folder moves with every item that it takes singly.
    type State = Box<Chunks<T>>;
    type Output = Chunks<T>;
    const HAS_STATE: bool = false;
    const STORES: bool = true;

    fn start(&self, (): ()) -> Self::State {
        Box::new(Vec::new().into())
    }

    #[inline]
    fn push(&self, mut chunks: Self::State, item: T) -> Self::State {
        chunks.push(item);
        chunks
    }

    #[inline]
    fn feed(&self, mut chunks: Self::State, items: impl Iterator<Item = T>) -> Self::State {
        match items.size_hint() {
            (least, Some(most)) if least == most => {
                chunks.reserve(least);
                if least <= FEW_ITEMS {
                    items.for_each(|item| chunks.open.push(item));
                } else {
                    chunks.open.extend(items);
                }
            }
            _ => chunks.push_each(items),
        }
        chunks
    }

    fn finish(&self, mut chunks: Self::State) -> Chunks<T> {
        chunks.trim();
        *chunks
    }

    fn merge(&self, left: Chunks<T>, right: Chunks<T>) -> Chunks<T> {
        left.concat(right)
    }
}

struct Text;

impl<T> Sink<T> for Text
where
    String: Extend<T>,
{
    type Place = ();
    type State = String;
    type Output = Chunks<u8>;
    const HAS_STATE: bool = false;
    const STORES: bool = true;

    fn start(&self, (): ()) -> String {
        String::new()
    }

    fn push(&self, mut text: String, item: T) -> String {
        make_text_room(&mut text, 0);
        text.extend([item]);
        text
    }

    fn feed(&self, mut text: String, items: impl Iterator<Item = T>) -> String {
        // The characters of a string promise only a quarter of its length, and most fill it.
        let (least, most) = items.size_hint();
        make_text_room(&mut text, most.unwrap_or(0).min(least.saturating_mul(4)));
        extend_text(&mut text, items);
        text
    }

    fn finish(&self, text: String) -> Chunks<u8> {
        let mut chunks = Chunks::from(text.into_bytes());
        chunks.trim();
        chunks
    }

    fn merge(&self, left: Chunks<u8>, right: Chunks<u8>) -> Chunks<u8> {
        left.concat(right)
    }
}

/// Text grows by resizing, so it starts too large for an allocator to pass between threads.
#[inline]
fn make_text_room(text: &mut String, likely_bytes: usize) {
    if text.capacity() == 0 {
        text.reserve(likely_bytes.max(CACHED_BYTES + CACHED_BYTES / 16));
    }
}

/// Out of line for the same reason as [`Chunks::push_each`].
#[inline(never)]
fn extend_text<T>(text: &mut String, items: impl Iterator<Item = T>)
where
    String: Extend<T>,
{
    text.extend(items);
}
