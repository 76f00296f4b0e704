//! The programs suite: published crates, built on Rayon and through `[patch]` on the facade.

use anyhow::Result;
use bench_harness::protocol::Metric;

use super::Suite;
use crate::bench::build::{self, Built};
use crate::bench::options::Options;
use crate::bench::report::{Column, Contest, Gains, INSIDE, OUTSIDE, Page, SERIAL};
use crate::bench::results::{Row, distinct};

pub(super) const SUITE: Suite = Suite {
    summary,
    rounds: 3,
    // Real programs leave their threads for the system to place.
    pins: false,
    ..Suite::new("programs", "Published crates, switched through [patch]", programs, report)
};

const CPU: Contest<'_> =
    Contest { header: "over Rayon, in CPU time", metric: Metric::CpuNanos, ..OUTSIDE };
const CONTESTS: [Contest<'_>; 4] = [OUTSIDE, INSIDE, CPU, SERIAL];

/// The start of a workload's name, and what it means.
const CONDITIONS: [(&str, &str); 2] =
    [("quiet/", "On a quiet machine"), ("busy/", "Beside two busy processes a core")];

fn programs(_: &Options) -> Result<Built> {
    let on_rayon = build::outsider("programs")?;
    Ok(Built::from(vec![on_rayon, build::patched("programs", "benches/programs/Cargo.lock")?]))
}

fn report(page: &mut Page<'_>) {
    workloads(page);
    let backends = page.backends();
    page.figures("Wall time per step", Metric::Nanos, &backends);
    page.figures("CPU time per step, all threads together", Metric::CpuNanos, &backends);
    page.grid("The facade's speed-up", page.rows, CONTESTS.map(Contest::column));
    means(page);
    let verdict = |(prefix, condition)| {
        let gains = OUTSIDE.gains(&under(page, prefix))?;
        Some(format!("{condition}, switching gives {}.", gains.in_words()))
    };
    let verdicts: Vec<_> = CONDITIONS.into_iter().filter_map(verdict).collect();
    page.bullets(&verdicts);
}

fn summary(page: &mut Page<'_>) {
    means(page);
    workloads(page);
    for (prefix, condition) in CONDITIONS {
        let times = ["rayon", "facade"].map(|backend| Column::figure(backend, Metric::Nanos));
        let columns = times.into_iter().chain(CONTESTS.map(Contest::column));
        page.grid(condition, under(page, prefix), columns);
    }
}

fn under<'a>(page: &Page<'a>, prefix: &str) -> Vec<&'a Row> {
    page.rows.iter().filter(|row| row.point.workload.starts_with(prefix)).collect()
}

fn workloads(page: &mut Page<'_>) {
    let about = |row: &Row| {
        let (_, name) = row.point.workload.split_once('/')?;
        Some(vec![name.to_owned(), row.about.clone()])
    };
    page.list("Crates", &["crate", "one step"], distinct(page.rows.iter().filter_map(about)));
}

fn means(page: &mut Page<'_>) {
    let mut lines = Vec::new();
    for (prefix, condition) in CONDITIONS {
        let all = under(page, prefix);
        let is_smallest = |row: &&Row| {
            let mut same = all.iter().filter(|other| other.point.workload == row.point.workload);
            same.all(|other| other.point.size >= row.point.size)
        };
        let (small, large): (Vec<_>, Vec<_>) = all.iter().copied().partition(is_smallest);
        let mut groups = vec![("all", all)];
        if !large.is_empty() {
            groups.extend([("small", small), ("large", large)]);
        }
        for (inputs, rows) in groups.iter().filter(|(_, rows)| !rows.is_empty()) {
            let entries = CONTESTS.map(|contest| contest.entry(rows));
            lines.push([&[condition, inputs].map(str::to_owned)[..], &entries].concat());
        }
    }
    let headers = [&["condition", "inputs"][..], &CONTESTS.map(|contest| contest.header)];
    page.list(&format!("The facade's speed-up: {}", Gains::LEGEND), &headers.concat(), lines);
}
