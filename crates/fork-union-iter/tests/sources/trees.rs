use crate::support::{on_shared_pools, same, seeded};
use fork_union_iter::iter::{split, walk_tree, walk_tree_postfix, walk_tree_prefix};
use fork_union_iter::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;
use std::ops::Range;

/// The children of each node of a tree that has chains as well as bushes. Node 0 is the root.
fn tree() -> impl Strategy<Value = Vec<Vec<usize>>> {
    vec(prop_oneof![Just(0), 0..100_usize], 0..80).prop_map(|distances| {
        let mut children = vec![Vec::new(); distances.len() + 1];
        for (last, distance) in distances.into_iter().enumerate() {
            children[last - distance % (last + 1)].push(last + 1);
        }
        children
    })
}

fn walk(tree: &[Vec<usize>], node: usize, parent_first: bool) -> Vec<usize> {
    let mut nodes = Vec::from_iter(tree[node].iter().flat_map(|&it| walk(tree, it, parent_first)));
    nodes.insert(if parent_first { 0 } else { nodes.len() }, node);
    nodes
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn walks_keep_their_order(tree in tree()) {
        let children_of = |&node: &usize| tree[node].clone();
        let of_unknown_count = |&node: &usize| tree[node].iter().flat_map(|&child| vec![child]);
        on_shared_pools(|| {
            same(walk_tree_prefix(0, children_of), walk(&tree, 0, true));
            same(walk_tree_prefix(0, of_unknown_count), walk(&tree, 0, true));
            same(walk_tree_postfix(0, children_of), walk(&tree, 0, false));
            same(walk_tree_postfix(0, of_unknown_count), walk(&tree, 0, false));
            let mut nodes: Vec<_> = walk_tree(0, children_of).collect();
            nodes.sort_unstable();
            assert_eq!(nodes, Vec::from_iter(0..tree.len()));
        });
    }

    #[test]
    fn split_pieces_cover_the_whole_in_order(len in 0..200_usize) {
        let cut_a_third = |range: Range<usize>| match range.start + range.len() / 3 {
            cut if cut == range.start => (range, None),
            cut => (range.start..cut, Some(cut..range.end)),
        };
        on_shared_pools(|| same(split(0..len, cut_a_third).flatten_iter(), 0..len));
    }
}

#[test]
fn deep_trees_do_not_overflow_the_stack() {
    const DEPTH: u32 = 100_000;
    // A spine of even numbers, bare or with an odd leaf before or after each next vertebra.
    for steps in [&[2][..], &[1, 2], &[2, 1]] {
        let children_of = |&node: &u32| {
            let steps = if node % 2 == 0 && node < 2 * DEPTH { steps } else { &[] };
            steps.iter().map(move |step| node + step)
        };
        let nodes = 1 + steps.len() * DEPTH as usize;
        on_shared_pools(|| {
            assert_eq!(walk_tree_prefix(0, children_of).count(), nodes);
            assert_eq!(walk_tree_postfix(0, children_of).count(), nodes);
        });
    }
}
