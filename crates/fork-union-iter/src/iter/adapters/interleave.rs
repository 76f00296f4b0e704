//! Two iterators taking turns.

use super::chain::total_len;
use super::select::Take;
use crate::iter::engine::{
    WrapPair, adapter, driven_by_bridge, splits_like, through_producer, with_wrapped_pair,
};
use crate::iter::plumbing::{Producer, ProducerCallback};
use crate::iter::{IndexedParallelIterator, ParallelIterator};

macro_rules! interleaved {
    ($name:ident) => {
        impl<I, J> ParallelIterator for $name<I, J>
        where
            I: IndexedParallelIterator,
            J: IndexedParallelIterator<Item = I::Item>,
        {
            type Item = I::Item;
            through_producer!(I, J);
        }

        impl<I, J> IndexedParallelIterator for $name<I, J>
        where
            I: IndexedParallelIterator,
            J: IndexedParallelIterator<Item = I::Item>,
        {
            driven_by_bridge!();

            fn len(&self) -> usize {
                total_len(self.a.len(), self.b.len())
            }

            fn with_producer<CB: ProducerCallback<I::Item>>(self, callback: CB) -> CB::Output {
                let turns = Turns { a_len: self.a.len(), b_len: self.b.len(), b_first: false };
                with_wrapped_pair(self.a, self.b, turns, callback)
            }
        }
    };
}

adapter! {
    /// The iterator of [`IndexedParallelIterator::interleave`].
    Interleave<I, J> { a: I, b: J }
}

interleaved!(Interleave);

adapter! {
    /// The iterator of [`IndexedParallelIterator::interleave_shortest`].
    InterleaveShortest<I, J> { a: Take<I>, b: Take<J> }
}

interleaved!(InterleaveShortest);

/// What is left of two sides that alternate until one runs out.
#[derive(Clone, Copy)]
pub(super) struct Turns {
    pub(super) a_len: usize,
    pub(super) b_len: usize,
    pub(super) b_first: bool,
}

impl Turns {
    #[inline]
    fn split_at(self, index: usize) -> (Self, Self) {
        let a_turns = if self.b_first { index / 2 } else { index.div_ceil(2) };
        let a_len = a_turns.max(index.saturating_sub(self.b_len)).min(self.a_len);
        let front = Self { a_len, b_len: index - a_len, ..self };
        let b_first = self.b_first != (index % 2 == 1);
        (front, Self { a_len: self.a_len - a_len, b_len: self.b_len - front.b_len, b_first })
    }
}

impl<T> WrapPair<T, T> for Turns {
    type Out = T;

    fn wrap<P: Producer<Item = T>, Q: Producer<Item = T>>(
        self,
        a: P,
        b: Q,
    ) -> impl Producer<Item = T> {
        Alternating { a, b, turns: self }
    }
}

/// The producer when `A` and `B` are producers, and its iterator when they are iterators.
struct Alternating<A, B> {
    a: A,
    b: B,
    turns: Turns,
}

impl<P: Producer, Q: Producer<Item = P::Item>> Producer for Alternating<P, Q> {
    type Item = P::Item;
    type IntoIter = Alternating<P::IntoIter, Q::IntoIter>;
    splits_like!(a: P, b: Q);

    fn into_iter(self) -> Self::IntoIter {
        Alternating { a: self.a.into_iter(), b: self.b.into_iter(), turns: self.turns }
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        let (front, back) = self.turns.split_at(index);
        let (a, b) = (self.a.split_at(front.a_len), self.b.split_at(front.b_len));
        (Self { a: a.0, b: b.0, turns: front }, Self { a: a.1, b: b.1, turns: back })
    }
}

impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Alternating<A, B> {
    type Item = A::Item;

    fn next(&mut self) -> Option<A::Item> {
        let Turns { a_len, b_len, b_first } = &mut self.turns;
        let from_b = *a_len == 0 || (*b_first && *b_len > 0);
        *b_first = !from_b;
        if from_b {
            *b_len = b_len.checked_sub(1)?;
            self.b.next()
        } else {
            *a_len -= 1;
            self.a.next()
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.turns.a_len + self.turns.b_len;
        (len, Some(len))
    }
}

impl<A, B> DoubleEndedIterator for Alternating<A, B>
where
    A: DoubleEndedIterator,
    B: DoubleEndedIterator<Item = A::Item>,
{
    fn next_back(&mut self) -> Option<A::Item> {
        let Turns { a_len, b_len, b_first } = &mut self.turns;
        if *a_len > *b_len || (*a_len == *b_len && *b_first) {
            *a_len = a_len.checked_sub(1)?;
            self.a.next_back()
        } else {
            *b_len = b_len.checked_sub(1)?;
            self.b.next_back()
        }
    }
}

impl<A: Iterator, B: Iterator<Item = A::Item>> ExactSizeIterator for Alternating<A, B> {}
