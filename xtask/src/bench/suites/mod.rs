//! The suites. Each is a file that defines a [`Suite`], and a place in [`ALL`].

use anyhow::Result;
use bench_harness::protocol::Probe;
use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::build::Built;
use super::options::Options;
use super::report::Page;
use super::results::Row;

mod api;
mod costs;
mod extras;
mod pool;
mod programs;

const ALL: &[&Suite] =
    &[&pool::SUITE, &programs::SUITE, &api::SUITE, &extras::SUITE, &costs::SUITE];

/// A set of workloads: what runs them, how they are measured and how they are shown.
#[derive(Debug)]
pub(super) struct Suite {
    /// What `--suite` takes, and the name of its section in `page`.
    pub(super) name: &'static str,
    pub(super) about: &'static str,
    /// Builds the programs, which list the workloads and backends.
    pub(super) build: fn(&Options) -> Result<Built>,
    /// Writes what a run prints.
    pub(super) report: fn(&mut Page<'_>),
    /// Writes the shorter form that `--update-docs` keeps.
    pub(super) summary: fn(&mut Page<'_>),
    /// Where `--update-docs` keeps it.
    pub(super) page: &'static str,
    pub(super) probe: Probe,
    /// The default of `--millis`.
    pub(super) millis: usize,
    /// The default of `--rounds`.
    pub(super) rounds: usize,
    /// Whether threads are pinned, unless `--no-pin` is given.
    pub(super) pins: bool,
    /// The backends that are built only for `--peers`, or when named.
    pub(super) peers: &'static [&'static str],
    /// The backends that are always built, but run only when named.
    pub(super) on_request: &'static [&'static str],
    pub(super) own_workload: Option<OwnWorkload>,
    pub(super) charts: Charts,
}

/// A workload that xtask measures itself, with no benchmark program.
#[derive(Clone, Copy, Debug)]
pub(super) struct OwnWorkload {
    pub(super) name: &'static str,
    pub(super) measure: fn(&Options) -> Result<Vec<Row>>,
}

/// What `--charts` draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Charts {
    Nothing,
    EachWorkload,
    /// The geometric mean of all workloads.
    Mean,
}

impl Suite {
    /// A suite of pinned timings, whose whole report goes into the docs.
    const fn new(
        name: &'static str,
        about: &'static str,
        build: fn(&Options) -> Result<Built>,
        report: fn(&mut Page<'_>),
    ) -> Self {
        Self {
            name,
            about,
            build,
            report,
            summary: report,
            page: "docs/benchmarks.md",
            probe: Probe::Time,
            millis: 30,
            rounds: 5,
            pins: true,
            peers: &[],
            on_request: &[],
            own_workload: None,
            charts: Charts::EachWorkload,
        }
    }
}

/// The names of the suites that have peers.
pub(super) fn with_peers() -> Vec<&'static str> {
    ALL.iter().filter(|suite| !suite.peers.is_empty()).map(|suite| suite.name).collect()
}

impl ValueEnum for &'static Suite {
    fn value_variants<'a>() -> &'a [Self] {
        ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name).help(self.about))
    }
}
