//! [`fork_union_iter`] under Rayon's name, so that `[patch.crates-io]` can switch a whole dependency tree.

pub use fork_union_iter::*;
use rayon_core as _;
