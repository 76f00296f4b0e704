//! `cargo xtask simulate`: the program in `checks/simulate`, and its figures as tables and a chart.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bench_harness::protocol::Metric;
use clap::Args;
use comfy_table::{CellAlignment, Table, presets};

use crate::bench::{charts, docs, units};
use crate::check::{cargo, execute, output_of};
use crate::workspace::root;

const PAGE: &str = "docs/scaling.md";
const CHART: &str = "docs/charts/scaling.svg";

/// Static N-body steps that upstream Fork Union has published: the machine, its threads, the
/// bodies, and the nanoseconds. Its design is the baseline's.
const PUBLISHED: [(&str, usize, usize, f64); 4] = [
    ("Sapphire Rapids", 16, 128, 9_800.0),
    ("Graviton 4", 96, 128, 10_100.0),
    ("Sapphire Rapids", 128, 512, 40_000.0),
    ("Graviton 5", 192, 512, 42_000.0),
];

#[derive(Args)]
pub(crate) struct Options {
    /// The core counts, up to 512
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "2,16,64,128,256")]
    cores: Vec<usize>,
    /// Time only the workloads whose name contains this
    #[arg(long, short, value_name = "WORDS", default_value = "")]
    workload: String,
    /// Fixes the run
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Draw the gain over the baseline in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Also hold the model against published times, and against two cores of this machine
    #[arg(long)]
    compare: bool,
    /// Compare, and put the tables and the chart in docs/scaling.md
    #[arg(long, conflicts_with_all = ["workload", "chart"])]
    update_docs: bool,
    /// Time nothing, and run the checks with this many seeds
    #[arg(long, value_name = "SEEDS", conflicts_with_all = ["chart", "compare", "update_docs"])]
    check: Option<u64>,
}

/// A workload's nanoseconds in the model, and those to compare with, if any.
struct Row {
    name: String,
    modelled: f64,
    other: Option<f64>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    if let Some(seeds) = options.check {
        return check(options.seed, seeds);
    }
    let time =
        |&cores| rows(&["time", &options.seed.to_string(), &format!("{cores}"), &options.workload]);
    let columns = options.cores.iter().map(time).collect::<Result<Vec<_>>>()?;
    let mut figures = scaling(&options.cores, &columns);
    if options.compare || options.update_docs {
        figures += &published(options.seed)?;
        figures += &measured(options.seed)?;
    }
    print!("{figures}");
    if let Some(path) = options.update_docs.then(|| root().join(CHART)).or(options.chart.clone()) {
        let gains = |row: usize| {
            let gain = |(&cores, rows): (&usize, &Vec<Row>)| {
                Some((cores as f64, rows[row].other? / rows[row].modelled))
            };
            (&*columns[0][row].name, options.cores.iter().zip(&columns).filter_map(gain).collect())
        };
        let labels = ["Modelled gain over the baseline", "cores", "the baseline's time over ours"];
        charts::draw_ratios(&path, labels, (0..columns[0].len()).map(gains))?;
    }
    if options.update_docs {
        docs::put(PAGE, "simulate", &figures)?;
    }
    Ok(())
}

pub(crate) fn check(first_seed: u64, seeds: u64) -> Result<()> {
    execute(&mut cargo(&format!("run --package simulate --release -- check {first_seed} {seeds}")))
}

fn rows(arguments: &[&str]) -> Result<Vec<Row>> {
    let output = output_of(cargo("run --quiet --package simulate --release --").args(arguments))?;
    anyhow::ensure!(!output.is_empty(), "no workload has such a name");
    let row = |line: &str| {
        let mut cells = line.split('\t');
        let (name, mut times) = (cells.next()?.to_owned(), cells.flat_map(str::parse));
        Some(Row { name, modelled: times.next()?, other: times.next() })
    };
    output.lines().map(|line| row(line).with_context(|| format!("cannot read `{line}`"))).collect()
}

fn scaling(cores: &[usize], columns: &[Vec<Row>]) -> String {
    let cell = |row: &Row| match row.other {
        Some(other) => format!("{} ({:.1}×)", nanos(row.modelled), other / row.modelled),
        None => nanos(row.modelled),
    };
    let line = |row: usize| {
        let cells = columns.iter().map(|rows| cell(&rows[row]));
        std::iter::once(columns[0][row].name.clone()).chain(cells).collect()
    };
    table(
        "Modelled time of a step, and in brackets the baseline's time over it:",
        std::iter::once("Cores".to_owned()).chain(cores.iter().map(usize::to_string)),
        (0..columns[0].len()).map(line),
    )
}

fn published(seed: u64) -> Result<String> {
    let line = |(machine, threads, bodies, time): (&str, usize, usize, f64)| {
        let (seed, name) = (seed.to_string(), format!("{bodies} bodies"));
        let row = rows(&["time", &seed, &threads.to_string(), &name])?.swap_remove(0);
        let baseline = row.other.context("the baseline has no time")?;
        let times =
            [nanos(time), nanos(baseline), units::times(baseline / time), nanos(row.modelled)];
        Ok([format!("{machine}, {threads} threads, {name}")].into_iter().chain(times).collect())
    };
    Ok(table(
        "A static N-body step of upstream Fork Union, whose design is the baseline's:",
        ["Machine", "Published", "Modelled baseline", "Ratio", "Modelled, this pool"],
        PUBLISHED.into_iter().map(line).collect::<Result<Vec<_>>>()?,
    ))
}

fn measured(seed: u64) -> Result<String> {
    let line = |Row { name, modelled, other }| {
        Some(vec![name, nanos(other?), nanos(modelled), units::times(modelled / other?)])
    };
    Ok(table(
        "This pool on two real cores, and in the model with the costs measured on them:",
        ["Workload", "Measured", "Modelled", "Ratio"],
        rows(&["host", &seed.to_string()])?.into_iter().filter_map(line),
    ))
}

fn nanos(time: f64) -> String {
    units::value(Metric::Nanos, time)
}

fn table(
    title: &str,
    header: impl IntoIterator<Item: Into<comfy_table::Cell>>,
    lines: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::ASCII_MARKDOWN).set_header(header).add_rows(lines);
    let right = CellAlignment::Right;
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(right));
    format!("{title}\n\n{table}\n\n")
}
