//! `FromParallelIterator` and `ParallelExtend` for std's types.

mod chunks;
mod collections;
mod fallible;
mod pair;
mod slots;
mod text;
mod vec;

pub(super) use pair::{collect_pair, extend_pair, side_by};
pub(super) use vec::{extend_indexed, vec_list};
