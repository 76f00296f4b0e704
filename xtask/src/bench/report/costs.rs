//! The costs suite's tables.

use bench_harness::protocol::Metric;

use super::page::{Column, Page};
use super::units;
use crate::bench::results::Row;

pub(super) fn write(page: &mut Page<'_>) {
    let backends = page.backends();
    let table = |metric| {
        let figures = backends.iter().map(move |backend| Column::figure(backend, metric));
        figures
            .chain([Column::new("facade / rayon", move |row| share(row, metric).map(units::times))])
    };
    let rows = page.rows;
    page.figures("Allocations per warm step", Metric::Allocations, &backends);
    page.grid("Peak heap growth in a step", rows, table(Metric::PeakBytes));

    let exceeds = |row: &&Row| {
        let peak = |backend| Some(row.figure(backend, Metric::PeakBytes)?.median);
        peak("facade").zip(peak("rayon")).is_some_and(|(facade, rayon)| facade > rayon)
    };
    let title = "Where the facade's peak exceeds Rayon's";
    page.grid(title, rows.iter().filter(exceeds), table(Metric::PeakBytes));

    let backlog = rows.iter().filter(|row| row.point.workload == "backlog");
    page.grid("Heap still held once a backlog has drained", backlog, table(Metric::RetainedBytes));
    page.grid("Release build time", rows, table(Metric::Nanos));
    let program = rows.iter().filter(|row| row.point.workload == "build/program");
    page.grid("Stripped binary size", program, table(Metric::BinaryBytes));
}

/// The facade's cost as a multiple of Rayon's.
fn share(row: &Row, metric: Metric) -> Option<f64> {
    let (facade, rayon) = (row.figure("facade", metric)?, row.figure("rayon", metric)?);
    (rayon.median > 0.0).then(|| facade.median / rayon.median)
}
