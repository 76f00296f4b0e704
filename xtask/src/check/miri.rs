//! `cargo xtask miri`: the tests that reach unsafe code, under Miri.

use std::process::Command;

use anyhow::{Context, Result};
use clap::{Args, value_parser};

use super::{execute, output_of};
use crate::workspace::root;

/// The pool, `collect`, drain and owned iteration, and the sorts.
const TESTS: [&str; 4] = [
    "--package fork-union-core --test pool",
    "--package fork-union-iter --test adapters -- collecting:: foreign:: ownership::",
    "--package fork-union-iter --test sources -- owned::",
    "--package fork-union-iter --test sort",
];

/// Threads of a dropped facade pool may outlive a test, and proptest asks for the working directory.
const FLAGS: &str = "-Zmiri-ignore-leaks -Zmiri-disable-isolation";

#[derive(Args)]
pub(crate) struct Options {
    /// How many thread schedules to try. Each takes about an hour of one core
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    seeds: u32,
    /// The rustup toolchain that has Miri
    #[arg(long, default_value = "nightly")]
    toolchain: String,
}

pub(crate) fn run(Options { seeds, toolchain }: &Options) -> Result<()> {
    let miri = |arguments: &str| {
        let mut miri = Command::new("rustup");
        miri.args(["run", toolchain, "cargo", "miri"]).args(arguments.split_whitespace());
        miri.current_dir(root()).env("MIRIFLAGS", format!("{FLAGS} -Zmiri-many-seeds=0..{seeds}"));
        // Interpreted, one backtrace takes minutes.
        miri.env("RUST_BACKTRACE", "0");
        miri
    };
    output_of(&mut miri("--version")).with_context(|| {
        format!("Miri is missing: run `rustup toolchain install {toolchain} -c miri -c rust-src`")
    })?;
    TESTS.iter().try_for_each(|tests| execute(&mut miri(&format!("test {tests}"))))
}
