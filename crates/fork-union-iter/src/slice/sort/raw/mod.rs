//! All the sorts' unsafe code, behind safe functions and types.
//!
//! One rule covers panics and interior mutability alike: once an element has been copied, only one
//! of its two copies is ever compared, and that is the copy which survives a panic.

mod in_place;
mod keyed;
mod merge;
mod run;

pub(super) use in_place::{partition_by_sweep, sort_by_network};
pub(super) use keyed::Keyed;
pub(super) use run::Run;
