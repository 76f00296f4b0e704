//! A pool shared with an async runtime, or among threads.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use bench_harness::{Entry, Pace, Spec};

use crate::trial::{Clock, churn, entry, spec};

const SUBMIT: Spec =
    spec("submit", "Submits this many 1 µs tasks from Tokio, and awaits them all", &[1, 1000]);
const FAIRNESS: Spec = Spec {
    pace: Pace::Latency,
    ..spec(
        "fairness",
        "A loop of this many 1 µs items, while another thread repeats one of 400 × 100 µs",
        &[50, 5000],
    )
};

pub(crate) fn entries() -> Vec<Entry> {
    let on_rayon = |len, micros| {
        use rayon::prelude::*;
        (0..len).into_par_iter().map(|n| item(n, micros)).sum()
    };
    let on_facade = |len, micros| {
        use fork_union_iter::prelude::*;
        (0..len).into_par_iter().map(|n| item(n, micros)).sum()
    };
    vec![
        submit("tokio-rayon", |n| tokio_rayon::spawn(move || item(n, 1))),
        submit("facade", |n| fork_union_iter::submit(move || item(n, 1))),
        fairness("rayon", on_rayon),
        fairness("facade", on_facade),
    ]
}

fn item(n: usize, micros: u64) -> u64 {
    churn(n as u64, micros) >> 32
}

fn serial(len: usize) -> u64 {
    (0..len).map(|n| item(n, 1)).sum()
}

fn submit<F: Future<Output = u64> + 'static>(backend: &'static str, task: fn(usize) -> F) -> Entry {
    entry(SUBMIT, backend, move |request| {
        let runtime = tokio::runtime::Builder::new_current_thread().build();
        let (runtime, len) = (runtime.expect("it needs no resource"), request.size);
        move |clock: &mut Clock| {
            let total = async {
                let mut sum = 0;
                for handle in Vec::from_iter((0..len).map(task)) {
                    sum += handle.await;
                }
                sum
            };
            let sum = clock.time(|| runtime.block_on(total));
            clock.check(|| sum == serial(len));
        }
    })
}

/// `sum` takes the number of items and the microseconds of each.
fn fairness(backend: &'static str, sum: fn(usize, u64) -> u64) -> Entry {
    entry(FAIRNESS, backend, move |request| {
        let (len, alive) = (request.size, Arc::new(()));
        let step = Arc::downgrade(&alive);
        thread::spawn(move || {
            while step.strong_count() > 0 {
                sum(400, 100);
            }
        });
        move |clock: &mut Clock| {
            let _ = &alive;
            // Time for the long loop to take every thread back.
            thread::sleep(Duration::from_micros(500));
            let total = clock.time(|| sum(len, 1));
            clock.check(|| total == serial(len));
        }
    })
}
