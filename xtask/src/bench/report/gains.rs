//! How one backend fares against another, over many rows.

use std::fmt;

use bench_harness::protocol::Metric;
use bench_harness::quantile;

use super::page::Column;
use super::units;
use crate::bench::results::{Row, geometric_mean};

/// A backend held against a baseline.
#[derive(Clone, Copy)]
pub(in crate::bench) struct Contest<'a> {
    pub(in crate::bench) header: &'a str,
    pub(in crate::bench) backend: &'a str,
    pub(in crate::bench) baseline: &'a str,
    pub(in crate::bench) metric: Metric,
}

pub(in crate::bench) const OUTSIDE: Contest<'_> = Contest::new("over Rayon", "facade", "rayon");
pub(in crate::bench) const INSIDE: Contest<'_> =
    Contest::new("over Rayon, both inside", "facade-inside", "rayon-inside");
pub(in crate::bench) const SERIAL: Contest<'_> = Contest::new("over serial", "facade", "serial");

impl<'a> Contest<'a> {
    /// A contest in wall time.
    pub(in crate::bench) const fn new(
        header: &'a str,
        backend: &'a str,
        baseline: &'a str,
    ) -> Self {
        Self { header, backend, baseline, metric: Metric::Nanos }
    }

    pub(in crate::bench) fn ratio(self, row: &Row) -> Option<f64> {
        row.gain(self.backend, self.baseline, self.metric)
    }

    pub(in crate::bench) fn column(self) -> Column<'a> {
        Column::new(self.header, move |row| self.ratio(row).map(units::times))
    }

    /// `None` if no row has a figure for both sides.
    pub(in crate::bench) fn gains(self, rows: &[&Row]) -> Option<Gains> {
        Gains::of(rows.iter().filter_map(|row| self.ratio(row)).collect())
    }

    /// [`Contest::gains`] as a table's entry.
    pub(in crate::bench) fn entry(self, rows: &[&Row]) -> String {
        self.gains(rows).map(|gains| gains.to_string()).unwrap_or_default()
    }
}

/// Some speed-ups in brief. The median goes with the mean, which one large ratio can carry.
pub(in crate::bench) struct Gains {
    mean: f64,
    median: f64,
    worst: f64,
    lost: usize,
    count: usize,
}

impl Gains {
    /// How to read one in a table.
    pub(in crate::bench) const LEGEND: &str = "geometric mean / median";

    fn of(mut ratios: Vec<f64>) -> Option<Self> {
        Some(Self {
            mean: geometric_mean(ratios.iter().copied())?,
            median: quantile(&mut ratios, 0.5),
            worst: quantile(&mut ratios, 0.0),
            lost: ratios.iter().filter(|ratio| **ratio < 1.0).count(),
            count: ratios.len(),
        })
    }

    pub(in crate::bench) fn in_words(&self) -> String {
        let [mean, median, worst] = [self.mean, self.median, self.worst].map(units::times);
        match self.count {
            1 => format!("{mean} on one row"),
            count => format!("{median} at the median of {count} rows, mean {mean}, worst {worst}"),
        }
    }
}

impl fmt::Display for Gains {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [mean, median] = [self.mean, self.median].map(units::times);
        write!(f, "{mean} / {median} ({} of {} lost)", self.lost, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::Gains;

    #[test]
    fn one_large_ratio_moves_the_mean_and_not_the_median() {
        let gains = Gains::of(vec![54.0, 0.5, 1.0]).unwrap();
        assert_eq!(gains.to_string(), "3.00× / 1.00× (1 of 3 lost)");
        assert_eq!(gains.in_words(), "1.00× at the median of 3 rows, mean 3.00×, worst 0.50×");
        assert!(Gains::of(Vec::new()).is_none());
    }
}
