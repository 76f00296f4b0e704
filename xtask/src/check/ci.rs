//! `cargo xtask ci`: the checks that need nothing but stable Rust and, for `cpp`, CMake.

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use super::{LIBRARIES, cargo, execute, loom, output_of, soak};

/// Packages outside the workspace, which `--workspace` does not reach.
const COMPAT: [&str; 2] = ["crates/compat/rayon", "crates/compat/rayon-core"];
const MPI_EXAMPLE: &str = "examples/mpi";
const BENCHES: [&str; 3] = ["benches/programs", "benches/patched/api", "benches/patched/programs"];

/// Windows cannot replace a running program, and testing the workspace links this one again.
const APART: &str = if cfg!(windows) { "--target-dir target/ci" } else { "" };

const SOAK_SECONDS: u64 = 5;
const SIMULATED_SEEDS: u64 = 25;

#[derive(Args)]
pub(crate) struct Options {
    /// The steps to run [default: all]
    steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Step {
    Format,
    Clippy,
    Check,
    Doc,
    Test,
    Examples,
    Cpp,
    CompileFail,
    Loom,
    Simulate,
    Soak,
}

/// Goes on after a failure, so that one run shows them all.
pub(crate) fn run(options: &Options) -> Result<()> {
    let steps = if options.steps.is_empty() { Step::value_variants() } else { &options.steps };
    let failure = |step: &Step| Some(format!("\n  {step:?}: {:#}", step.run().err()?));
    let failures: String = steps.iter().filter_map(failure).collect();
    ensure!(failures.is_empty(), "these steps failed:{failures}");
    eprintln!("passed: {steps:?}");
    Ok(())
}

impl Step {
    fn run(self) -> Result<()> {
        match self {
            Self::Format => format(),
            Self::Clippy => clippy(),
            Self::Check => check(),
            Self::Doc => doc(),
            Self::Test => test(),
            Self::Examples => examples(),
            Self::Cpp => super::cpp::run(),
            Self::CompileFail => compile_fail(),
            Self::Loom => loom::run(&loom::Options::default()),
            Self::Simulate => crate::simulate::check(1, SIMULATED_SEEDS),
            Self::Soak => soak::run(&soak::Options { seconds: SOAK_SECONDS, seed: None }),
        }
    }
}

fn format() -> Result<()> {
    execute(&mut cargo("fmt --all --check"))?;
    COMPAT.iter().chain(&BENCHES).chain([&MPI_EXAMPLE]).try_for_each(|package| {
        execute(&mut cargo(&format!("fmt --check --manifest-path {package}/Cargo.toml")))
    })
}

fn clippy() -> Result<()> {
    let clippy = |selection| cargo(&format!("clippy {selection} --all-targets -- -D warnings"));
    execute(&mut clippy("--workspace"))?;
    execute(&mut clippy("--package fork-union-core --features allocator-api2"))?;
    execute(&mut clippy("--package fork-union-iter --features tracing"))?;
    // The models shrink some constants to 0 or 1.
    let degenerate = ["-Aclippy::modulo_one", "-Aclippy::absurd_extreme_comparisons"];
    execute(loom::configure(clippy("--package fork-union-core").args(degenerate)))
}

/// The libraries as a user builds them, without the features that other members turn on.
fn check() -> Result<()> {
    execute(&mut cargo(&format!("check {LIBRARIES}")))?;
    COMPAT.iter().try_for_each(|package| {
        let manifest = format!("--manifest-path {package}/Cargo.toml");
        execute(&mut cargo(&format!("check {manifest} --all-features --target-dir target")))
    })
}

fn doc() -> Result<()> {
    let mut doc =
        cargo("doc --workspace --lib --no-deps --features fork-union-core/allocator-api2");
    execute(doc.env("RUSTDOCFLAGS", "-D warnings"))
}

fn test() -> Result<()> {
    execute(&mut cargo(&format!("test --workspace {APART}")))?;
    execute(&mut cargo("test --package fork-union-core --features allocator-api2"))?;
    execute(&mut cargo("test --package fork-union-iter --features tracing --test runtime"))
}

/// Each example checks its own result.
fn examples() -> Result<()> {
    let metadata = output_of(&mut cargo("metadata --no-deps --format-version 1"))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let targets = packages.filter_map(|package| package["targets"].as_array()).flatten();
    targets.filter(|target| target["kind"][0] == "example").try_for_each(|example| {
        let name = example["name"].as_str().context("Cargo lists an example without a name")?;
        execute(&mut cargo(&format!("run --quiet --example {name}")))
    })
}

pub(crate) fn compile_fail() -> Result<()> {
    // trybuild then saves the compiler's words for the test to read, rather than comparing them.
    execute(cargo("test --package compile-fail -- --ignored").env("TRYBUILD", "overwrite"))
}
