//! Choosing CPUs by the machine's sockets, caches and cores, as hwloc reports them.

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::sync::Arc;
use std::{fmt, io, iter};

use hwlocality::object::TopologyObject;
use hwlocality::object::types::ObjectType;

use super::placement::affinity_mask;

/// Some of a machine's CPUs, with what they share. See [`Builder::topology`](super::Builder::topology).
///
/// ```
/// use fork_union_core::{ThreadPool, Topology};
///
/// let machine = Topology::detect()?;
/// let mut pools = Vec::new();
/// for node in machine.nodes() {
///     pools.push(ThreadPool::builder().topology(&node).build()?);
/// }
/// assert!(!pools.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Topology {
    /// In depth-first order, so the CPUs of each socket, cache and core are adjacent.
    cpus: Arc<[Cpu]>,
}

#[derive(Clone)]
struct Cpu {
    /// The OS's number for it.
    id: usize,
    /// Its place in depth-first order.
    position: usize,
    /// The objects that contain it, from the whole machine down to itself.
    path: Vec<u64>,
    /// The innermost of those that has memory of its own.
    node: Option<u64>,
    /// How many usable CPUs of its core come before it.
    sibling: usize,
    /// Higher on faster kinds of core.
    speed: usize,
}

impl Topology {
    /// The CPUs in the calling thread's affinity mask.
    ///
    /// # Errors
    /// If hwloc cannot describe the machine.
    pub fn detect() -> io::Result<Self> {
        let machine = hwlocality::Topology::new().map_err(io::Error::other)?;
        let mask = affinity_mask();
        Ok(Self::read(&machine, |id| mask.as_ref().is_none_or(|mask| mask.contains(&id))))
    }

    fn read(machine: &hwlocality::Topology, usable: impl Fn(usize) -> bool) -> Self {
        let kinds: Vec<_> = machine.cpu_kinds().into_iter().flatten().collect();
        let identity = TopologyObject::global_persistent_index;
        let mut cpus = Vec::new();
        let (mut previous_core, mut sibling) = (None, 0);
        for unit in machine.objects_with_type(ObjectType::PU) {
            let Some(id) = unit.os_index().filter(|&id| usable(id)) else { continue };
            let core = unit.first_ancestor_with_type(ObjectType::Core).map(identity);
            sibling = if core.is_some() && core == previous_core { sibling + 1 } else { 0 };
            previous_core = core;

            let mut outwards = iter::once(unit).chain(unit.ancestors());
            let mut path: Vec<_> = outwards.clone().map(identity).collect();
            path.reverse();
            let node = outwards.find(|object| object.memory_arity() > 0).map(identity);
            // hwloc's "efficiency" ranks by performance.
            let kind = kinds.iter().find(|kind| kind.cpuset.is_set(id));
            let speed = kind.and_then(|kind| kind.efficiency).unwrap_or(0);
            cpus.push(Cpu { id, position: cpus.len(), path, node, sibling, speed });
        }
        Self { cpus: cpus.into() }
    }

    /// How many CPUs it has, counting each hardware thread.
    pub fn cpu_count(&self) -> usize {
        self.cpus.len()
    }

    /// Its CPUs, divided by the NUMA node that is nearest to them. Nodes without one are left out.
    pub fn nodes(&self) -> Vec<Self> {
        let nodes = self.cpus.chunk_by(|a, b| a.node == b.node);
        nodes.map(|cpus| Self { cpus: cpus.into() }).collect()
    }

    /// The CPU for each of `threads` seats.
    ///
    /// Each core gets one thread before any gets two, and fast cores come before slow ones. Threads
    /// too few for all the best cores take as few sockets and caches as hold them, in even parts.
    /// Seats that share a core, a cache or a socket are adjacent.
    pub fn cpus(&self, threads: usize) -> Vec<usize> {
        let rank = |cpu: &Cpu| (cpu.sibling, Reverse(cpu.speed));
        let mut ranked: Vec<_> = self.cpus.iter().collect();
        ranked.sort_by_key(|cpu| rank(cpu));
        let tiers: Vec<_> = ranked.chunk_by(|a, b| rank(a) == rank(b)).collect();

        let mut chosen = Vec::new();
        for tier in tiers.iter().cycle() {
            let count = tier.len().min(threads - chosen.len());
            if count == 0 {
                break;
            }
            // After a full tier every group is in use already, and is kept level with the others.
            let pack = chosen.is_empty();
            choose(tier, 0, count, pack, &mut chosen);
        }
        chosen.sort_by_key(|cpu| cpu.position);
        chosen.iter().map(|cpu| cpu.id).collect()
    }
}

/// Adds `count` of `cpus` to `chosen`, evenly from their groups at `depth`, or with `pack` from the
/// fewest groups that suffice. Even parts put the middle of a range of seats between two groups,
/// which is where the fork tree cuts it.
fn choose<'a>(cpus: &[&'a Cpu], depth: usize, count: usize, pack: bool, chosen: &mut Vec<&'a Cpu>) {
    if count == 0 || count == cpus.len() {
        return chosen.extend(&cpus[..count]);
    }
    let mut groups: Vec<_> = cpus.chunk_by(|a, b| a.path[depth] == b.path[depth]).collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    if pack {
        let (mut needed, mut room) = (0, 0);
        while room < count {
            room += groups[needed].len();
            needed += 1;
        }
        groups.truncate(needed);
    }
    // Smallest first, so that what a group has no room for falls to the larger ones.
    let mut left = count;
    for (larger, group) in groups.iter().enumerate().rev() {
        let part = group.len().min(left / (larger + 1));
        choose(group, depth + 1, part, pack, chosen);
        left -= part;
    }
}

impl fmt::Debug for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Topology").field("cpus", &self.cpus(self.cpu_count())).finish()
    }
}
