//! Collecting into a list of small vectors, for outputs whose size is not known.
//!
//! A chunk is allocated once and trimmed when its piece ends. Nothing is copied by growing, and the
//! list takes hardly more memory than its items.

use std::collections::LinkedList;
use std::mem;

use crate::iter::ParallelIterator;
use crate::iter::engine::{Sink, run};

/// Non-empty vectors, in order.
pub(super) type Chunks<T> = LinkedList<Vec<T>>;

/// Small enough that allocators serve it from memory they already hold.
const CHUNK_BYTES: usize = 16 << 10;

/// A piece's first chunk is smaller still, since many pieces yield little.
const FIRST_CHUNK_BYTES: usize = 1 << 10;

/// A piece smaller than this is copied onto the one before, so costly items do not take a node each.
const CRUMB_BYTES: usize = 512;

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

struct Filling<T> {
    closed: Chunks<T>,
    open: Vec<T>,
}

impl<T> Filling<T> {
    #[inline]
    fn reserve(&mut self, items: usize) {
        if self.open.capacity() - self.open.len() < items {
            self.reopen(items);
        }
    }

    #[cold]
    fn reopen(&mut self, items: usize) {
        let bytes = if self.open.is_empty() { FIRST_CHUNK_BYTES } else { CHUNK_BYTES };
        let fresh = Vec::with_capacity(items.max(bytes / size_of::<T>().max(1)));
        close(&mut self.closed, mem::replace(&mut self.open, fresh));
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
}

impl<T: Send> Sink<T> for Items {
    type Place = ();
    /// Boxed, since a folder moves with every item that it takes singly.
    type State = Box<Filling<T>>;
    type Output = Chunks<T>;
    const HAS_STATE: bool = false;
    const STORES: bool = true;

    fn start(&self, (): ()) -> Self::State {
        Box::new(Filling { closed: Chunks::new(), open: Vec::new() })
    }

    #[inline]
    fn push(&self, mut filling: Self::State, item: T) -> Self::State {
        filling.push(item);
        filling
    }

    #[inline]
    fn feed(&self, mut filling: Self::State, items: impl Iterator<Item = T>) -> Self::State {
        match items.size_hint() {
            (least, Some(most)) if least == most => {
                filling.reserve(least);
                filling.open.extend(items);
            }
            _ => filling.push_each(items),
        }
        filling
    }

    fn finish(&self, filling: Self::State) -> Chunks<T> {
        let Filling { mut closed, open } = *filling;
        close(&mut closed, open);
        closed
    }

    fn merge(&self, left: Chunks<T>, right: Chunks<T>) -> Chunks<T> {
        concat(left, right)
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
        text.extend([item]);
        text
    }

    fn feed(&self, mut text: String, items: impl Iterator<Item = T>) -> String {
        extend_text(&mut text, items);
        text
    }

    fn finish(&self, text: String) -> Chunks<u8> {
        let mut chunks = Chunks::new();
        close(&mut chunks, text.into_bytes());
        chunks
    }

    fn merge(&self, left: Chunks<u8>, right: Chunks<u8>) -> Chunks<u8> {
        concat(left, right)
    }
}

/// Out of line for the same reason as [`Filling::push_each`].
#[inline(never)]
fn extend_text<T>(text: &mut String, items: impl Iterator<Item = T>)
where
    String: Extend<T>,
{
    text.extend(items);
}

fn close<T>(chunks: &mut Chunks<T>, mut chunk: Vec<T>) {
    if !chunk.is_empty() {
        chunk.shrink_to_fit();
        chunks.push_back(chunk);
    }
}

fn concat<T>(mut left: Chunks<T>, mut right: Chunks<T>) -> Chunks<T> {
    let is_crumb = |chunk: &&mut Vec<T>| size_of_val(&chunk[..]) < CRUMB_BYTES;
    if let Some((last, next)) =
        left.back_mut().filter(is_crumb).zip(right.front_mut().filter(is_crumb))
    {
        last.append(next);
        right.pop_front();
    }
    left.append(&mut right);
    left
}
