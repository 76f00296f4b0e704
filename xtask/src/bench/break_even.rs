//! From what size a parallel loop pays.

use bench_harness::protocol::Metric;

use super::report::units;
use super::results::{Row, distinct};

/// The pool suite's light loop, which runs at many sizes.
pub(super) const WORKLOAD: &str = "break-even";

/// A smaller speed-up may be noise, and is not worth the other cores.
const PAYS: f64 = 1.2;

/// `None` unless `rows` hold that loop at several sizes and one thread count.
pub(super) fn in_words(rows: &[Row], backend: &str) -> Option<String> {
    let mut ladder: Vec<_> = (rows.iter().filter(|row| row.point.workload == WORKLOAD))
        .filter_map(|row| Some((row, row.speed_up(backend, "serial")?)))
        .collect();
    if ladder.len() < 2 || distinct(ladder.iter().map(|(row, _)| row.point.threads)).len() > 1 {
        return None;
    }
    ladder.sort_by_key(|(row, _)| row.point.size);
    let rung = first_paying(&ladder.iter().map(|(_, ratio)| *ratio).collect::<Vec<_>>());
    let (row, _) = ladder[rung.unwrap_or(ladder.len() - 1)];
    let work = units::value(Metric::Nanos, row.figure("serial", Metric::Nanos)?.median);
    let reach = match rung {
        Some(0) => "pays already at",
        Some(_) => "pays from about",
        None => "does not pay even at",
    };
    Some(format!("a parallel loop {reach} {work} of work ({} light items)", row.point.size))
}

/// The first speed-up that pays along with the next, so that one noisy size decides nothing.
fn first_paying(speed_ups: &[f64]) -> Option<usize> {
    (0..speed_ups.len()).find(|&rung| speed_ups[rung..].iter().take(2).all(|x| *x >= PAYS))
}

#[cfg(test)]
mod tests {
    use super::first_paying;

    #[test]
    fn one_noisy_size_does_not_move_the_break_even() {
        assert_eq!(first_paying(&[0.5, 1.3, 1.0, 1.4, 1.8, 1.1, 1.9]), Some(3));
        assert_eq!(first_paying(&[0.5, 1.3]), Some(1));
        assert_eq!(first_paying(&[0.5, 1.1]), None);
    }
}
