//! Turning steps into figures.

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cpu_time::ProcessTime;

use crate::neighbours::Neighbours;
use crate::protocol::{Metric, Probe, Request, Sample};
use crate::{Cores, Entry, Pace, Steps, heap};

/// How many batches a warm timing aims to fit in its time.
const BATCHES: u32 = 12;
/// Taken even of steps that outlast the budget. Rounds supply the rest of their spread.
const MIN_READINGS: usize = 2;
/// Enough single steps for a 99th percentile, and a bound on the memory that readings take.
const MAX_READINGS: usize = 100_000;
/// Rests and time slices last milliseconds, so paces that involve them get this much more time.
const SLOW_PACE_FACTOR: u32 = 6;
/// Time for workers to free the last task and go to sleep.
const SETTLE: Duration = Duration::from_millis(10);

type Values = BTreeMap<Metric, f64>;

/// Starts the backend, measures the workload and checks its answer.
pub fn measure(entry: &Entry, request: &Request) -> Result<Sample> {
    let cores = Cores::new(request.pin);
    // Neighbours come first: a process inherits the pin of the thread that starts it.
    let _neighbours = Neighbours::start(entry.spec.pace.neighbours(), request.pin)?;
    let mut trial = (entry.prepare)(request, &cores).context("the backend did not start")?;

    let pace = entry.spec.pace;
    let budget = Budget { time: Duration::from_millis(request.millis), steps: request.iterations };
    let mut values = Values::new();
    let mut verdict = Ok(None);
    trial.enter(&mut |steps| {
        values = match request.probe {
            Probe::Time => time(steps, pace, budget),
            Probe::Heap => count_heap(steps, budget),
        };
        verdict = steps.check().map(|()| steps.digest());
    });
    let digest = verdict.context("wrong answer")?;
    Ok(Sample { values, unpinned: cores.missed(), digest })
}

/// The value below which `fraction` of `values` lie, interpolated. `values` must not be empty.
pub fn quantile(values: &mut [f64], fraction: f64) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    let rank = fraction * (values.len() - 1) as f64;
    let (below, above) = (values[rank.floor() as usize], values[rank.ceil() as usize]);
    below + (above - below) * rank.fract()
}

#[derive(Clone, Copy)]
struct Budget {
    time: Duration,
    /// Overrides `time`.
    steps: Option<u64>,
}

impl Budget {
    /// Takes readings until the budget is spent.
    fn readings(self, mut read: impl FnMut() -> f64) -> Vec<f64> {
        if let Some(steps) = self.steps {
            return (0..steps).take(MAX_READINGS).map(|_| read()).collect();
        }
        let start = Instant::now();
        let mut readings = Vec::new();
        while readings.len() < MIN_READINGS
            || (readings.len() < MAX_READINGS && start.elapsed() < self.time)
        {
            readings.push(read());
        }
        readings
    }

    /// Warms the backend up, and returns the length of a batch.
    fn warm_up(self, steps: &mut dyn Steps) -> u64 {
        if let Some(count) = self.steps {
            steps.time(1);
            return count;
        }
        // The warm-up goes by the wall clock, so that one slow first step cannot end it.
        let (start, mut length) = (Instant::now(), 1);
        loop {
            let batch_start = Instant::now();
            steps.time(length);
            if batch_start.elapsed() < self.time / BATCHES / 2 {
                length *= 2;
            } else if start.elapsed() >= self.time / 3 {
                return length;
            }
        }
    }

    /// The time per step of each batch. An exact number of steps makes one batch.
    fn batches(self, steps: &mut dyn Steps, length: u64) -> Vec<f64> {
        let budget = Self { steps: self.steps.map(|_| 1), ..self };
        budget.readings(|| nanos(steps.time(length)) / length as f64)
    }
}

fn time(steps: &mut dyn Steps, pace: Pace, budget: Budget) -> Values {
    let long_budget = Budget { time: budget.time * SLOW_PACE_FACTOR, ..budget };
    match pace {
        Pace::Warm | Pace::Latency => {
            let length = budget.warm_up(steps);
            let mut batches = budget.batches(steps, length);
            let mut values = Values::from([(Metric::Nanos, quantile(&mut batches, 0.5))]);
            values.extend(steps.worker_share(length).map(|share| (Metric::WorkerShare, share)));
            if pace == Pace::Latency {
                let mut singles = budget.readings(|| nanos(steps.time(1)));
                values.insert(Metric::P99Nanos, quantile(&mut singles, 0.99));
            }
            values
        }
        // The CPU time of other running threads is counted only at the system's ticks, so it needs
        // a longer look than wall time does.
        Pace::Sustained => sustain(steps, Budget { time: budget.time * 2, ..budget }),
        Pace::Crowded(_) => sustain(steps, long_budget),
        Pace::Cold(rest) => {
            steps.time(1);
            let mut singles = long_budget.readings(|| step_after(rest, steps));
            Values::from([(Metric::Nanos, quantile(&mut singles, 0.5))])
        }
        Pace::Idle(rest) => {
            step_after(rest, steps);
            let (wall, cpu) = (Instant::now(), ProcessTime::now());
            long_budget.readings(|| step_after(rest, steps));
            Values::from([(Metric::CpuShare, cpu.elapsed().div_duration_f64(wall.elapsed()))])
        }
    }
}

fn sustain(steps: &mut dyn Steps, budget: Budget) -> Values {
    let length = budget.warm_up(steps);
    let cpu = ProcessTime::now();
    let batches = budget.batches(steps, length);
    let cpu_per_step = nanos(cpu.elapsed()) / (batches.len() as f64 * length as f64);
    Values::from([(Metric::Nanos, mean(&batches)), (Metric::CpuNanos, cpu_per_step)])
}

fn count_heap(steps: &mut dyn Steps, budget: Budget) -> Values {
    // A pool's threads allocate as they start, which is no cost of a step.
    sleep(SETTLE);
    let first = heap::watch(|| {
        steps.time(1);
        sleep(SETTLE);
    });
    let mut peak = first.peak_bytes;
    let allocations = budget.readings(|| {
        let usage = heap::watch(|| steps.time(1));
        peak = peak.max(usage.peak_bytes);
        usage.allocations as f64
    });
    Values::from([
        (Metric::Allocations, mean(&allocations)),
        (Metric::PeakBytes, peak as f64),
        (Metric::RetainedBytes, first.retained_bytes as f64),
    ])
}

fn step_after(rest: Duration, steps: &mut dyn Steps) -> f64 {
    sleep(rest);
    nanos(steps.time(1))
}

fn nanos(duration: Duration) -> f64 {
    duration.as_nanos() as f64
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[cfg(test)]
mod tests {
    use super::quantile;

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(quantile(&mut [4.0, 1.0, 3.0, 2.0], 0.5), 2.5);
        assert_eq!(quantile(&mut [4.0, 1.0, 3.0], 1.0), 4.0);
        assert_eq!(quantile(&mut [7.0], 0.99), 7.0);
    }
}
