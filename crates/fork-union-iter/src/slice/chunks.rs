//! Chunks of one size: shared or mutable, from either end, with or without the short last one.

use crate::producers::{Sequence, clone_fields, indexed, producer};
use std::mem;

/// The end of a slice from which chunks are counted.
#[derive(Clone, Copy)]
enum End {
    Front,
    Back,
}

impl End {
    /// Cuts into the `count` elements at this end, or all if there are fewer, and the others.
    #[inline]
    fn take<S: Sequence>(self, slice: S, count: usize) -> (S, S) {
        let len = slice.length();
        match self {
            Self::Front => slice.cut(count.min(len)),
            Self::Back => {
                let (others, taken) = slice.cut(len.saturating_sub(count));
                (taken, others)
            }
        }
    }
}

/// Defines the parallel form of the slice method `$std`. A `$rest` field makes it an exact form,
/// which sets aside the elements that do not fill a chunk.
macro_rules! chunks {
    ($name:ident, $slice:ty, $bound:ident, $end:ident, $std:ident, $owner:literal $(, $rest:ident)?) => {
        #[doc = concat!(
            "Made by [`par_", stringify!($std), "`](super::", $owner, "::par_", stringify!($std), ")."
        )]
        #[derive(Debug)]
        pub struct $name<'data, T> {
            slice: $slice,
            size: usize,
            $($rest: $slice,)?
        }

        impl<'data, T: $bound> $name<'data, T> {
            #[track_caller]
            pub(super) fn new(slice: $slice, size: usize) -> Self {
                assert!(size != 0, "chunk_size must not be zero");
                $(
                    let in_full_chunks = slice.len() - slice.len() % size;
                    let (slice, $rest) = End::$end.take(slice, in_full_chunks);
                )?
                Self { slice, size $(, $rest)? }
            }
        }

        indexed! {
            impl['data, T: $bound] $name<'data, T> => $slice {
                len: |chunks| chunks.slice.len().div_ceil(chunks.size),
                producer: |$name { slice, size, .. }| producer(
                    slice,
                    move |piece, index| End::$end.take(piece, index.saturating_mul(size)),
                    move |piece| piece.$std(size),
                ),
            }
        }
    };
}

chunks!(Chunks, &'data [T], Sync, Front, chunks, "ParallelSlice");
chunks!(RChunks, &'data [T], Sync, Back, rchunks, "ParallelSlice");
chunks!(ChunksExact, &'data [T], Sync, Front, chunks_exact, "ParallelSlice", rest);
chunks!(RChunksExact, &'data [T], Sync, Back, rchunks_exact, "ParallelSlice", rest);
chunks!(ChunksMut, &'data mut [T], Send, Front, chunks_mut, "ParallelSliceMut");
chunks!(RChunksMut, &'data mut [T], Send, Back, rchunks_mut, "ParallelSliceMut");
chunks!(ChunksExactMut, &'data mut [T], Send, Front, chunks_exact_mut, "ParallelSliceMut", rest);
chunks!(RChunksExactMut, &'data mut [T], Send, Back, rchunks_exact_mut, "ParallelSliceMut", rest);

clone_fields! {
    impl[T] Chunks<'_, T> { slice, size }
    impl[T] RChunks<'_, T> { slice, size }
    impl[T] ChunksExact<'_, T> { slice, size, rest }
    impl[T] RChunksExact<'_, T> { slice, size, rest }
}

/// Gives access to the elements set aside. `$left` is what pairs leave of `[1, 2, 3]`.
macro_rules! remainders {
    ($shared:ident, $mutable:ident, $method:literal, $left:literal) => {
        impl<'data, T> $shared<'data, T> {
            /// The elements that are in no chunk, which are fewer than the chunk size.
            ///
            /// ```
            /// # use fork_union_iter::prelude::*;
            #[doc = concat!("assert_eq!([1, 2, 3].", $method, "(2).remainder(), ", $left, ");")]
            /// ```
            pub fn remainder(&self) -> &'data [T] {
                self.rest
            }
        }

        impl<'data, T> $mutable<'data, T> {
            /// Borrows the elements that are in no chunk, which are fewer than the chunk size.
            ///
            /// ```
            /// # use fork_union_iter::prelude::*;
            #[doc = concat!("assert_eq!([1, 2, 3].", $method, "_mut(2).remainder(), ", $left, ");")]
            /// ```
            pub fn remainder(&mut self) -> &mut [T] {
                self.rest
            }

            /// Gives up the chunks in exchange for the elements that are in none.
            ///
            /// ```
            /// # use fork_union_iter::prelude::*;
            /// let mut values = [1, 2, 3];
            #[doc = concat!("assert_eq!(values.", $method, "_mut(2).into_remainder(), ", $left, ");")]
            /// ```
            pub fn into_remainder(self) -> &'data mut [T] {
                self.rest
            }

            /// Takes the elements that are in no chunk, so that they can outlive the iterator.
            /// The remainder is empty from then on.
            ///
            /// ```
            /// # use fork_union_iter::prelude::*;
            /// let mut values = [1, 2, 3];
            #[doc = concat!("let mut pairs = values.", $method, "_mut(2);")]
            /// let odd_one = pairs.take_remainder();
            /// pairs.for_each(|pair| pair.fill(0));
            #[doc = concat!("assert_eq!(odd_one, ", $left, ");")]
            /// ```
            pub fn take_remainder(&mut self) -> &'data mut [T] {
                mem::take(&mut self.rest)
            }
        }
    };
}

remainders!(ChunksExact, ChunksExactMut, "par_chunks_exact", "[3]");
remainders!(RChunksExact, RChunksExactMut, "par_rchunks_exact", "[1]");
