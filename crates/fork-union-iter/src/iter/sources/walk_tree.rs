//! The nodes of a tree that a closure unfolds. No walk recurses, so any depth fits the stack.

use crate::iter::plumbing::{Folder, UnindexedConsumer, UnindexedProducer, bridge_unindexed};
use crate::producers::unindexed;
use std::mem;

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
                    Forest::<S, B, $parent_first>::drive(walk.root, &walk.children_of, consumer)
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

/// The deepest nesting of splits. Each takes stack, and on a lopsided tree every one can shed a
/// single leaf and be stolen again.
const MAX_SPLITS: u32 = 64;

/// Neighbouring subtrees, with the ancestors that come directly before or after them.
struct Forest<'a, S, B, const PARENT_FIRST: bool> {
    /// Nodes whose children are already known, each an ancestor of the next.
    ancestors: Vec<S>,
    roots: Vec<S>,
    children_of: &'a B,
    splits: u32,
}

impl<'a, S, B, I, const PARENT_FIRST: bool> Forest<'a, S, B, PARENT_FIRST>
where
    S: Send,
    B: Fn(&S) -> I + Sync,
    I: IntoIterator<Item = S>,
{
    fn drive<C: UnindexedConsumer<S>>(root: S, children_of: &'a B, consumer: C) -> C::Result {
        let tree = Self { ancestors: Vec::new(), roots: vec![root], children_of, splits: 0 };
        bridge_unindexed(tree, consumer)
    }

    /// Feeds `folder` every node under and including `roots`, depth first.
    fn descend<F: Folder<S>>(roots: Vec<S>, children_of: &B, mut folder: F) -> F {
        let mut roots = roots.into_iter();
        // The unvisited children of each open node, and the node itself if it is still to come.
        let mut path: Vec<(I::IntoIter, Option<S>)> = Vec::new();
        while !folder.full() {
            let next = match path.last_mut() {
                Some((children, _)) => children.next(),
                None => roots.next(),
            };
            let Some(mut node) = next else {
                let Some((_, parent)) = path.pop() else { break };
                folder = parent.into_iter().fold(folder, F::consume);
                continue;
            };
            while !folder.full() {
                let mut children = children_of(&node).into_iter();
                let Some(first) = children.next() else {
                    folder = folder.consume(node);
                    break;
                };
                let parent = mem::replace(&mut node, first);
                if !PARENT_FIRST {
                    path.push((children, Some(parent)));
                    continue;
                }
                folder = folder.consume(parent);
                // An only child leaves nothing to come back to, so a chain takes no memory.
                if children.size_hint().1 != Some(0) {
                    path.push((children, None));
                }
            }
        }
        folder
    }
}

impl<S, B, I, const PARENT_FIRST: bool> UnindexedProducer for Forest<'_, S, B, PARENT_FIRST>
where
    S: Send,
    B: Fn(&S) -> I + Sync,
    I: IntoIterator<Item = S>,
{
    type Item = S;

    fn split(mut self) -> (Self, Option<Self>) {
        if self.splits == MAX_SPLITS {
            return (self, None);
        }
        self.splits += 1;
        while let [only] = &self.roots[..] {
            let children = (self.children_of)(only);
            self.ancestors.append(&mut self.roots);
            self.roots.extend(children);
        }
        let mut back = Self { ancestors: Vec::new(), roots: Vec::new(), ..self };
        if !self.roots.is_empty() {
            back.roots = self.roots.split_off(self.roots.len() / 2);
        } else if self.ancestors.len() > 1 {
            back.ancestors = self.ancestors.split_off(self.ancestors.len() / 2);
        } else {
            return (self, None);
        }
        if !PARENT_FIRST {
            // The nodes nearest the root come last.
            mem::swap(&mut self.ancestors, &mut back.ancestors);
        }
        (self, Some(back))
    }

    fn fold_with<F: Folder<S>>(mut self, mut folder: F) -> F {
        if PARENT_FIRST {
            folder = folder.consume_iter(self.ancestors.drain(..));
        }
        folder = Self::descend(self.roots, self.children_of, folder);
        folder.consume_iter(self.ancestors.into_iter().rev())
    }
}
