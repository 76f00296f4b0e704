//! Published crates that use Rayon, each driven through its own API.
//!
//! Nothing here knows of the facade. This package builds against Rayon, and in
//! `benches/patched/programs` the same text builds against the facade.
#![forbid(unsafe_code)]

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use bench_harness::protocol::Probe;
use bench_harness::{Entry, Pace, Spec, Steps, Trial};
use rayon::{ThreadPool, ThreadPoolBuilder};

mod crates;

/// Enough steps for one's result to feed the next.
const CHECKED_STEPS: usize = 2;

/// An input for one crate, and the call that is repeated on it.
trait Program: Send + 'static {
    const CRATE: &str;
    /// What a step does, and what the size counts.
    const ABOUT: &str;
    /// A small input and a large one.
    const SIZES: &[usize];
    const MAX_SIZE: usize;

    fn new(size: usize) -> Self;

    fn step(&mut self);

    /// A hash of all that the steps so far have computed.
    fn answer(&self) -> u64;
}

/// The same in every process that one compiler built.
fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// Runs the benchmark program, with these names for the library when called from an ordinary
/// thread and from within `install`.
pub fn serve(outside: &'static str, inside: &'static str) -> ! {
    let backends =
        [("serial", Caller::Alone), (outside, Caller::Outside), (inside, Caller::Inside)];
    let mut entries = Vec::new();
    for (condition, pace) in [("quiet", Pace::Sustained), ("busy", Pace::Crowded(2))] {
        for listed in crates::ALL {
            let name = format!("{condition}/{}", listed.spec.name).leak();
            let spec = Spec { name, pace, ..listed.spec };
            entries.extend(backends.map(|(name, caller)| entry(spec, listed.start, name, caller)));
        }
    }
    bench_harness::serve(&entries)
}

#[derive(Clone, Copy)]
enum Caller {
    /// Inside a pool of one thread, which is as serial as these crates get without a second build.
    Alone,
    Outside,
    Inside,
}

type Start = fn(usize) -> Box<dyn Steps + Send>;

/// A [`Program`] with its type erased.
struct Listed {
    spec: Spec,
    start: Start,
}

impl Listed {
    const fn of<P: Program>() -> Self {
        let spec = Spec::new(P::CRATE, P::ABOUT, P::SIZES);
        Self {
            spec: Spec { max_size: P::MAX_SIZE, probes: &[Probe::Time], ..spec },
            start: |size| Box::new(Running { size, program: P::new(size) }),
        }
    }
}

fn entry(spec: Spec, start: Start, backend: &'static str, caller: Caller) -> Entry {
    Entry {
        spec,
        backend,
        prepare: Box::new(move |request, _| {
            let builder = ThreadPoolBuilder::new().num_threads(request.threads);
            let pool = match caller {
                Caller::Alone => Some(builder.num_threads(1).build()?),
                Caller::Inside => Some(builder.build()?),
                Caller::Outside => builder.build_global().map(|()| None)?,
            };
            Ok(Box::new(Hosted { pool, start, size: request.size }))
        }),
    }
}

struct Hosted {
    pool: Option<ThreadPool>,
    start: Start,
    size: usize,
}

impl Trial for Hosted {
    fn enter(&mut self, body: &mut (dyn FnMut(&mut dyn Steps) + Send)) {
        // The input is made in here too, or a crate would start the global pool beside this one.
        let mut run = || body(&mut *(self.start)(self.size));
        match &self.pool {
            Some(pool) => pool.install(run),
            None => run(),
        }
    }
}

struct Running<P> {
    size: usize,
    program: P,
}

impl<P: Program> Steps for Running<P> {
    fn time(&mut self, count: u64) -> Duration {
        let start = Instant::now();
        (0..count).for_each(|_| black_box(&mut self.program).step());
        start.elapsed()
    }

    /// The digest is compared with the other backends' instead.
    fn check(&mut self) -> Result<()> {
        Ok(())
    }

    /// Starts afresh, since each backend fits a different number of steps in its time.
    fn digest(&mut self) -> Option<u64> {
        let mut program = P::new(self.size);
        (0..CHECKED_STEPS).for_each(|_| program.step());
        Some(program.answer())
    }
}
