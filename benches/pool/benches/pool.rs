//! The warm workloads of `cargo xtask bench` under criterion, for tracking one backend over time:
//! `cargo bench -p bench-pool -- nbody-static/core`.
//!
//! All backends share this process, unpinned. To compare them, prefer `cargo xtask bench`.

use std::thread::available_parallelism;
use std::time::Duration;

use bench_harness::protocol::{Probe, Request};
use bench_harness::{Cores, Entry, Pace};
use criterion::{BenchmarkId, Criterion};

fn bench(criterion: &mut Criterion, entry: &Entry, size: usize) {
    let threads = available_parallelism().map_or(1, usize::from);
    let request = Request::new(entry.spec.name, entry.backend, size, threads);
    // Made on first use, so that a benchmark which is filtered out costs nothing.
    let mut trial = None;
    let mut group = criterion.benchmark_group(entry.spec.name);
    group.bench_function(BenchmarkId::new(entry.backend, size), |bencher| {
        let trial = trial.get_or_insert_with(|| {
            (entry.prepare)(&request, &Cores::new(false)).expect("the backend starts")
        });
        bencher.iter_custom(|count| {
            let mut elapsed = Duration::ZERO;
            trial.enter(&mut |steps| elapsed = steps.time(count));
            elapsed
        });
    });
    if let Some(mut trial) = trial {
        trial.enter(&mut |steps| steps.check().expect("the answer is right"));
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .sample_size(30)
        .configure_from_args();
    let mut entries = bench_pool::entries();
    entries.retain(|Entry { spec, .. }| {
        matches!(spec.pace, Pace::Warm | Pace::Latency) && spec.probes.contains(&Probe::Time)
    });
    // A broadcast keeps callers out of the facade's global pool for good, so those go last.
    entries.sort_by_key(|entry| entry.spec.name == "broadcast");
    for entry in &entries {
        entry.spec.sizes.iter().for_each(|&size| bench(&mut criterion, entry, size));
    }
    criterion.final_summary();
}
