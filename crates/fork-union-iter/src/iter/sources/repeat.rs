//! One value, yielded never, once, a number of times or for ever.

use crate::iter::plumbing::{Folder, UnindexedProducer, bridge_unindexed};
use crate::iter::{IndexedParallelIterator, IntoParallelIterator, Zip};
use crate::producers::single::at_most_one;
use crate::producers::{clone_fields, debug_fields, indexed, producer, unindexed};
use either::Either;
use std::convert::identity;
use std::iter;
use std::marker::PhantomData;

/// A parallel iterator with no items.
///
/// ```
/// # use fork_union_iter::{iter, prelude::*};
/// assert_eq!(iter::empty::<u8>().max(), None);
/// ```
pub fn empty<T: Send>() -> Empty<T> {
    Empty(PhantomData)
}

/// Made by [`empty`].
pub struct Empty<T>(PhantomData<T>);

clone_fields!(impl[T] Empty<T> { 0 });
debug_fields!(impl[T] Empty[T] {});

indexed! {
    impl[T: Send] Empty<T> => T {
        len: |_| 0,
        producer: |_| at_most_one(None),
    }
}

/// A parallel iterator of one item.
///
/// ```
/// # use fork_union_iter::{iter, prelude::*};
/// let rows: Vec<_> = iter::once("header").chain(["first", "second"]).collect();
/// assert_eq!(rows, ["header", "first", "second"]);
/// ```
pub fn once<T: Send>(item: T) -> Once<T> {
    Once(item)
}

/// Made by [`once`].
#[derive(Debug, Clone)]
pub struct Once<T>(T);

indexed! {
    impl[T: Send] Once<T> => T {
        len: |_| 1,
        producer: |Once(item)| at_most_one(Some(item)),
    }
}

/// Clones of `element` without end. Bound them with [`take`](Repeat::take), [`zip`](Repeat::zip)
/// or something that stops early.
///
/// ```
/// # use fork_union_iter::{iter, prelude::*};
/// assert_eq!(iter::repeat(2).take_any(5).sum::<i32>(), 10);
/// ```
pub fn repeat<T: Clone + Send>(element: T) -> Repeat<T> {
    Repeat { element }
}

/// Made by [`repeat`].
#[derive(Debug, Clone)]
pub struct Repeat<T> {
    element: T,
}

impl<T: Clone + Send> Repeat<T> {
    /// The first `n` clones, as an indexed iterator.
    ///
    /// ```
    /// # use fork_union_iter::{iter, prelude::*};
    /// assert_eq!(iter::repeat('-').take(4).collect::<String>(), "----");
    /// ```
    pub fn take(self, n: usize) -> RepeatN<T> {
        repeat_n(self.element, n)
    }

    /// Pairs a clone with each item of `zip_op`.
    ///
    /// ```
    /// # use fork_union_iter::{iter, prelude::*};
    /// let squares: Vec<_> = iter::repeat('e').zip([2, 4]).collect();
    /// assert_eq!(squares, [('e', 2), ('e', 4)]);
    /// ```
    pub fn zip<Z>(self, zip_op: Z) -> Zip<RepeatN<T>, Z::Iter>
    where
        Z: IntoParallelIterator<Iter: IndexedParallelIterator>,
    {
        let other = zip_op.into_par_iter();
        self.take(other.len()).zip(other)
    }
}

unindexed! {
    impl[T: Clone + Send] Repeat<T> => T {
        drive: |repeat, consumer| bridge_unindexed(Endless(repeat.element), consumer),
    }
}

struct Endless<T>(T);

impl<T: Clone + Send> UnindexedProducer for Endless<T> {
    type Item = T;

    fn split(self) -> (Self, Option<Self>) {
        (Self(self.0.clone()), Some(self))
    }

    fn fold_with<F: Folder<T>>(self, folder: F) -> F {
        folder.consume_iter(iter::repeat(self.0))
    }
}

/// `element`, `n` times. One of the items is the original, and the others are clones.
///
/// ```
/// # use fork_union_iter::{iter, prelude::*};
/// let grid: Vec<_> = iter::repeat_n(vec![0; 2], 3).collect();
/// assert_eq!(grid, [[0, 0], [0, 0], [0, 0]]);
/// ```
pub fn repeat_n<T: Clone + Send>(element: T, n: usize) -> RepeatN<T> {
    RepeatN { element: (n > 0).then_some(element), count: n }
}

/// The former name of [`repeat_n`].
///
/// ```
/// # #![allow(deprecated)]
/// # use fork_union_iter::{iter, prelude::*};
/// assert_eq!(iter::repeatn((), 3).count(), 3);
/// ```
#[deprecated(note = "use `repeat_n`")]
pub fn repeatn<T: Clone + Send>(element: T, n: usize) -> RepeatN<T> {
    repeat_n(element, n)
}

/// Made by [`repeat_n`] and [`Repeat::take`].
#[derive(Debug, Clone)]
pub struct RepeatN<T> {
    /// `None` when the count is 0.
    element: Option<T>,
    count: usize,
}

impl<T: Clone> RepeatN<T> {
    /// Clones the element only if both sides need it.
    fn split_at(mut self, index: usize) -> (Self, Self) {
        self.count -= index;
        let element = match (index, self.count) {
            (0, _) => None,
            (_, 0) => self.element.take(),
            _ => self.element.clone(),
        };
        (Self { element, count: index }, self)
    }

    #[expect(clippy::map_identity)]
    fn items(self) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
        match self.element {
            // The `count` of std's iterator skips the clones, but `map` must be shown every item.
            Some(element) => Either::Left(iter::repeat_n(element, self.count).map(identity)),
            None => Either::Right(iter::empty()),
        }
    }
}

indexed! {
    impl[T: Clone + Send] RepeatN<T> => T {
        len: |repeat| repeat.count,
        producer: |repeat| producer(repeat, Self::split_at, Self::items),
    }
}
