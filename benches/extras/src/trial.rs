//! What the workloads share: a backend's pool, a timed step and the check of its answer.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bench_harness::protocol::{Probe, Request};
use bench_harness::{Entry, Spec, Steps, Trial, scramble};

pub(crate) const fn spec(name: &'static str, about: &'static str, sizes: &'static [usize]) -> Spec {
    Spec { probes: &[Probe::Time], ..Spec::new(name, about, sizes) }
}

/// Times the part of a step that counts, and receives its answer.
pub(crate) struct Clock {
    total: Duration,
    /// `Some` during the step whose answer is checked.
    is_right: Option<bool>,
}

impl Clock {
    pub(crate) fn time<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let began = Instant::now();
        let answer = black_box(work());
        self.total += began.elapsed();
        answer
    }

    pub(crate) fn check(&mut self, is_right: impl FnOnce() -> bool) {
        self.is_right = self.is_right.map(|_| is_right());
    }
}

/// One workload on one backend. `prepare` makes the input and returns the step.
pub(crate) fn entry<S: FnMut(&mut Clock) + 'static>(
    spec: Spec,
    backend: &'static str,
    prepare: impl Fn(&Request) -> S + 'static,
) -> Entry {
    let prepare = move |request: &Request, cores: &bench_harness::Cores| {
        // Not every peer can pin its threads, so none does.
        cores.decline();
        start_pool(backend, request.threads)?;
        Ok(Box::new(Stepper(prepare(request))) as Box<dyn Trial>)
    };
    Entry { spec, backend, prepare: Box::new(prepare) }
}

/// A second start fails, as it does in the tests, and is harmless if the size is the same.
fn start_pool(backend: &str, threads: usize) -> Result<()> {
    let started = if backend == "facade" {
        _ = fork_union_iter::ThreadPoolBuilder::new().num_threads(threads).build_global();
        fork_union_iter::current_num_threads()
    } else if backend.contains("rayon") {
        _ = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
        rayon::current_num_threads()
    } else {
        threads
    };
    ensure!(started == threads, "the pool has {started} threads, not {threads}");
    Ok(())
}

struct Stepper<S>(S);

impl<S: FnMut(&mut Clock)> Trial for Stepper<S> {
    fn enter(&mut self, body: &mut (dyn FnMut(&mut dyn Steps) + Send)) {
        body(self);
    }
}

impl<S: FnMut(&mut Clock)> Steps for Stepper<S> {
    fn time(&mut self, count: u64) -> Duration {
        let mut clock = Clock { total: Duration::ZERO, is_right: None };
        (0..count).for_each(|_| (self.0)(&mut clock));
        clock.total
    }

    fn check(&mut self) -> Result<()> {
        let mut clock = Clock { total: Duration::ZERO, is_right: Some(false) };
        (self.0)(&mut clock);
        ensure!(clock.is_right == Some(true), "it is not the serial answer");
        Ok(())
    }
}

pub(crate) fn numbers(len: usize) -> Vec<u64> {
    (0..len as u64).map(scramble).collect()
}

/// A chain of dependent hashes that takes about `micros` microseconds on a current core.
#[inline(never)]
pub(crate) fn churn(seed: u64, micros: u64) -> u64 {
    (0..micros * 300).fold(seed, |bits, _| scramble(bits))
}
