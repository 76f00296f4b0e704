//! The pool suite: loops, joins and tasks on every pool that can express them.

use anyhow::Result;
use bench_harness::protocol::Metric;

use super::Suite;
use crate::bench::build::{self, Built};
use crate::bench::options::Options;
use crate::bench::report::{Column, Contest, Gains, OUTSIDE, Page, units};
use crate::bench::results::{Row, distinct};
use crate::bench::{break_even, cpp};

pub(super) const SUITE: Suite = Suite {
    summary,
    peers: PEERS,
    ..Suite::new("pool", "Loops, joins and tasks on each pool", programs, report)
};

/// Each is a feature, a program and a backend of `benches/peers`.
const PEERS: &[&str] = &[
    "forkunion",
    "micropool",
    "paralight",
    "chili",
    "openmp",
    "onetbb",
    "tokio",
    "smol",
    "std-threads",
];

/// The workloads that are not loops, and so stay out of the mean over loops.
const NOT_LOOPS: [&str; 4] = ["fib", "scope", "spawn", "tasks"];

fn programs(options: &Options) -> Result<Built> {
    let mut built = Built::from(vec![build::member("bench-pool")?]);
    built.add_peers(options, build::peer);
    cpp::add_programs(&mut built, options);
    Ok(built)
}

fn report(page: &mut Page<'_>) {
    let in_cpp = cpp::take_rows(page);
    let all = page.backends();
    let (peers, usual): (Vec<_>, Vec<_>) = all.iter().partition(|name| PEERS.contains(name));

    workloads(page);
    page.figures("Time per step", Metric::Nanos, &usual);
    if usual.contains(&"perfect") {
        page.paragraph(
            "`perfect` is a bound, not a pool: threads that each run their share of an N-body step \
             and never meet, or that trade bare cache lines in place of a broadcast.",
        );
    }
    if !peers.is_empty() {
        let columns = ["core"].into_iter().chain(peers);
        let columns = columns.map(|backend| Column::figure(backend, Metric::Nanos));
        page.grid("Time per step, beside other pools", counted(page), columns);
    }
    page.figures("99th percentile of single steps, clock included", Metric::P99Nanos, &all);
    shares(page, &all);
    for ours in ["core", "facade"] {
        page.grid(&format!("Speed-up of the {ours} over"), counted(page), ratios(ours));
    }
    losses(page);
    standings(page);
    cpp::report(page, in_cpp);
    verdict(page);
    page.paragraph("These are bare loops. `--suite programs` shows what whole crates gain.");
}

fn summary(page: &mut Page<'_>) {
    // Their figures are in `docs/cpp.md`.
    cpp::take_rows(page);
    verdict(page);
    page.chart(break_even::WORKLOAD, "Speed-up of a light loop over the serial one, by its size");
    workloads(page);
    let shown = ["serial", "rayon", "rayon-inside", "facade", "core"];
    let best_peer = Column::new("the best other pool", |row| {
        let (peer, nanos) = best_peer(row)?;
        Some(format!("{peer} {}", units::value(Metric::Nanos, nanos)))
    });
    let times = shown.map(|backend| Column::figure(backend, Metric::Nanos));
    page.grid("Time per step", counted(page), times.into_iter().chain([best_peer]));
    standings(page);
    shares(page, &[&shown[..], &["forkunion", "micropool", "openmp", "onetbb"]].concat());
}

/// The rows that count in means. The many sizes of one loop would outweigh all the others.
fn counted<'a>(page: &Page<'a>) -> Vec<&'a Row> {
    page.rows.iter().filter(|row| row.point.workload != break_even::WORKLOAD).collect()
}

fn workloads(page: &mut Page<'_>) {
    let about = |row: &Row| vec![row.point.workload.clone(), row.about.clone()];
    page.list("Workloads", &["name", "one step"], distinct(page.rows.iter().map(about)));
}

fn shares(page: &mut Page<'_>, backends: &[&str]) {
    let parallel: Vec<_> = backends.iter().copied().filter(|name| *name != "serial").collect();
    page.figures("Blocks run by threads other than the caller", Metric::WorkerShare, &parallel);
    page.figures("CPU used, as a share of one core", Metric::CpuShare, backends);
}

/// The fastest peer's name and time.
fn best_peer(row: &Row) -> Option<(&'static str, f64)> {
    let times = PEERS.iter().filter_map(|&p| Some((p, row.figure(p, Metric::Nanos)?.median)));
    times.min_by(|a, b| a.1.total_cmp(&b.1))
}

fn ratios(ours: &str) -> Vec<Column<'_>> {
    let over = |baseline| Contest::new(baseline, ours, baseline).column();
    let of_perfect = move |row: &Row| row.speed_up(ours, "perfect").map(units::percent);
    let over_best_peer = move |row: &Row| {
        let (peer, _) = best_peer(row)?;
        Some(format!("{peer} {}", units::times(row.speed_up(ours, peer)?)))
    };
    vec![
        over("serial"),
        over("rayon"),
        over("rayon-inside"),
        Column::new("the best other pool", over_best_peer),
        Column::new("share of perfect", of_perfect),
    ]
}

fn rivals() -> impl Iterator<Item = &'static str> {
    ["rayon", "rayon-inside"].into_iter().chain(PEERS.iter().copied())
}

fn losses(page: &mut Page<'_>) {
    let mut lines = Vec::new();
    for rival in rivals() {
        for row in counted(page) {
            if let Some(ratio) = row.speed_up("core", rival).filter(|ratio| *ratio < 1.0) {
                let noise = row.noise("core", rival).map(units::spread).unwrap_or_default();
                lines.push(vec![page.label(row), rival.to_owned(), units::times(ratio), noise]);
            }
        }
    }
    page.list("Rows that the core loses", &["workload, size", "to", "speed-up", "spread"], lines);
}

fn standings(page: &mut Page<'_>) {
    let all = counted(page);
    let is_loop = |row: &&Row| !NOT_LOOPS.contains(&row.point.workload.as_str());
    let loops: Vec<_> = all.iter().copied().filter(is_loop).collect();
    let line = |rival: &str| {
        let contest = Contest::new(rival, "core", rival);
        let overall = contest.gains(&all)?;
        Some(vec![rival.to_owned(), contest.entry(&loops), overall.to_string()])
    };
    let title = format!("The core's speed-up: {}", Gains::LEGEND);
    page.list(&title, &["against", "loop rows", "all timed rows"], rivals().filter_map(line));
}

/// From what size a parallel loop pays, and what switching gains.
fn verdict(page: &mut Page<'_>) {
    let payers = [
        ("facade", "With Fork Union"),
        ("rayon", "With Rayon"),
        ("rayon-inside", "From inside Rayon's pool"),
    ];
    let pays =
        |(backend, with)| Some(format!("{with}, {}.", break_even::in_words(page.rows, backend)?));
    let switches = [
        (OUTSIDE, "from Rayon"),
        (Contest { baseline: "rayon-inside", ..OUTSIDE }, "code that runs inside Rayon's pool"),
    ];
    let gains = |(contest, what): (Contest<'_>, _)| {
        Some(format!("Switching {what} gives {}.", contest.gains(&counted(page))?.in_words()))
    };
    let lines = payers.into_iter().filter_map(pays).chain(switches.into_iter().filter_map(gains));
    page.bullets(&lines.collect::<Vec<_>>());
}
