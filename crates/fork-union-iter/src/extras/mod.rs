//! What Rayon lacks: ordered streams, cancellation, state for each thread, scans and selection.
//!
//! These methods stay out of the [`prelude`](crate::prelude), where they could clash with a
//! program's own extension traits.
//!
//! ```
//! use fork_union_iter::extras::*;
//!
//! let words = "ordered streams of words".split(' ');
//! let mut ends: Vec<_> = words.par_map_ordered(64, str::len, |lengths| lengths.collect());
//! ends.par_scan(|a, b| a + b);
//! assert_eq!(ends, [7, 14, 16, 21]);
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Map a stream in parallel, in order and in bounded memory | [`par_map_ordered`](IteratorExtras::par_map_ordered) |
//! | Stop a loop from another thread | [`cancellable`](ParallelIteratorExtras::cancellable) |
//! | Give each thread one buffer or histogram | [`for_each_per_thread`](ParallelIteratorExtras::for_each_per_thread) |
//! | Compute running totals | [`par_scan`](SliceExtras::par_scan) |
//! | Find a median or the top *k* | [`par_select_nth_unstable`](SliceExtras::par_select_nth_unstable) |

mod cancel;
mod iterators;
mod ordered;
mod per_thread;
mod scan;
mod slices;

pub use cancel::{CancelToken, Cancelled, UntilCancelled};
pub use iterators::{IteratorExtras, ParallelIteratorExtras};
pub use ordered::OrderedResults;
pub use slices::SliceExtras;
