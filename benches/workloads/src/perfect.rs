//! The bound on any pool: threads that each run their share of a private copy, and never meet.

use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use bench_harness::protocol::{Probe, Request};
use bench_harness::{Cores, Entry, Spec, Steps, Trial};

use crate::abilities::{Body, Loops, Pool};
use crate::backend::Entered;
use crate::workloads::{nbody, share};

/// The N-body steps as they would run if forking, joining and sharing data were free.
pub fn perfect_scaling() -> Vec<Entry> {
    let entry = |spec| Entry {
        spec: Spec { probes: &[Probe::Time], ..spec },
        backend: "perfect",
        prepare: Box::new(|request, cores| {
            Ok(Box::new(Independent { request: request.clone(), cores: cores.clone() }))
        }),
    };
    vec![entry(nbody::STATIC), entry(nbody::DYNAMIC)]
}

struct Independent {
    request: Request,
    cores: Cores,
}

impl Trial for Independent {
    fn enter(&mut self, body: &mut (dyn FnMut(&mut dyn Steps) + Send)) {
        body(self);
    }
}

impl Steps for Independent {
    /// The time of the slowest thread.
    fn time(&mut self, count: u64) -> Duration {
        let threads = self.request.threads;
        let all_started = Barrier::new(threads);
        let run = |index| {
            self.cores.pin(index);
            let workload = &mut nbody::NBody::<false>::new(&self.request);
            all_started.wait();
            Entered { pool: &mut OneShare { index, threads }, workload }.time(count)
        };
        thread::scope(|scope| {
            let handles: Vec<_> = (0..threads).map(|i| scope.spawn(move || run(i))).collect();
            let times = handles.into_iter().map(|handle| handle.join().expect("no step panics"));
            times.max().unwrap_or_default()
        })
    }

    /// The copies never exchange their bodies, so there is no answer.
    fn check(&mut self) -> Result<()> {
        Ok(())
    }
}

struct OneShare {
    index: usize,
    threads: usize,
}

impl Pool for OneShare {}

impl Loops for OneShare {
    fn for_each_static<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        for index in share(items.len(), self.threads)(self.index) {
            body(index, &mut items[index]);
        }
    }

    fn for_each_dynamic<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        self.for_each_static(items, body);
    }
}
