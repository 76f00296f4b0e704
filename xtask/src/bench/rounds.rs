//! Taking the measurements: a process for each, with the backends in turn.

use std::time::Duration;

use anyhow::{Result, ensure};
use bench_harness::protocol::{Command, Request, Sample};
use indicatif::{ProgressBar, ProgressStyle};

use super::options::Options;
use super::plan::{Offer, find};
use super::results::{Point, Row};

/// The longest pace spends about this many times `--millis`, which is not an overrun.
const PLANNED_FACTOR: u64 = 10;

/// Fills in `rows`. A cell that fails keeps its reason and is not tried again.
pub(super) fn measure(rows: &mut [Row], offers: &[Offer], options: &Options) -> Result<()> {
    let cells: usize = rows.iter().map(|row| row.cells.len()).sum();
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed} {wide_msg}")?;
    // Never ticked from a thread, so it draws only between measurements.
    let progress = ProgressBar::new((cells * options.rounds()) as u64).with_style(style);
    let limit = Duration::from_secs(options.timeout as u64)
        + Duration::from_millis(options.millis() * PLANNED_FACTOR);

    let mut answers = vec![Answer::default(); rows.len()];
    for round in 0..options.rounds() {
        for (Row { point, cells, .. }, answer) in rows.iter_mut().zip(&mut answers) {
            // Each round starts one backend further on, so that none always follows the same one.
            for turn in 0..cells.len() {
                let index = (turn + round) % cells.len();
                let cell = &mut cells[index];
                progress.set_message(format!("{point} on {}", cell.backend));
                if cell.failure.is_none() {
                    let offer = find(offers, &point.workload, &cell.backend);
                    let program = &offer.expect("every cell comes from an offer").program;
                    let command = Command::Measure(request(point, &cell.backend, options));
                    let sample = program.ask(&command, limit);
                    match sample.and_then(|sample| answer.compare(sample, &cell.backend)) {
                        Ok(sample) => cell.add(sample),
                        Err(error) => {
                            let reason = format!("{error:#}");
                            progress.suspend(|| eprintln!("{point} on {}: {reason}", cell.backend));
                            cell.fail(reason);
                        }
                    }
                }
                progress.inc(1);
            }
        }
    }
    progress.finish_and_clear();
    Ok(())
}

/// The first digest of a row's answer, and the backend that gave it.
#[derive(Clone, Default)]
struct Answer(Option<(u64, String)>);

impl Answer {
    fn compare(&mut self, sample: Sample, backend: &str) -> Result<Sample> {
        if let Some(digest) = sample.digest {
            let (expected, source) = self.0.get_or_insert_with(|| (digest, backend.to_owned()));
            ensure!(digest == *expected, "wrong answer: it differs from the one on {source}");
        }
        Ok(sample)
    }
}

fn request(point: &Point, backend: &str, options: &Options) -> Request {
    Request {
        blocks: point.blocks.unwrap_or(point.threads),
        pin: options.pins(),
        probe: options.suite.probe,
        millis: options.millis(),
        iterations: options.iterations.map(|count| count as u64),
        ..Request::new(&point.workload, backend, point.size, point.threads)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_that_differs_between_programs_is_wrong() {
        let sample = |digest| Sample { digest: Some(digest), ..Sample::default() };
        let mut answer = Answer::default();
        answer.compare(sample(7), "serial").unwrap();
        answer.compare(sample(7), "rayon").unwrap();
        let error = answer.compare(sample(8), "facade").unwrap_err();
        assert_eq!(error.to_string(), "wrong answer: it differs from the one on serial");
    }
}
