//! The real scheduler on simulated cores. `cargo xtask simulate` runs this, and lays out what it
//! prints: one line for each row, with a tab between cells.
//!
//! Arguments: `check SEED COUNT`, `host SEED`, or `time SEED CORES WORDS`, which times the workloads whose
//! names contain the words.

mod baseline;
mod checks;
mod hardware;
mod host;
mod pool;
mod workloads;

use machine::{Costs, Setup};

use crate::baseline::Baseline;
use crate::hardware::Hardware;
use crate::pool::Pool;
use crate::workloads::Workload;

#[global_allocator]
static HEAP: machine::Heap = machine::Heap;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let number = |text: &str| text.parse::<u64>().expect("a seed or a count is a number");
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["check", seed, count] => {
            if let Err(failure) =
                checks::run(number(seed)..number(seed).saturating_add(number(count)))
            {
                eprintln!("{failure}");
                std::process::exit(1);
            }
        }
        ["host", seed] => compare_with_host(number(seed)),
        ["time", seed, cores, words] => {
            let cores = number(cores) as usize;
            time_workloads(Setup { cores, costs: Costs::SERVER, seed: number(seed) }, words);
        }
        _ => panic!("run `cargo xtask simulate --help`"),
    }
}

/// Prints each workload's name and nanoseconds, and those of the baseline if it can run it.
fn time_workloads(setup: Setup, words: &str) {
    for (name, workload) in workloads::ALL.into_iter().filter(|(name, _)| name.contains(words)) {
        print!("{name}\t{}", model::<simulated_core::ThreadPool>(setup, workload));
        if workload.suits_baseline() {
            print!("\t{}", model::<Baseline>(setup, workload));
        }
        println!();
    }
}

/// Prints each workload's name and its nanoseconds on two cores, in the model and on this machine.
///
/// A virtual machine's costs change from moment to moment, so each round measures them again, and
/// the round with the median ratio counts.
fn compare_with_host(seed: u64) {
    for (name, workload) in workloads::ALL {
        let mut rounds = [(); 5].map(|()| {
            let costs = host::costs();
            let measured = workload.time::<fork_union_core::ThreadPool>(2);
            let setup = Setup { cores: 2, costs, seed };
            (model::<simulated_core::ThreadPool>(setup, workload), measured)
        });
        rounds.sort_by(|a, b| (a.0 * b.1).cmp(&(b.0 * a.1)));
        let (modelled, measured) = rounds[rounds.len() / 2];
        println!("{name}\t{modelled}\t{measured}");
    }
}

fn model<P: Pool>(setup: Setup, workload: Workload) -> u64 {
    let outcome = machine::run(setup, move || workload.time::<P>(setup.cores));
    outcome.unwrap_or_else(|failure| panic!("{workload:?} ended in {failure:?} with {setup:?}"))
}

fn time<H: Hardware>(body: impl FnOnce()) -> u64 {
    let began = H::now();
    body();
    H::now() - began
}

fn median(values: impl IntoIterator<Item = u64>) -> u64 {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    values[values.len() / 2]
}
