//! The extras suite: each addition to Rayon's API, beside the crate that people use for it.

use anyhow::Result;
use bench_harness::protocol::Metric;

use super::{Charts, Suite};
use crate::bench::build::{self, Built};
use crate::bench::options::Options;
use crate::bench::report::{Column, Page, SERIAL, units};
use crate::bench::results::{Row, distinct};

pub(super) const SUITE: Suite = Suite {
    page: "docs/extras.md",
    pins: false,
    charts: Charts::Nothing,
    ..Suite::new("extras", "What Rayon lacks, beside the usual crate for each", programs, report)
};

/// No workload has more than one of them.
const PEERS: [&str; 4] = ["pariter", "rayon-scan", "tokio-rayon", "rayon"];

fn programs(_: &Options) -> Result<Built> {
    Ok(Built::from(vec![build::member("bench-extras")?]))
}

fn report(page: &mut Page<'_>) {
    let about = |row: &Row| vec![row.point.workload.clone(), row.about.clone()];
    page.list("Workloads", &["name", "one step"], distinct(page.rows.iter().map(about)));

    let peer = |row: &Row| PEERS.into_iter().find(|peer| row.cell(peer).is_some());
    let peers_time = move |row: &Row| {
        let peer = peer(row)?;
        let nanos = row.figure(peer, Metric::Nanos).map(|figure| figure.median);
        let time = nanos.map_or("FAILED".to_owned(), |nanos| units::value(Metric::Nanos, nanos));
        Some(format!("{peer} {time}"))
    };
    let columns = [
        Column::figure("serial", Metric::Nanos),
        Column::new("peer", peers_time),
        Column::figure("facade", Metric::Nanos),
        Column::new("over peer", move |row| row.speed_up("facade", peer(row)?).map(units::times)),
        SERIAL.column(),
        Column::new("share of perfect", |row| {
            row.speed_up("facade", "perfect").map(units::percent)
        }),
    ];
    page.grid("Time per step, and the facade's speed-up", page.rows, columns);
    page.figures("99th percentile of single steps", Metric::P99Nanos, &page.backends());
}
