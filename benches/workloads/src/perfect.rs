//! Bounds on any pool: the work with no forking, and a fork with no work.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{hint, thread};

use anyhow::Result;
use bench_harness::protocol::{Probe, Request};
use bench_harness::{Cores, Entry, Pace, Spec, Steps, Trial};
use crossbeam_utils::CachePadded;

use crate::abilities::{Body, Loops, Pool};
use crate::backend::Entered;
use crate::workloads::{broadcast, nbody, share};

/// Far more than a round trip takes, so a thread yields only to one that shares its core.
const SPINS_BEFORE_YIELDING: u32 = 1 << 12;

/// The N-body steps as they would run if forking and sharing data were free, and the broadcast
/// as a bare exchange of cache lines.
pub fn perfect_scaling() -> Vec<Entry> {
    let entry = |spec, time| Entry {
        spec: Spec { probes: &[Probe::Time], pace: Pace::Warm, ..spec },
        backend: "perfect",
        prepare: Box::new(move |request, cores| {
            Ok(Box::new(Bound { request: request.clone(), cores: cores.clone(), time }))
        }),
    };
    vec![
        entry(nbody::STATIC, Bound::independent_shares as fn(&Bound, u64) -> Duration),
        entry(nbody::DYNAMIC, Bound::independent_shares),
        entry(broadcast::BROADCAST, Bound::round_trips),
    ]
}

struct Bound {
    request: Request,
    cores: Cores,
    time: fn(&Self, u64) -> Duration,
}

impl Bound {
    /// Each thread steps its share of a private copy of the bodies, and never meets the others.
    fn independent_shares(&self, count: u64) -> Duration {
        self.time_threads(|index| {
            let pool = &mut OneShare { index, threads: self.request.threads };
            Entered { pool, workload: &mut nbody::NBody::<false>::new(&self.request) }.time(count)
        })
    }

    /// Thread 0 posts an odd number on a line for each other thread, which answers with the next.
    /// Relaxed is enough, since the numbers guard no data.
    fn round_trips(&self, count: u64) -> Duration {
        let lines: Vec<CachePadded<AtomicU64>> =
            (1..self.request.threads).map(|_| CachePadded::default()).collect();
        self.time_threads(|index| {
            let start = Instant::now();
            for post in (0..count * self.request.size as u64).map(|trip| 2 * trip + 1) {
                if index == 0 {
                    lines.iter().for_each(|line| line.store(post, Ordering::Relaxed));
                    lines.iter().for_each(|line| await_value(line, post + 1));
                    // With one thread the loop is empty, and would be optimised away.
                    hint::black_box(post);
                } else {
                    await_value(&lines[index - 1], post);
                    lines[index - 1].store(post + 1, Ordering::Relaxed);
                }
            }
            start.elapsed()
        })
    }

    /// From the first thread's start to the last one's end, which also holds for threads that take
    /// turns on a core. `run` returns how long its timed part took.
    fn time_threads(&self, run: impl Fn(usize) -> Duration + Sync) -> Duration {
        // Spun on, since waking from a `Barrier` would stagger the starts. Relaxed: it guards no data.
        let pinned = AtomicU64::new(0);
        let span = |index| {
            self.cores.pin(index);
            pinned.fetch_add(1, Ordering::Relaxed);
            await_value(&pinned, self.request.threads as u64);
            let (took, end) = (run(index), Instant::now());
            (end - took, end)
        };
        thread::scope(|scope| {
            let threads = (0..self.request.threads).map(|index| scope.spawn(move || span(index)));
            let threads: Vec<_> = threads.collect();
            let spans = threads.into_iter().map(|thread| thread.join().expect("no step panics"));
            let whole = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            whole.map_or(Duration::ZERO, |(start, end)| end - start)
        })
    }
}

fn await_value(line: &AtomicU64, value: u64) {
    while !(0..SPINS_BEFORE_YIELDING).any(|_| line.load(Ordering::Relaxed) == value) {
        thread::yield_now();
    }
}

impl Trial for Bound {
    fn enter(&mut self, body: &mut (dyn FnMut(&mut dyn Steps) + Send)) {
        body(self);
    }
}

impl Steps for Bound {
    fn time(&mut self, count: u64) -> Duration {
        (self.time)(self, count)
    }

    /// A bound computes no answer.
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
