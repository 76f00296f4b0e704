//! Which CPU each of a pool's threads runs on.

#[cfg(windows)]
mod windows;

use std::num::NonZero;
use std::sync::Arc;

use core_affinity::CoreId;

use super::{Error, MAX_THREADS};

/// The CPUs that a builder was told to use.
#[derive(Clone, Debug)]
pub(super) enum Cpus {
    List(Arc<[usize]>),
    #[cfg(feature = "hwlocality")]
    Topology(super::Topology),
}

/// A builder's options about CPUs.
#[derive(Clone, Debug, Default)]
pub(super) struct Placement {
    /// Whether to pin in the mask's order when there are no `cpus`.
    pub(super) pin: bool,
    pub(super) cpus: Option<Cpus>,
}

impl Placement {
    /// The thread count of a builder that was given none. An empty list counts as one CPU, so that
    /// the error is about the list.
    pub(super) fn default_threads(&self) -> usize {
        match &self.cpus {
            None => available_cpus(),
            Some(Cpus::List(list)) => list.len().max(1),
            #[cfg(feature = "hwlocality")]
            Some(Cpus::Topology(topology)) => topology.cpu_count().clamp(1, available_cpus()),
        }
    }

    /// The CPU of each of `threads` seats, or nothing if they are not pinned.
    pub(super) fn assign(&self, threads: usize) -> Result<Vec<CoreId>, Error> {
        let list = match &self.cpus {
            None if self.pin => affinity_mask().unwrap_or_default(),
            None => Vec::new(),
            Some(Cpus::List(list)) => checked(list)?,
            #[cfg(feature = "hwlocality")]
            Some(Cpus::Topology(topology)) => checked(&topology.cpus(threads))?,
        };
        Ok(list.into_iter().cycle().take(threads).map(|id| CoreId { id }).collect())
    }
}

/// `list` if the mask allows all of it. A system that reports no mask cannot pin, and gets nothing.
fn checked(list: &[usize]) -> Result<Vec<usize>, Error> {
    if list.is_empty() {
        return Err(Error::NoCpus);
    }
    let Some(mask) = affinity_mask() else { return Ok(Vec::new()) };
    match list.iter().find(|cpu| !mask.contains(cpu)) {
        Some(&cpu) => Err(Error::CpuOutsideMask { cpu }),
        None => Ok(list.to_vec()),
    }
}

/// The CPUs that the calling thread may run on, in ascending order.
pub(super) fn affinity_mask() -> Option<Vec<usize>> {
    let cores = core_affinity::get_core_ids()?;
    // Windows reports an empty mask for a process that spans processor groups.
    (!cores.is_empty()).then(|| cores.iter().map(|core| core.id).collect())
}

/// How many CPUs the calling thread may run on. Reading a quota would triple the time of a build.
pub(super) fn cpus_in_mask() -> usize {
    let mask = if cfg!(any(simulated, loom, miri)) { None } else { affinity_mask() };
    mask.map_or_else(available_cpus, |mask| mask.len())
}

/// How many CPUs the calling thread's mask and quota allow, or 1 if that is unknown.
pub(super) fn available_cpus() -> usize {
    let cpus = crate::sys::process::available_parallelism().map_or(1, NonZero::get);
    #[cfg(windows)]
    let cpus = windows::cpu_limit().map_or(cpus, |limit| limit.min(cpus));
    cpus.min(MAX_THREADS)
}
