//! The traits that put the parallel methods in scope.

pub use crate::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};
