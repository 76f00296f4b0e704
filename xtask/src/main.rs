//! The project's chores. Each subcommand is a module with its `Options` and its `run`.

use std::process::ExitCode;

use clap::Parser;

mod bench;
mod workspace;

/// Chores of the Fork Union workspace.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure the pool and the facade beside Rayon and the serial loop
    Bench(bench::Options),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Bench(options) => bench::run(&options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
