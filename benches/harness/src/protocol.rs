//! The messages between `cargo xtask bench` and a benchmark program.
//!
//! The program gets a [`Command`] as JSON in its one argument and prints its answer as JSON. It
//! exits as soon as its standard input closes, so it cannot outlive whoever started it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What a benchmark program is asked to do.
#[derive(Debug, Serialize, Deserialize)]
pub enum Command {
    /// Answer with a [`Listing`] for each workload on each backend.
    List,
    /// Answer with a [`Sample`].
    Measure(Request),
    /// Print one line, then keep a core busy.
    Spin {
        /// The position of that core in the affinity mask, or `None` for any.
        core: Option<usize>,
    },
}

/// One workload on one backend.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listing {
    /// The workload's name.
    pub workload: String,
    /// The backend's name.
    pub backend: String,
    /// What the workload does, and what its size counts.
    pub about: String,
    /// The sizes to run when none is asked for.
    pub sizes: Vec<usize>,
    /// The largest size that the workload accepts.
    pub max_size: usize,
    /// Whether the workload reads [`Request::blocks`].
    pub takes_blocks: bool,
    /// The probes under which the workload says something.
    pub probes: Vec<Probe>,
}

/// The kind of cost to measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Probe {
    /// How long a step takes.
    Time,
    /// How much a step allocates.
    Heap,
}

/// One measurement to make.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// The workload's name.
    pub workload: String,
    /// The backend's name.
    pub backend: String,
    /// The size of the input.
    pub size: usize,
    /// How many threads run at once.
    pub threads: usize,
    /// How many blocks a loop is cut into.
    pub blocks: usize,
    /// Whether to pin threads to cores.
    pub pin: bool,
    /// The kind of cost to measure.
    pub probe: Probe,
    /// About how long to measure for.
    pub millis: u64,
    /// An exact number of steps to measure, which overrides `millis`.
    pub iterations: Option<u64>,
}

impl Request {
    /// A brief, unpinned timing with a block for each thread.
    pub fn new(workload: &str, backend: &str, size: usize, threads: usize) -> Self {
        Self {
            workload: workload.to_owned(),
            backend: backend.to_owned(),
            size,
            threads,
            blocks: threads,
            pin: false,
            probe: Probe::Time,
            millis: 1,
            iterations: None,
        }
    }
}

/// A measured quantity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// The time of a step.
    Nanos,
    /// The CPU time of a step, on all threads together.
    CpuNanos,
    /// The 99th percentile of single steps, one reading of the clock included.
    P99Nanos,
    /// The fraction of the blocks that ran on threads other than the caller's.
    WorkerShare,
    /// The process's CPU time as a fraction of one core.
    CpuShare,
    /// Allocations and reallocations in a warm step.
    Allocations,
    /// The most that a step added to the heap.
    PeakBytes,
    /// What the first step left on the heap.
    RetainedBytes,
    /// The size of an executable.
    BinaryBytes,
}

/// The outcome of a [`Request`] whose answer passed its own check.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sample {
    /// What was measured.
    pub values: BTreeMap<Metric, f64>,
    /// Whether pinning was asked for and some thread went without.
    pub unpinned: bool,
    /// A hash of the answer, where only another program's can show it to be right.
    pub digest: Option<u64>,
}
