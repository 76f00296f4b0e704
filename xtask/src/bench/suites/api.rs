//! The API suite: one source, built on Rayon and on the facade.

use anyhow::Result;
use bench_harness::protocol::Metric;

use super::{Charts, Suite};
use crate::bench::build::{self, Built};
use crate::bench::options::Options;
use crate::bench::report::{Column, Contest, Gains, INSIDE, OUTSIDE, Page, SERIAL};
use crate::bench::results::{Row, distinct};

pub(super) const SUITE: Suite = Suite {
    summary: means,
    millis: 6,
    rounds: 3,
    charts: Charts::Mean,
    ..Suite::new("api", "Unchanged Rayon code, across the whole API", programs, report)
};

const WAITING: Contest<'_> = Contest::new("over Rayon, callers out", "facade-waiting", "rayon");
const CONTESTS: [Contest<'_>; 4] = [OUTSIDE, WAITING, INSIDE, SERIAL];

/// How many of the worst cases to show even when none of them loses.
const WORST_SHOWN: usize = 10;

pub(super) fn programs(_: &Options) -> Result<Built> {
    Ok(Built::from(vec![build::member("bench-api")?, build::patched("api", "Cargo.lock")?]))
}

fn report(page: &mut Page<'_>) {
    let times = page.backends().into_iter().map(|backend| Column::figure(backend, Metric::Nanos));
    let columns = times.chain(CONTESTS.map(Contest::column));
    page.grid("Time per step, and the facade's speed-up", page.rows, columns);
    worst_cases(page);
    means(page);
}

/// Every case that Rayon wins in some mode, and at least a few.
fn worst_cases(page: &mut Page<'_>) {
    let worst = |row: &Row| {
        [OUTSIDE, WAITING, INSIDE].iter().filter_map(|contest| contest.ratio(row)).reduce(f64::min)
    };
    let mut ranked: Vec<_> = page.rows.iter().filter_map(|row| Some((worst(row)?, row))).collect();
    if ranked.len() <= WORST_SHOWN {
        return;
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.truncate(ranked.partition_point(|(ratio, _)| *ratio < 1.0).max(WORST_SHOWN));
    let rows = ranked.iter().map(|(_, row)| *row);
    page.grid("The facade's worst cases", rows, CONTESTS.map(Contest::column));
}

fn means(page: &mut Page<'_>) {
    let setting = |row: &Row| Some((row.case_set()?, row.point.size, row.point.threads));
    let line = |(set, size, threads): (&str, usize, usize)| {
        let rows = page.rows.iter().filter(|row| setting(row) == Some((set, size, threads)));
        let rows: Vec<_> = rows.collect();
        let setting = [set.to_owned(), size.to_string(), threads.to_string()];
        setting.into_iter().chain(CONTESTS.map(|contest| contest.entry(&rows))).collect()
    };
    let lines: Vec<_> =
        distinct(page.rows.iter().filter_map(setting)).into_iter().map(line).collect();
    let headers = [&["set", "size", "threads"][..], &CONTESTS.map(|contest| contest.header)];
    page.list(&format!("The facade's speed-up: {}", Gains::LEGEND), &headers.concat(), lines);
}
