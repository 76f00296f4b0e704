//! `cargo xtask cross`: type-checks the libraries for platforms that cannot run here.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::Args;

use super::{LIBRARIES, ask_rustc, cargo, execute};

#[derive(Args)]
pub(crate) struct Options {
    /// The targets to check
    #[arg(default_values = [
        "aarch64-unknown-linux-gnu",
        "aarch64-apple-darwin",
        "x86_64-pc-windows-msvc",
        "wasm32-unknown-unknown",
    ])]
    targets: Vec<String>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let mut check = cargo(&format!("check {LIBRARIES} --features fork-union-core/allocator-api2"));
    let mut missing = Vec::new();
    for target in &options.targets {
        check.args(["--target", target]);
        if !Path::new(&ask_rustc(&format!("target-libdir --target {target}"))?).is_dir() {
            missing.push(target.as_str());
        }
    }
    let missing = missing.join(" ");
    ensure!(
        missing.is_empty(),
        "this toolchain lacks the standard library of a target: run `rustup target add {missing}`"
    );
    // Code that one platform leaves unused shows only as a warning.
    execute(check.env("RUSTFLAGS", "-D warnings"))
}
