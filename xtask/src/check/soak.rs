//! `cargo xtask soak`: the program in `checks/soak`.

use anyhow::Result;
use clap::Args;

use super::{cargo, execute};

#[derive(Args)]
pub(crate) struct Options {
    /// How long to keep starting rounds. 0 runs just one
    #[arg(long, value_name = "N", default_value_t = 60)]
    pub(super) seconds: u64,
    /// The first round's seed, such as the one that a failure printed [default: random]
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u64>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let mut soak = cargo("run --package soak --profile checked --");
    soak.args([Some(options.seconds), options.seed].iter().flatten().map(u64::to_string));
    execute(&mut soak)
}
