//! The pool suite's tables.

use bench_harness::protocol::Metric;

use super::page::{Column, Page};
use super::units;
use crate::bench::build::PEERS;
use crate::bench::results::{Row, distinct, geometric_mean};

/// The workloads that are not loops, and so stay out of the mean over loops.
const NOT_LOOPS: [&str; 4] = ["fib", "scope", "spawn", "tasks"];

pub(super) fn write(page: &mut Page<'_>) {
    let all = page.backends();
    let (peers, usual): (Vec<_>, Vec<_>) = all.iter().partition(|name| PEERS.contains(name));

    let about = |row: &Row| vec![row.point.workload.clone(), row.about.clone()];
    page.list("Workloads", &["name", "one step"], distinct(page.rows.iter().map(about)));
    page.figures("Time per step", Metric::Nanos, &usual);
    if usual.contains(&"perfect") {
        page.paragraph(
            "`perfect` is a bound, not a pool: threads that each run their share of an N-body step \
             and never meet, or that trade bare cache lines in place of a broadcast.",
        );
    }
    if !peers.is_empty() {
        let columns: Vec<_> = ["core"].into_iter().chain(peers).collect();
        page.figures("Time per step, beside other pools", Metric::Nanos, &columns);
    }
    page.figures("99th percentile of single steps, clock included", Metric::P99Nanos, &all);
    let parallel: Vec<_> = all.iter().copied().filter(|name| *name != "serial").collect();
    page.figures("Blocks run by threads other than the caller", Metric::WorkerShare, &parallel);
    page.figures("CPU used, as a share of one core", Metric::CpuShare, &all);
    for ours in ["core", "facade"] {
        page.grid(&format!("Speed-up of the {ours} over"), page.rows, ratios(ours));
    }
    standings(page, &all);
}

fn ratios(ours: &str) -> Vec<Column<'_>> {
    let over = |baseline| Column::speed_up(baseline, ours, baseline);
    let of_perfect = move |row: &Row| row.speed_up(ours, "perfect").map(units::percent);
    let over_best_peer = move |row: &Row| {
        let each = PEERS.iter().filter_map(|peer| Some((row.speed_up(ours, peer)?, peer)));
        let (ratio, peer) = each.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(format!("{peer} {}", units::times(ratio)))
    };
    vec![
        over("serial"),
        over("rayon"),
        over("rayon-inside"),
        Column::new("the best other pool", over_best_peer),
        Column::new("share of perfect", of_perfect),
    ]
}

/// The core's geometric mean against each rival, and every row that it loses.
fn standings(page: &mut Page<'_>, backends: &[&str]) {
    let is_rival = |name: &&&str| name.starts_with("rayon") || PEERS.contains(name);
    let (mut means, mut losses) = (Vec::new(), Vec::new());
    for &rival in backends.iter().filter(is_rival) {
        let shared = || page.rows.iter().filter_map(|r| Some((r, r.speed_up("core", rival)?)));
        let mean = |loops_only: bool| {
            let counts = |row: &Row| !loops_only || !NOT_LOOPS.contains(&&*row.point.workload);
            let ratios: Vec<_> = shared().filter(|(row, _)| counts(row)).map(|(_, x)| x).collect();
            let mean = geometric_mean(ratios.iter().copied());
            mean.map(|mean| format!("{} over {}", units::times(mean), ratios.len()))
        };
        let lost_before = losses.len();
        for (row, ratio) in shared().filter(|(_, ratio)| *ratio < 1.0) {
            let noise = row.noise("core", rival).map(units::spread).unwrap_or_default();
            losses.push(vec![page.label(row), rival.to_owned(), units::times(ratio), noise]);
        }
        if let Some(overall) = mean(false) {
            let lost = (losses.len() - lost_before).to_string();
            means.push(vec![rival.to_owned(), mean(true).unwrap_or_default(), overall, lost]);
        }
    }
    let headers = ["against", "loop rows", "all timed rows", "rows lost"];
    page.list("Geometric mean of the core's speed-up", &headers, means);
    page.list("Rows that the core loses", &["workload, size", "to", "speed-up", "spread"], losses);
}
