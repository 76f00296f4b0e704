//! Rayon's API on a fork-join pool that starts a loop in about a tenth of a microsecond, for programs whose
//! loops are too short to pay for Rayon's scheduler.
//!
//! ```
//! use fork_union_iter::prelude::*;
//!
//! let mut speeds = vec![1.0_f32; 1000];
//! speeds.par_iter_mut().for_each(|speed| *speed *= 0.5);
//! assert_eq!(speeds.par_iter().sum::<f32>(), 500.0);
//! ```
//!
//! Every public item of Rayon 1.12 is here at the same path, so naming this crate `rayon` in
//! `Cargo.toml` switches a program with no source edit.
//!
//! | To | Use |
//! |---|---|
//! | Loop, reduce, search or collect | [`iter`], through the [`prelude`] |
//! | Chunk, sort or split | [`slice`](mod@slice), [`str`](mod@str) |
//! | Recurse or spawn | [`join`], [`scope`], [`spawn`] |
//! | Stream in order, cancel, scan or select | [`extras`] |
//! | Configure threads | [`ThreadPoolBuilder`] |
//!
//! # Differences from Rayon
//!
//! - On the global pool, **items may run on the calling thread**, with its stack and thread-locals.
//!   [`ThreadPoolBuilder::build_global`] says when they do not.
//! - A thread that waits never starts a piece of another loop, so a loop's items may hold a lock across
//!   a nested loop. [`isolate`] makes that safe for tasks and `join` halves too.
//! - Float sums and reductions over indexed sources give the same bits on every run.
//!
//! `docs/migration.md` in the repository has the full list.

pub mod array;
pub mod collections;
pub mod extras;
pub mod iter;
pub mod option;
pub mod prelude;
pub mod range;
pub mod range_inclusive;
pub mod result;
pub mod slice;
pub mod str;
pub mod string;
pub mod vec;

mod producers;
mod runtime;

#[cfg(feature = "hwlocality")]
pub use fork_union_core::Topology;
pub use runtime::*;
