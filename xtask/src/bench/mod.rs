//! `cargo xtask bench`: build the benchmark programs, plan the rows, measure, report.

use std::fs;

use anyhow::{Context, Result, ensure};

mod break_even;
mod build;
mod build_cost;
pub(crate) mod charts;
mod cpp;
pub(crate) mod docs;
mod machine;
mod options;
mod plan;
mod program;
mod report;
mod results;
mod rounds;
mod suites;

pub(crate) use options::Options;
pub(crate) use report::units;

use self::machine::Machine;
use self::results::Results;

pub(crate) fn run(options: &Options) -> Result<()> {
    options.validate()?;
    if options.update_docs {
        docs::check(options)?;
    }
    let built = (options.suite.build)(options)?;
    if options.build_only {
        return Ok(());
    }
    let offers = plan::offers(&built.programs, options)?;
    let workloads = plan::workloads(&offers, options)?;
    if options.list {
        print!("{}", report::catalog(&offers, &workloads, options));
        return Ok(());
    }

    let mut rows = plan::rows(&offers, &workloads, options)?;
    rounds::measure(&mut rows, &offers, options)?;
    if let Some(own) = plan::own_workload(&workloads, options) {
        rows.extend((own.measure)(options)?);
    }
    let results = Results {
        machine: Machine::describe(),
        rounds: options.rounds(),
        pinning: options.pins(),
        skipped: built.skipped,
        rows,
    };
    publish(&results, options)?;
    results.verdict()?;
    if options.update_docs {
        docs::update(&results, options)?;
    }
    Ok(())
}

fn publish(results: &Results, options: &Options) -> Result<()> {
    let json = serde_json::to_string_pretty(results)?;
    match &options.json {
        Some(None) => println!("{json}"),
        Some(Some(_)) | None => print!("{}", report::render(results, options)),
    }
    if let Some(Some(path)) = &options.json {
        fs::write(path, json).with_context(|| format!("cannot write {}", path.display()))?;
    }
    if let Some(directory) = &options.charts {
        let paths = charts::draw(results, options.suite, directory)?;
        ensure!(
            !paths.is_empty(),
            "nothing to chart: add --sweep, or give an option several values"
        );
        paths.iter().for_each(|path| eprintln!("wrote {}", path.display()));
    }
    Ok(())
}
