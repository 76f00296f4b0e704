//! The backends that need only Rust: the serial loop, Rayon, the core loops and the facade.
#![allow(clippy::duplicate_mod, reason = "Rayon and the facade compile the same source text")]

use bench_harness::Entry;

mod on_core;
mod on_facade;
mod on_rayon;

/// Every workload on every backend that can express it.
pub fn entries() -> Vec<Entry> {
    let backends = [
        bench_workloads::serial(),
        bench_workloads::perfect_scaling(),
        on_rayon::entries(),
        on_core::entries(),
        on_facade::entries(),
    ];
    backends.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use bench_harness::measure;
    use bench_harness::protocol::Request;

    #[test]
    fn every_backend_gets_every_answer_right() {
        // Neighbours are copies of the running program, which a test binary cannot provide.
        for entry in super::entries().iter().filter(|entry| entry.spec.pace.neighbours() == 0) {
            let request = Request::new(entry.spec.name, entry.backend, 17, 3);
            let sample = measure(entry, &Request { iterations: Some(2), ..request });
            let sample = sample.unwrap_or_else(|error| panic!("{entry:?}: {error:#}"));
            assert!(!sample.values.is_empty(), "{entry:?}");
        }
    }
}
