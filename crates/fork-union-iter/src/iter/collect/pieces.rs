//! Collecting each piece into a buffer of its own, for outputs whose size is not known.

use std::collections::LinkedList;
use std::ffi::OsString;
use std::marker::PhantomData;

use crate::iter::ParallelIterator;
use crate::iter::engine::{Sink, run};

/// Returns the non-empty buffers, in order.
pub(super) fn pieces<B: Buffer<I::Item>, I: ParallelIterator>(iter: I) -> LinkedList<B> {
    run(iter, Buffering(PhantomData))
}

pub(super) trait Buffer<T>: Default + Extend<T> + Send {
    fn has_items(&self) -> bool;

    #[inline]
    fn add(&mut self, item: T) {
        self.extend([item]);
    }

    fn add_all(&mut self, items: impl Iterator<Item = T>) {
        self.extend(items);
    }
}

/// The most that a vector takes for its first item. It spares short pieces a series of regrowths.
const FIRST_BYTES: usize = 256;

impl<T: Send> Buffer<T> for Vec<T> {
    fn has_items(&self) -> bool {
        !self.is_empty()
    }

    #[inline]
    fn add(&mut self, item: T) {
        if self.len() == self.capacity() {
            self.reserve((FIRST_BYTES / size_of::<T>().max(1)).max(1));
        }
        self.push(item);
    }

    #[inline]
    fn add_all(&mut self, items: impl Iterator<Item = T>) {
        match items.size_hint() {
            (least, Some(most)) if least == most => self.extend(items),
            // `extend` would call `next`, which is slow for nested iterators.
            _ => items.for_each(|item| self.add(item)),
        }
    }
}

macro_rules! plain_buffers {
    ($($buffer:ty),+) => {$(
        impl<T> Buffer<T> for $buffer
        where
            Self: Extend<T> + Send,
        {
            fn has_items(&self) -> bool {
                !self.is_empty()
            }
        }
    )+};
}

plain_buffers!(String, OsString, LinkedList<T>);

struct Buffering<B>(PhantomData<fn() -> B>);

impl<T, B: Buffer<T>> Sink<T> for Buffering<B> {
    type Place = ();
    type State = B;
    type Output = LinkedList<B>;
    const HAS_STATE: bool = true;

    fn start(&self, (): ()) -> B {
        B::default()
    }

    #[inline]
    fn push(&self, mut buffer: B, item: T) -> B {
        buffer.add(item);
        buffer
    }

    #[inline]
    fn feed(&self, mut buffer: B, items: impl Iterator<Item = T>) -> B {
        buffer.add_all(items);
        buffer
    }

    fn finish(&self, buffer: B) -> LinkedList<B> {
        if buffer.has_items() { LinkedList::from([buffer]) } else { LinkedList::new() }
    }

    fn merge(&self, mut left: LinkedList<B>, mut right: LinkedList<B>) -> LinkedList<B> {
        left.append(&mut right);
        left
    }
}
