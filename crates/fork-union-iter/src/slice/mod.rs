//! Parallel loops, views and sorts for slices, and so for vectors, arrays and boxed slices.
//!
//! The methods are on [`ParallelSlice`] and [`ParallelSliceMut`], which the prelude brings in.

mod chunks;
mod items;
mod mutable;
mod shared;
mod sort;
mod splits;

pub use chunks::{
    Chunks, ChunksExact, ChunksExactMut, ChunksMut, RChunks, RChunksExact, RChunksExactMut,
    RChunksMut,
};
pub use items::{ArrayWindows, Iter, IterMut, Windows};
pub use mutable::ParallelSliceMut;
pub use shared::ParallelSlice;
pub(crate) use sort::select_nth;
pub use splits::{ChunkBy, ChunkByMut, Split, SplitInclusive, SplitInclusiveMut, SplitMut};
