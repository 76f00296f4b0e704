//! Parallel iterators.
//!
//! Import [the prelude](crate::prelude), and change `iter` to `par_iter`, `iter_mut` to
//! `par_iter_mut`, or `into_iter` to `into_par_iter`:
//!
//! ```
//! use fork_union_iter::prelude::*;
//!
//! let sides = [3.0_f64, 4.0, 12.0];
//! let diagonal = sides.par_iter().map(|side| side * side).sum::<f64>().sqrt();
//! assert_eq!(diagonal, 13.0);
//! ```
//!
//! The methods are those of [`ParallelIterator`] and, where the length is known, of
//! [`IndexedParallelIterator`]. To make a type of your own iterable, see [`plumbing`].

pub mod plumbing;

mod adapters;
mod collect;
mod convert;
pub(crate) mod engine;
mod fallible;
mod indexed;
mod parallel;
mod sources;
mod terminals;

pub use adapters::*;
pub use convert::*;
pub use either::Either;
pub(crate) use engine::fold_producer;
pub use indexed::IndexedParallelIterator;
pub use parallel::ParallelIterator;
pub use sources::*;
