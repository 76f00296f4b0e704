//! Connected components by label propagation: rounds of one uneven loop with scattered reads.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use bench_harness::protocol::Request;
use bench_harness::{Spec, scramble};

use super::{Workload, share};
use crate::abilities::Loops;

pub(crate) const COMPONENTS: Spec = Spec {
    max_size: 1 << 24,
    ..Spec::new("components", "Label propagation in a graph of this many vertices", &[512, 16_384])
};

const COMMUNITIES: usize = 16;
/// Communities are linked in chains of this many, and a label takes a few rounds to cross each.
const CHAIN: usize = 4;
const EDGES_A_VERTEX: usize = 4;

/// Each vertex's neighbours. The first few vertices of a community are its hubs.
fn graph(vertices: usize) -> Vec<Vec<u32>> {
    let mut neighbours = vec![Vec::new(); vertices];
    let mut link = |a: usize, b: usize| {
        neighbours[a].push(b as u32);
        neighbours[b].push(a as u32);
    };
    let communities = COMMUNITIES.min(vertices);
    for (community, members) in (0..communities).map(share(vertices, communities)).enumerate() {
        for edge in members.start * EDGES_A_VERTEX..members.end * EDGES_A_VERTEX {
            let draw = (scramble(edge as u64) >> 11) as f64 / (1_u64 << 53) as f64;
            let offset = (draw.powi(3) * members.len() as f64) as usize;
            link(edge / EDGES_A_VERTEX, members.start + offset);
        }
        if community % CHAIN > 0 {
            link(members.start - 1, members.end - 1);
        }
    }
    neighbours
}

/// The label of a vertex is the largest vertex that it is known to reach.
pub(crate) struct Components {
    neighbours: Vec<Vec<u32>>,
    labels: Vec<u32>,
    next: Vec<u32>,
}

impl Components {
    pub(crate) fn new(request: &Request) -> Self {
        let labels = vec![0; request.size];
        Self { neighbours: graph(request.size), next: labels.clone(), labels }
    }

    /// The final labels by another method: a search from each vertex, largest first.
    fn searched(&self) -> Vec<Option<u32>> {
        let mut labels = vec![None; self.neighbours.len()];
        for root in (0..labels.len() as u32).rev() {
            let mut reached = vec![root];
            while let Some(vertex) = reached.pop() {
                if labels[vertex as usize].is_none() {
                    labels[vertex as usize] = Some(root);
                    reached.extend(&self.neighbours[vertex as usize]);
                }
            }
        }
        labels
    }
}

impl<P: Loops> Workload<P> for Components {
    fn step(&mut self, pool: &mut P) {
        self.labels.iter_mut().zip(0..).for_each(|(label, vertex)| *label = vertex);
        // Relaxed is enough, because the end of the loop orders every store before the next look.
        let mut changed = AtomicBool::new(true);
        while mem::take(changed.get_mut()) {
            let (neighbours, labels, changed) = (&*self.neighbours, &*self.labels, &changed);
            pool.for_each_dynamic(&mut self.next, move |vertex, next: &mut u32| {
                let around = neighbours[vertex].iter().map(|&other| labels[other as usize]);
                *next = around.fold(labels[vertex], u32::max);
                // Read first, so that threads share the flag's cache line and do not fight over it.
                if *next != labels[vertex] && !changed.load(Ordering::Relaxed) {
                    changed.store(true, Ordering::Relaxed);
                }
            });
            mem::swap(&mut self.labels, &mut self.next);
        }
    }

    fn check(&mut self, _: &mut P) -> Result<()> {
        let agree = self.labels.iter().copied().map(Some).eq(self.searched());
        ensure!(agree, "the labels are not those that a search finds");
        Ok(())
    }
}
