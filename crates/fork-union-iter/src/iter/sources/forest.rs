//! Dividing and walking a tree of unknown shape. No walk recurses, so any depth fits the stack.
//!
//! A split cannot tell which side holds the bulk of the tree. So a walk that has lasted a while, and
//! whose thread has nothing else on offer, divides what is left of it again.

use std::mem;

use fork_union_core::clock::Moment;

use super::split;
use crate::iter::ParallelIterator;
use crate::iter::plumbing::{Folder, Reducer, UnindexedConsumer};
use crate::runtime::{current_num_threads, has_spare_work};

/// Only a lopsided tree nests its splits deeper than this. There each split may shed a single leaf,
/// so later ones unfold more and more nodes first, twice as many every [`SPLITS_PER_DOUBLING`].
const PLAIN_SPLITS: u32 = 48;
const SPLITS_PER_DOUBLING: u32 = 4;

/// Each split takes stack. By now one unfolds a million nodes.
const MAX_SPLITS: u32 = 128;

/// How many nodes a split guesses to be in a subtree.
const SUBTREE_WEIGHT: usize = 16;

/// A walk lasts this long before it divides again, which dwarfs the cost of doing so.
const SHORTEST_WALK_NANOS: u64 = 20_000;

/// A walk asks whether to divide after its first node, and then once in this many.
const NODES_PER_LOOK: usize = 16;

enum Entry<S> {
    /// A node whose children have their own entries.
    Node(S),
    Subtree(S),
}

impl<S> Entry<S> {
    fn weight(&self) -> usize {
        if matches!(self, Self::Node(_)) { 1 } else { SUBTREE_WEIGHT }
    }
}

/// Neighbouring nodes and subtrees, in the order of the walk.
pub(super) struct Forest<'a, S, B, const PARENT_FIRST: bool> {
    entries: Vec<Entry<S>>,
    children_of: &'a B,
    splits: u32,
}

