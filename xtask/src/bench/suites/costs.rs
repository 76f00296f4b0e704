//! The costs suite: what each library takes besides time.

use anyhow::Result;
use bench_harness::protocol::{Metric, Probe};

use super::{Charts, OwnWorkload, Suite, api};
use crate::bench::build::{self, Built};
use crate::bench::build_cost;
use crate::bench::options::Options;
use crate::bench::report::{Column, Page, units};
use crate::bench::results::Row;

pub(super) const SUITE: Suite = Suite {
    summary,
    probe: Probe::Heap,
    millis: 6,
    rounds: 1,
    // Memory is the same whichever thread calls.
    on_request: &["rayon-inside", "facade-inside", "facade-waiting"],
    own_workload: Some(OwnWorkload { name: "build", measure: build_cost::rows }),
    charts: Charts::Nothing,
    ..Suite::new("costs", "Allocations, memory, build time and binary size", programs, report)
};

fn programs(options: &Options) -> Result<Built> {
    let mut built = api::programs(options)?;
    built.programs.insert(0, build::member("bench-pool")?);
    Ok(built)
}

fn report(page: &mut Page<'_>) {
    let backends = page.backends();
    page.figures("Allocations per warm step", Metric::Allocations, &backends);
    table(page, "Peak heap growth in a step", Metric::PeakBytes, |_| true);
    let exceeds = |row: &Row| {
        let peak = |backend| Some(row.figure(backend, Metric::PeakBytes)?.median);
        peak("facade").zip(peak("rayon")).is_some_and(|(facade, rayon)| facade > rayon)
    };
    table(page, "Where the facade's peak exceeds Rayon's", Metric::PeakBytes, exceeds);
    summary(page);
}

fn summary(page: &mut Page<'_>) {
    let is_backlog = |row: &Row| row.point.workload == "backlog";
    table(page, "Peak heap growth with a backlog of tasks", Metric::PeakBytes, is_backlog);
    table(page, "Heap still held once it has drained", Metric::RetainedBytes, is_backlog);
    table(page, "Release build time", Metric::Nanos, |_| true);
    let is_program = |row: &Row| row.point.workload == "build/program";
    table(page, "Stripped binary size", Metric::BinaryBytes, is_program);
}

fn table(page: &mut Page<'_>, title: &str, metric: Metric, shows: fn(&Row) -> bool) {
    let figures = page.backends().into_iter().map(|backend| Column::figure(backend, metric));
    let share = Column::new("facade / rayon", move |row| share(row, metric).map(units::times));
    page.grid(title, page.rows.iter().filter(|row| shows(row)), figures.chain([share]));
}

/// The facade's cost as a multiple of Rayon's.
fn share(row: &Row, metric: Metric) -> Option<f64> {
    let (facade, rayon) = (row.figure("facade", metric)?, row.figure("rayon", metric)?);
    (rayon.median > 0.0).then(|| facade.median / rayon.median)
}
