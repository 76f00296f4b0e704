//! The sources that belong to no collection.

mod either;
mod forest;
mod multizip;
mod par_bridge;
mod repeat;
mod split;
mod walk_tree;

pub use multizip::MultiZip;
pub use par_bridge::{IterBridge, ParallelBridge};
#[allow(deprecated)]
pub use repeat::repeatn;
pub use repeat::{Empty, Once, Repeat, RepeatN, empty, once, repeat, repeat_n};
pub use split::{Split, split};
pub use walk_tree::{
    WalkTree, WalkTreePostfix, WalkTreePrefix, walk_tree, walk_tree_postfix, walk_tree_prefix,
};
