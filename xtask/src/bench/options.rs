//! The command line.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum};

use super::suites::{self, Charts, Suite};

const EXAMPLES: &str = "\
Examples:
  cargo xtask bench
  cargo xtask bench --workload nbody --backend core,rayon --size 256 --rounds 15
  cargo xtask bench --suite programs --workload quiet
  cargo xtask bench --peers --markdown
  cargo xtask bench --suite api --workload collect/filter
  cargo xtask bench --workload sum --sweep size --charts target/charts";

/// Bounds that catch a slip of the keyboard before it exhausts the machine.
const MAX_THREADS: u64 = 1_024;
const MAX_BLOCKS: u64 = 1 << 20;
const MAX_MILLIS: u64 = 60_000;

#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Options {
    /// What to measure
    #[arg(long, value_enum, default_value = "pool")]
    pub(super) suite: &'static Suite,

    /// Add other thread pools
    #[arg(long)]
    pub(super) peers: bool,

    /// Only the workload of this name or, if there is none, those whose names contain it
    #[arg(short, long, value_name = "NAME", value_delimiter = ',')]
    pub(super) workload: Vec<String>,

    /// Only these backends. Naming a peer builds it
    #[arg(short, long, value_name = "NAME", value_delimiter = ',')]
    pub(super) backend: Vec<String>,

    /// Input sizes [default: each workload's own]
    #[arg(short, long, value_name = "N", value_delimiter = ',', value_parser = count(u32::MAX.into()))]
    pub(super) size: Vec<usize>,

    /// Thread counts [default: one for each available core]
    #[arg(short, long, value_name = "N", value_delimiter = ',', value_parser = count(MAX_THREADS))]
    pub(super) threads: Vec<usize>,

    /// Blocks that a sum is cut into [default: one for each thread]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = count(MAX_BLOCKS))]
    pub(super) blocks: Vec<usize>,

    /// Run a range of values along these axes
    #[arg(long, value_enum, value_name = "AXIS", value_delimiter = ',')]
    pub(super) sweep: Vec<Axis>,

    /// Steps in each measurement [default: as many as fit in --millis]
    #[arg(short, long, value_name = "N", value_parser = count(u32::MAX.into()))]
    pub(super) iterations: Option<usize>,

    /// Length of each measurement [default: the suite's own, 6 to 30]
    #[arg(long, value_name = "N", value_parser = count(MAX_MILLIS), conflicts_with = "iterations")]
    millis: Option<usize>,

    /// Measurements of each backend, taken in turn [default: the suite's own, 1 to 5]
    #[arg(short, long, value_name = "N", value_parser = count(u16::MAX.into()))]
    rounds: Option<usize>,

    /// Leave threads for the operating system to place
    #[arg(long)]
    no_pin: bool,

    /// Give up on a measurement that overruns by this long
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = count(u32::MAX.into()))]
    pub(super) timeout: usize,

    /// Print the tables as Markdown
    #[arg(long)]
    pub(super) markdown: bool,

    /// Write the results as JSON to a file or, with none given, in place of the tables
    #[arg(long, value_name = "FILE")]
    pub(super) json: Option<Option<PathBuf>>,

    /// Draw speed-up along each axis that has several values, as SVG files in this directory
    #[arg(long, value_name = "DIRECTORY")]
    pub(super) charts: Option<PathBuf>,

    /// Put the suite's figures in its page under docs/
    #[arg(long, conflicts_with_all = ["list", "build_only"])]
    pub(super) update_docs: bool,

    /// List the suite's workloads and backends, and measure nothing
    #[arg(long)]
    pub(super) list: bool,

    /// Build the suite's programs, and measure nothing
    #[arg(long, conflicts_with = "list")]
    pub(super) build_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Axis {
    Size,
    Threads,
    Blocks,
}

fn count(max: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=max)
}

impl Options {
    /// Rejects combinations of options that are each fine alone.
    pub(super) fn validate(&self) -> Result<()> {
        let Suite { name, peers, charts, .. } = self.suite;
        let with_peers = suites::with_peers().join(" or ");
        ensure!(!self.peers || !peers.is_empty(), "--peers applies only to --suite {with_peers}");
        ensure!(
            self.charts.is_none() || *charts != Charts::Nothing,
            "--suite {name} has no charts"
        );
        ensure!(self.workload.iter().all(|name| !name.is_empty()), "--workload needs a name");
        let given = [
            (Axis::Size, "size", &self.size),
            (Axis::Threads, "threads", &self.threads),
            (Axis::Blocks, "blocks", &self.blocks),
        ];
        for (axis, name, values) in given {
            let swept = self.sweep.contains(&axis);
            ensure!(!swept || values.is_empty(), "give either --{name} or --sweep {name}");
        }
        Ok(())
    }

    pub(super) fn pins(&self) -> bool {
        self.suite.pins && !self.no_pin
    }

    pub(super) fn millis(&self) -> u64 {
        self.millis.unwrap_or(self.suite.millis) as u64
    }

    pub(super) fn rounds(&self) -> usize {
        self.rounds.unwrap_or(self.suite.rounds)
    }

    pub(super) fn wants_backend(&self, name: &str) -> bool {
        self.backend.is_empty() || self.backend.iter().any(|wanted| wanted == name)
    }
}
