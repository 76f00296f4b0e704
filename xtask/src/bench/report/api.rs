//! The API suite's tables.

use bench_harness::protocol::Metric;

use super::page::{Column, Page};
use super::units;
use crate::bench::results::{Row, distinct, geometric_mean};

/// A heading, a backend, and the baseline that it is held against.
type Contest = (&'static str, &'static str, &'static str);

const OUTSIDE: Contest = ("over Rayon", "facade", "rayon");
const INSIDE: Contest = ("over Rayon, both inside", "facade-inside", "rayon-inside");
const SERIAL: Contest = ("over serial", "facade", "serial");
const CONTESTS: [Contest; 3] = [OUTSIDE, INSIDE, SERIAL];

/// How many of the worst cases to show even when none of them loses.
const WORST_SHOWN: usize = 10;

pub(super) fn write(page: &mut Page<'_>) {
    let times = page.backends().into_iter().map(|backend| Column::figure(backend, Metric::Nanos));
    page.grid("Time per step, and the facade's speed-up", page.rows, times.chain(speed_ups()));
    worst_cases(page);
    means(page);
}

fn speed_ups() -> [Column<'static>; 3] {
    CONTESTS.map(|(header, backend, baseline)| Column::speed_up(header, backend, baseline))
}

/// Every case that Rayon wins, from outside or inside, and at least a few.
fn worst_cases(page: &mut Page<'_>) {
    let worst = |row: &Row| {
        let ratios =
            [OUTSIDE, INSIDE].map(|(_, backend, baseline)| row.speed_up(backend, baseline));
        ratios.into_iter().flatten().reduce(f64::min)
    };
    let mut ranked: Vec<_> = page.rows.iter().filter_map(|row| Some((worst(row)?, row))).collect();
    if ranked.len() <= WORST_SHOWN {
        return;
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.truncate(ranked.partition_point(|(ratio, _)| *ratio < 1.0).max(WORST_SHOWN));
    page.grid("The facade's worst cases", ranked.iter().map(|(_, row)| *row), speed_ups());
}

fn means(page: &mut Page<'_>) {
    let setting = |row: &Row| Some((row.case_set()?, row.point.size, row.point.threads));
    let line = |(set, size, threads): (&str, usize, usize)| {
        let rows = page.rows.iter().filter(|row| setting(row) == Some((set, size, threads)));
        let rows: Vec<_> = rows.collect();
        let summary = |(_, backend, baseline): Contest| {
            let ratios = || rows.iter().filter_map(|row| row.speed_up(backend, baseline));
            let lost = ratios().filter(|ratio| *ratio < 1.0).count();
            let mean = geometric_mean(ratios());
            mean.map_or_else(String::new, |mean| format!("{} ({lost} lost)", units::times(mean)))
        };
        let setting = [size, threads, rows.len()].map(|count| count.to_string());
        [set.to_owned()].into_iter().chain(setting).chain(CONTESTS.map(summary)).collect()
    };
    let lines: Vec<_> =
        distinct(page.rows.iter().filter_map(setting)).into_iter().map(line).collect();
    let headers = ["set", "size", "threads", "cases", OUTSIDE.0, INSIDE.0, SERIAL.0];
    page.list("Geometric mean of the facade's speed-up", &headers, lines);
}
