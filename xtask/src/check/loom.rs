//! `cargo xtask loom`: the models in the core's `verification` folder.

use std::process::Command;

use anyhow::Result;
use clap::Args;

use super::{cargo, execute};
use crate::workspace::root;

#[derive(Args, Default)]
pub(crate) struct Options {
    /// Run only the models whose name contains this
    filter: Option<String>,
    /// Explore up to N preemptions, in place of each model's own bound. Each one more takes far longer
    #[arg(long, value_name = "N")]
    preemptions: Option<u8>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let mut test = cargo("test --package fork-union-core --lib --release");
    test.args(&options.filter);
    test.envs(options.preemptions.map(|bound| ("LOOM_MAX_PREEMPTIONS", bound.to_string())));
    execute(configure(&mut test))
}

/// Swaps in loom's atomics. The flag changes every crate's build, so it gets its own directory.
pub(super) fn configure(cargo: &mut Command) -> &mut Command {
    cargo.env("RUSTFLAGS", "--cfg loom").env("CARGO_TARGET_DIR", root().join("target/loom"))
}
