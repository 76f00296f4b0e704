//! `cargo xtask tsan`: the libraries' tests and the soak under ThreadSanitizer.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use clap::Args;

use super::{LIBRARIES, ask_rustc, cargo, execute};

#[derive(Args)]
pub(crate) struct Options {
    /// Run only this test program, such as pool, adapters, sources or sort, and no soak
    #[arg(long, value_name = "NAME")]
    test: Option<String>,
    /// Run only the soak, for this many seconds
    #[arg(long, value_name = "SECONDS", conflicts_with = "test")]
    soak: Option<u64>,
}

const SOAK_SECONDS: u64 = 30;

pub(crate) fn run(Options { test, soak }: &Options) -> Result<()> {
    ensure!(
        Path::new(&ask_rustc("sysroot")?).join("lib/rustlib/src/rust/library").is_dir(),
        "this toolchain lacks the standard library's source: run `rustup component add rust-src`"
    );
    if soak.is_none() {
        let programs = test.as_ref().map_or("--tests".to_owned(), |name| format!("--test {name}"));
        let mut tests = sanitized(&format!("test {LIBRARIES} {programs} --no-fail-fast"))?;
        // The sanitizer has dropped its own state for a thread by the last round of destructors.
        tests.args(["--", "--skip", "a_thread_can_use_the_pool_after_std_has_forgotten_it"]);
        // It refuses to start threads in the child of a threaded process.
        tests
            .args(["--skip", "children_forked_at_any_moment_of_the_global_pools_start_can_use_it"]);
        execute(&mut tests)?;
    }
    if test.is_none() {
        let seconds = soak.unwrap_or(SOAK_SECONDS).to_string();
        execute(sanitized("run --package soak")?.args(["--", &seconds]))?;
    }
    Ok(())
}

/// Rebuilds the standard library too, or its locks would be invisible and all they guard look like races.
fn sanitized(arguments: &str) -> Result<Command> {
    let target = ask_rustc("host-tuple")?;
    let mut cargo = cargo(&format!(
        "{arguments} --profile checked -Zbuild-std --target {target} --target-dir target/tsan"
    ));
    // Lets a stable toolchain take the two unstable flags.
    cargo.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", "-Zsanitizer=thread");
    cargo.env("TSAN_OPTIONS", "halt_on_error=1");
    Ok(cargo)
}
