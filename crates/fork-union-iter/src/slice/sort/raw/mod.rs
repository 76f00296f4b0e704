//! The loops that move elements through raw pointers, behind safe functions and types.
//!
//! One rule covers panics and interior mutability alike: once an element has been copied, only one
//! of its two copies is ever compared, and that is the copy which survives a panic.

mod lifted;
mod merge;
mod run;
mod small;
mod spread;

pub(super) use lifted::{insertion_sort, partition_by_sweep};
pub(super) use run::Run;
pub(super) use small::{sort_by_network, sort_through_stack};