impl<'a, S, B, I, const PARENT_FIRST: bool> Forest<'a, S, B, PARENT_FIRST>
where
    S: Send,
    B: Fn(&S) -> I + Sync,
    I: IntoIterator<Item = S>,
{
    pub(super) fn new(root: S, children_of: &'a B) -> Self {
        Self { entries: vec![Entry::Subtree(root)], children_of, splits: 0 }
    }

    pub(super) fn drive<C: UnindexedConsumer<S>>(self, consumer: C) -> C::Result {
        split(self, Self::split).flat_map(Walk).drive_unindexed(consumer)
    }

    /// Appends `root` and its children's subtrees in order, and returns those entries.
    fn unfold(&mut self, root: S) -> &[Entry<S>] {
        let start = self.entries.len();
        let children = (self.children_of)(&root).into_iter().map(Entry::Subtree);
        if PARENT_FIRST {
            self.entries.push(Entry::Node(root));
            self.entries.extend(children);
        } else {
            self.entries.extend(children);
            self.entries.push(Entry::Node(root));
        }
        &self.entries[start..]
    }

    /// Unfolds the last subtree, again and again, until the forest weighs `wanted` or has none left.
    fn grow(&mut self, mut weight: usize, wanted: usize) -> usize {
        let mut last_nodes = Vec::new();
        while weight < wanted {
            match self.entries.pop() {
                Some(Entry::Subtree(root)) => {
                    weight += weight_of(self.unfold(root));
                    weight -= SUBTREE_WEIGHT;
                }
                Some(node) => last_nodes.push(node),
                None => break,
            }
        }
        self.entries.extend(last_nodes.into_iter().rev());
        weight
    }

    fn split(mut self) -> (Self, Option<Self>) {
        if self.splits == MAX_SPLITS {
            return (self, None);
        }
        self.splits += 1;
        let mut weight = weight_of(&self.entries);
        if weight < 2 * SUBTREE_WEIGHT {
            let doublings = self.splits.saturating_sub(PLAIN_SPLITS) / SPLITS_PER_DOUBLING;
            weight = self.grow(weight, (2 * SUBTREE_WEIGHT) << doublings);
        }
        if self.entries.len() < 2 {
            return (self, None);
        }
        let (mut middle, mut front_weight) = (1, self.entries[0].weight());
        while 2 * front_weight + self.entries[middle].weight() < weight {
            front_weight += self.entries[middle].weight();
            middle += 1;
        }
        let back = Self { entries: self.entries.split_off(middle), ..self };
        (self, Some(back))
    }

    /// Feeds `folder` depth first, and leaves in the forest whatever should be divided again.
    fn walk<F: Folder<S>>(&mut self, mut folder: F) -> F {
        let mut lookout = Lookout { began: Moment::now(), nodes_to_look: 1, splits: self.splits };
        let mut entries = mem::take(&mut self.entries).into_iter();
        // The unvisited children of each open node, and the node itself if it is still to come.
        let mut path: Vec<(I::IntoIter, Option<S>)> = Vec::new();
        let first_child = 'walk: loop {
            if folder.full() {
                return folder;
            }
            let next = match path.last_mut() {
                Some((children, _)) => match children.next() {
                    Some(child) => Entry::Subtree(child),
                    None => match path.pop() {
                        Some((_, Some(parent))) => Entry::Node(parent),
                        _ => continue,
                    },
                },
                None => match entries.next() {
                    Some(entry) => entry,
                    None => return folder,
                },
            };
            let node = match next {
                Entry::Node(node) => node,
                Entry::Subtree(mut node) => loop {
                    let mut children = (self.children_of)(&node).into_iter();
                    if folder.full() {
                        return folder;
                    }
                    let Some(first) = children.next() else { break node };
                    let parent = mem::replace(&mut node, first);
                    if !PARENT_FIRST {
                        path.push((children, Some(parent)));
                        continue;
                    }
                    // An only child leaves nothing to come back to, so a chain takes no memory.
                    if children.size_hint().1 != Some(0) {
                        path.push((children, None));
                    }
                    folder = folder.consume(parent);
                    if folder.full() || lookout.should_divide() {
                        break 'walk Some(node);
                    }
                },
            };
            folder = folder.consume(node);
            if lookout.should_divide() {
                break None;
            }
        };
        if !folder.full() {
            self.entries.extend(first_child.map(Entry::Subtree));
            for (children, parent) in path.into_iter().rev() {
                self.entries.extend(children.map(Entry::Subtree).chain(parent.map(Entry::Node)));
            }
            self.entries.extend(entries);
        }
        folder
    }
}

/// Tells a walk when other threads may be waiting for a part of it.
struct Lookout {
    began: Moment,
    nodes_to_look: usize,
    splits: u32,
}

impl Lookout {
    #[inline]
    fn should_divide(&mut self) -> bool {
        self.nodes_to_look -= 1;
        if self.nodes_to_look > 0 {
            return false;
        }
        self.nodes_to_look = NODES_PER_LOOK;
        self.splits < MAX_SPLITS
            && !has_spare_work()
            && Moment::now().nanos_since(self.began) > SHORTEST_WALK_NANOS
            && current_num_threads() > 1
    }
}

fn weight_of<S>(entries: &[Entry<S>]) -> usize {
    entries.iter().map(Entry::weight).sum()
}

/// The nodes of a forest that has been divided enough for now.
struct Walk<F>(F);

impl<S, B, I, const PARENT_FIRST: bool> ParallelIterator for Walk<Forest<'_, S, B, PARENT_FIRST>>
where
    S: Send,
    B: Fn(&S) -> I + Sync,
    I: IntoIterator<Item = S>,
{
    type Item = S;

    fn drive_unindexed<C: UnindexedConsumer<S>>(self, consumer: C) -> C::Result {
        let Self(mut forest) = self;
        let walked = forest.walk(consumer.split_off_left().into_folder()).complete();
        if forest.entries.is_empty() {
            return walked;
        }
        consumer.to_reducer().reduce(walked, forest.drive(consumer))
    }
}
