//! The project's chores. Each subcommand is a module with its `Options` and its `run`.

use std::process::ExitCode;

use clap::Parser;

mod bench;
mod check;
mod simulate;
mod workspace;

/// Chores of the Fork Union workspace.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure the pool and the facade beside Rayon and the serial loop
    Bench(Box<bench::Options>),
    /// Run every check that a change must pass
    Ci(check::ci::Options),
    /// Check that unsound programs do not compile
    CompileFail,
    /// Explore the scheduler's interleavings with loom
    Loom(check::loom::Options),
    /// Run the tests of unsafe code under Miri, over many seeds
    Miri(check::miri::Options),
    /// Break each ordering and wake-up in turn, and require that a loom model fails
    Mutate(check::mutate::Options),
    /// Run the tests on ARM, 32-bit x86, Windows and WebAssembly, and with hwloc and MPI
    Platforms(check::platforms::Options),
    /// Time and check the scheduler on many simulated cores
    Simulate(simulate::Options),
    /// Run a seeded random mix of everything
    Soak(check::soak::Options),
    /// Run the libraries' tests and the soak under ThreadSanitizer
    Tsan(check::tsan::Options),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::Ci(options) => check::ci::run(&options),
        Task::CompileFail => check::ci::compile_fail(),
        Task::Loom(options) => check::loom::run(&options),
        Task::Miri(options) => check::miri::run(&options),
        Task::Mutate(options) => check::mutate::run(&options),
        Task::Platforms(options) => check::platforms::run(&options),
        Task::Simulate(options) => simulate::run(&options),
        Task::Soak(options) => check::soak::run(&options),
        Task::Tsan(options) => check::tsan::run(&options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
