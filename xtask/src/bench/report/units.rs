//! Numbers as people read them.

use bench_harness::protocol::Metric;

pub(crate) fn value(metric: Metric, value: f64) -> String {
    match metric {
        Metric::Nanos | Metric::P99Nanos | Metric::CpuNanos => {
            scaled(value, 1e3, &[" ns", " µs", " ms", " s"])
        }
        Metric::WorkerShare | Metric::CpuShare => percent(value),
        Metric::Allocations => ((value * 100.0).round() / 100.0).to_string(),
        Metric::PeakBytes | Metric::RetainedBytes | Metric::BinaryBytes if value < 1024.0 => {
            format!("{value:.0} B")
        }
        Metric::PeakBytes | Metric::RetainedBytes | Metric::BinaryBytes => {
            scaled(value, 1024.0, &[" B", " KiB", " MiB", " GiB"])
        }
    }
}

pub(crate) fn percent(fraction: f64) -> String {
    format!("{:.1}%", fraction * 100.0)
}

/// Padded, so that the figures before it line up.
pub(crate) fn spread(fraction: f64) -> String {
    format!("{:>4}", format!("±{:.0}%", fraction * 100.0))
}

pub(crate) fn times(ratio: f64) -> String {
    three_digits(ratio) + "×"
}

/// A count to fit under a chart's axis.
pub(crate) fn short_count(count: f64) -> String {
    match count {
        ..1e4 => format!("{count:.0}"),
        ..1e6 => format!("{:.0}k", count / 1e3),
        _ => format!("{}M", (count / 1e5).round() / 10.0),
    }
}

fn scaled(mut value: f64, base: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value >= base && unit + 1 < units.len() {
        value /= base;
        unit += 1;
    }
    three_digits(value) + units[unit]
}

fn three_digits(value: f64) -> String {
    let decimals = match value {
        ..0.01 => 4,
        ..0.1 => 3,
        ..10.0 => 2,
        ..100.0 => 1,
        _ => 0,
    };
    format!("{value:.decimals$}")
}
