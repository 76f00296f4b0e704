//! petgraph runs a search from every node, and collects all their results into one hash map.

use bench_harness::scramble;
use petgraph::algo::johnson::parallel_johnson;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::{Program, hash};

const EDGES_A_NODE: usize = 6;

pub(super) struct AllPairs {
    graph: DiGraph<(), i32>,
    digest: u64,
}

impl Program for AllPairs {
    const CRATE: &str = "petgraph";
    const ABOUT: &str = "All shortest paths in a graph of this many nodes";
    const SIZES: &[usize] = &[16, 192];
    const MAX_SIZE: usize = 1 << 12;

    fn new(nodes: usize) -> Self {
        let edge = |index: usize| {
            let bits = scramble(index as u64);
            let [from, to] = [index / EDGES_A_NODE, bits as usize % nodes].map(NodeIndex::new);
            (from, to, (bits >> 56) as i32)
        };
        Self { graph: DiGraph::from_edges((0..nodes * EDGES_A_NODE).map(edge)), digest: 0 }
    }

    fn step(&mut self) {
        let lengths = parallel_johnson(&self.graph, |edge| *edge.weight());
        // A sum, because the map's order changes from one call to the next.
        self.digest = (lengths.expect("no edge is negative").into_iter())
            .map(|((from, to), length)| (from.index() * 3 + to.index()) as u64 * length as u64)
            .sum();
    }

    fn answer(&self) -> u64 {
        hash(self.digest)
    }
}
