//! What a run found. `--json` writes these types as they are.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, ensure};
use bench_harness::protocol::{Metric, Sample};
use bench_harness::quantile;
use serde::Serialize;

use super::build::Skipped;
use super::machine::Machine;

#[derive(Debug, Default, Serialize)]
pub(super) struct Results {
    pub(super) machine: Machine,
    pub(super) rounds: usize,
    pub(super) pinning: bool,
    pub(super) skipped: Vec<Skipped>,
    pub(super) rows: Vec<Row>,
}

/// One workload at one setting, on every backend that runs it.
#[derive(Debug, Serialize)]
pub(super) struct Row {
    #[serde(flatten)]
    pub(super) point: Point,
    pub(super) about: String,
    pub(super) cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Point {
    pub(super) workload: String,
    pub(super) size: usize,
    pub(super) threads: usize,
    /// `None` for one a thread.
    pub(super) blocks: Option<usize>,
}

#[derive(Debug, Serialize)]
pub(super) struct Cell {
    pub(super) backend: String,
    pub(super) metrics: BTreeMap<Metric, Figure>,
    pub(super) unpinned: bool,
    pub(super) failure: Option<String>,
}

/// One quantity over the rounds.
#[derive(Debug, Default, Serialize)]
pub(super) struct Figure {
    pub(super) median: f64,
    /// Half the distance between the quartiles, as a fraction of the median.
    pub(super) spread: f64,
    pub(super) rounds: Vec<f64>,
}

impl Results {
    /// Fails if any backend gave a wrong answer, crashed or hung.
    pub(super) fn verdict(&self) -> Result<()> {
        let failures: Vec<_> = self.failures().collect();
        ensure!(failures.is_empty(), "some measurements failed:\n{}", failures.join("\n"));
        Ok(())
    }

    fn failures(&self) -> impl Iterator<Item = String> {
        self.rows.iter().flat_map(|Row { point, cells, .. }| {
            cells.iter().filter_map(move |cell| {
                Some(format!("  {point} on {}: {}", cell.backend, cell.failure.as_ref()?))
            })
        })
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.rows.iter().flat_map(|row| &row.cells)
    }
}

impl Row {
    /// The set of API cases whose mean this one counts in. The facade's own additions have none.
    pub(super) fn case_set(&self) -> Option<&'static str> {
        match self.point.workload.split('/').next() {
            Some("extra") => None,
            Some("app") => Some("applications"),
            _ => Some("operations"),
        }
    }

    pub(super) fn cell(&self, backend: &str) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.backend == backend)
    }

    pub(super) fn figure(&self, backend: &str, metric: Metric) -> Option<&Figure> {
        self.cell(backend)?.metrics.get(&metric)
    }

    /// How many times as fast `backend` is as `baseline`.
    pub(super) fn speed_up(&self, backend: &str, baseline: &str) -> Option<f64> {
        self.gain(backend, baseline, Metric::Nanos)
    }

    /// The cost of `baseline` as a multiple of the cost of `backend`.
    pub(super) fn gain(&self, backend: &str, baseline: &str, metric: Metric) -> Option<f64> {
        let cost = |backend| Some(self.figure(backend, metric)?.median).filter(|cost| *cost > 0.0);
        Some(cost(baseline)? / cost(backend)?)
    }

    /// The spread of [`Row::speed_up`]: those of its two times, added. One round has none.
    pub(super) fn noise(&self, backend: &str, baseline: &str) -> Option<f64> {
        let figure = |backend| self.figure(backend, Metric::Nanos).filter(|f| f.rounds.len() > 1);
        Some(figure(backend)?.spread + figure(baseline)?.spread)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (size {}, threads {}", self.workload, self.size, self.threads)?;
        self.blocks.iter().try_for_each(|blocks| write!(f, ", blocks {blocks}"))?;
        f.write_str(")")
    }
}

impl Cell {
    pub(super) fn new(backend: &str) -> Self {
        Self {
            backend: backend.to_owned(),
            metrics: BTreeMap::new(),
            unpinned: false,
            failure: None,
        }
    }

    pub(super) fn add(&mut self, sample: Sample) {
        self.unpinned |= sample.unpinned;
        for (metric, value) in sample.values {
            self.metrics.entry(metric).or_default().add(value);
        }
    }

    /// Also drops the earlier rounds, so that no ratio rests on a backend that went wrong.
    pub(super) fn fail(&mut self, reason: String) {
        self.metrics.clear();
        self.failure = Some(reason);
    }
}

impl Figure {
    fn add(&mut self, value: f64) {
        self.rounds.push(value);
        let mut values = self.rounds.clone();
        let [low, median, high] = [0.25, 0.5, 0.75].map(|at| quantile(&mut values, at));
        self.median = median;
        self.spread = if median > 0.0 { (high - low) / 2.0 / median } else { 0.0 };
    }
}

pub(super) fn geometric_mean(ratios: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, logs) =
        ratios.fold((0, 0.0), |(count, logs), ratio| (count + 1, logs + ratio.ln()));
    (count > 0).then(|| (logs / f64::from(count)).exp())
}

/// `items` without repeats, in the order of first appearance.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cell(backend: &str, rounds: &[f64]) -> Cell {
        let mut cell = Cell::new(backend);
        for &nanos in rounds {
            cell.add(Sample { values: [(Metric::Nanos, nanos)].into(), ..Sample::default() });
        }
        cell
    }

    fn results() -> Results {
        let point = Point { workload: "sum".to_owned(), size: 8, threads: 2, blocks: None };
        let cells = vec![cell("rayon", &[90.0, 5_000.0, 100.0]), cell("core", &[20.0, 25.0, 30.0])];
        Results { rows: vec![Row { point, about: String::new(), cells }], ..Results::default() }
    }

    #[test]
    fn ratios_come_from_medians() {
        assert_eq!(results().rows[0].speed_up("core", "rayon"), Some(4.0));
        assert_eq!(results().rows[0].speed_up("core", "absent"), None);
        assert!((geometric_mean([2.0, 8.0].into_iter()).unwrap() - 4.0).abs() < 1e-9);
    }

    #[test]
    fn a_wrong_answer_fails_the_run_and_gives_no_ratio() {
        let mut results = results();
        results.verdict().unwrap();
        results.rows[0].cells[1].fail("wrong answer".to_owned());
        let error = results.verdict().unwrap_err().to_string();
        assert!(error.ends_with("sum (size 8, threads 2) on core: wrong answer"), "{error}");
        assert_eq!(results.rows[0].speed_up("core", "rayon"), None);
    }
}
