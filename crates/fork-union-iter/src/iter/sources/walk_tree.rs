//! The nodes of a tree that a closure unfolds.

use super::forest::Forest;
use crate::producers::unindexed;

/// Every node under and including `root`, in no promised order.
///
/// `children_of` is called once for each node. Balanced trees spread best over the threads.
///
/// ```
/// # use fork_union_iter::{iter, prelude::*};
/// // All the strings of up to three bits.
/// let strings = iter::walk_tree(String::new(), |bits| match bits.len() {
///     3 => vec![],
///     _ => vec![format!("{bits}0"), format!("{bits}1")],
/// });
/// assert_eq!(strings.count(), 1 + 2 + 4 + 8);
/// ```
pub fn walk_tree<S, B, I>(root: S, children_of: B) -> WalkTree<S, B>
where
    S: Send,
    B: Fn(&S) -> I + Send + Sync,
    I: IntoIterator<Item = S, IntoIter: DoubleEndedIterator>,
{
    WalkTree { root, children_of }
}

/// Like [`walk_tree`], in pre-order: each node comes before its children's subtrees.
///
/// ```
/// # use fork_union_iter::{iter, prelude::*};
/// let heap = iter::walk_tree_prefix(1, |&n| (2 * n..2 * n + 2).filter(|&child| child <= 6));
/// assert_eq!(heap.collect::<Vec<_>>(), [1, 2, 4, 5, 3, 6]);
/// ```
pub fn walk_tree_prefix<S, B, I>(root: S, children_of: B) -> WalkTreePrefix<S, B>
where
    S: Send,
    B: Fn(&S) -> I + Send + Sync,
    I: IntoIterator<Item = S, IntoIter: DoubleEndedIterator>,
{
    WalkTreePrefix { root, children_of }
}

/// Like [`walk_tree`], in post-order: each node comes after its children's subtrees.
///
/// ```
/// # use fork_union_iter::{iter, prelude::*};
/// let heap = iter::walk_tree_postfix(1, |&n| (2 * n..2 * n + 2).filter(|&child| child <= 6));
/// assert_eq!(heap.collect::<Vec<_>>(), [4, 5, 2, 6, 3, 1]);
/// ```
pub fn walk_tree_postfix<S, B, I>(root: S, children_of: B) -> WalkTreePostfix<S, B>
where
    S: Send,
    B: Fn(&S) -> I + Send + Sync,
    I: IntoIterator<Item = S>,
{
    WalkTreePostfix { root, children_of }
}

macro_rules! walks {
    ($($function:ident -> $name:ident, parent_first: $parent_first:literal;)*) => {$(
        #[doc = concat!("Made by [`", stringify!($function), "`].")]
        #[derive(Debug)]
        pub struct $name<S, B> {
            root: S,
            children_of: B,
        }

        unindexed! {
            impl[S: Send, B: Fn(&S) -> I + Send + Sync, I: IntoIterator<Item = S>] $name<S, B> => S {
                drive: |walk, consumer| {
                    Forest::<S, B, $parent_first>::new(walk.root, &walk.children_of).drive(consumer)
                },
            }
        }
    )*};
}

walks! {
    walk_tree -> WalkTree, parent_first: false;
    walk_tree_prefix -> WalkTreePrefix, parent_first: true;
    walk_tree_postfix -> WalkTreePostfix, parent_first: false;
}
