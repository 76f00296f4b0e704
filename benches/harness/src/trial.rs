//! What a benchmark program offers for measuring.

use std::fmt;
use std::time::Duration;

use anyhow::Result;

use crate::Cores;
use crate::protocol::{Listing, Probe, Request};

/// The conditions under which a workload's steps are timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Back to back. The figure is the median over batches of steps.
    Warm,
    /// As `Warm`, and also one step at a time for the 99th percentile.
    Latency,
    /// Back to back. The figures are the mean wall time and the mean CPU time.
    Sustained,
    /// As `Sustained`, beside this many spinning processes per core. A median would hide the time
    /// slices that a pool loses.
    Crowded(usize),
    /// One step after each rest. The figure is the median step.
    Cold(Duration),
    /// One step after each rest. The figure is the CPU time used meanwhile.
    Idle(Duration),
}

impl Pace {
    /// How many spinning processes share each core.
    pub fn neighbours(self) -> usize {
        if let Self::Crowded(per_core) = self { per_core } else { 0 }
    }
}

/// The description of a workload.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    /// The name that `--workload` takes.
    pub name: &'static str,
    /// What a step does, and what the size counts.
    pub about: &'static str,
    /// The sizes to run when none is asked for.
    pub sizes: &'static [usize],
    /// The largest size at which the answer can be checked.
    pub max_size: usize,
    /// Whether the workload reads [`Request::blocks`].
    pub takes_blocks: bool,
    /// The probes under which the workload says something.
    pub probes: &'static [Probe],
    /// How its steps are timed.
    pub pace: Pace,
}

impl Spec {
    /// A workload that runs warm, under both probes.
    pub const fn new(name: &'static str, about: &'static str, sizes: &'static [usize]) -> Self {
        Self {
            name,
            about,
            sizes,
            max_size: u32::MAX as usize,
            takes_blocks: false,
            probes: &[Probe::Time, Probe::Heap],
            pace: Pace::Warm,
        }
    }
}

/// A workload that is ready to run, seen from the thread that calls it.
pub trait Steps {
    /// Runs `count` steps and returns how long they took.
    fn time(&mut self, count: u64) -> Duration;

    /// Fails if the backend's answer is wrong.
    fn check(&mut self) -> Result<()>;

    /// A hash of the answer, which must be the same on every backend.
    fn digest(&mut self) -> Option<u64> {
        None
    }

    /// The fraction of `count` steps' work that other threads ran, where the workload can tell.
    fn worker_share(&mut self, _count: u64) -> Option<f64> {
        None
    }
}

/// A started backend and a workload's input.
pub trait Trial {
    /// Calls `body` once, on the thread from which this backend is meant to be called.
    fn enter(&mut self, body: &mut (dyn FnMut(&mut dyn Steps) + Send));
}

type Prepare = dyn Fn(&Request, &Cores) -> Result<Box<dyn Trial>>;

/// One workload on one backend.
pub struct Entry {
    /// The workload.
    pub spec: Spec,
    /// The backend's name.
    pub backend: &'static str,
    /// Starts the backend and makes the input.
    pub prepare: Box<Prepare>,
}

impl Entry {
    pub(crate) fn listing(&self) -> Listing {
        Listing {
            workload: self.spec.name.to_owned(),
            backend: self.backend.to_owned(),
            about: self.spec.about.to_owned(),
            sizes: self.spec.sizes.to_vec(),
            max_size: self.spec.max_size,
            takes_blocks: self.spec.takes_blocks,
            probes: self.spec.probes.to_vec(),
        }
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.spec.name, self.backend)
    }
}
