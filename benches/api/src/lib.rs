//! Ordinary Rayon code across the whole API, with a serial twin of each case.
//!
//! Nothing here knows of the facade. In the workspace this builds against Rayon, and in
//! `benches/patched/api` the same text builds against the facade.
#![forbid(unsafe_code)]

use bench_harness::{Cores, Entry, Steps, Trial, heap};
use rayon::{ThreadPool, ThreadPoolBuilder};

mod case;
mod cases;
pub mod inputs;

pub use case::{Case, Input};
pub use cases::cases;

#[global_allocator]
static ALLOCATOR: heap::Counting = heap::Counting;

type Setting = fn(ThreadPoolBuilder) -> ThreadPoolBuilder;

/// The little that differs between the two builds.
#[derive(Clone, Copy, Debug)]
pub struct Library {
    /// The backend's name when its global pool is called from an ordinary thread.
    pub outside: &'static str,
    /// Its name when called from within `install`.
    pub inside: &'static str,
    /// For a library whose callers run items, and so count as thread 0: the backend's name when
    /// they only wait, and the setting that makes them.
    pub waiting: Option<(&'static str, Setting)>,
    /// Makes a pool put its threads on the cores.
    pub pin: fn(ThreadPoolBuilder, Cores) -> ThreadPoolBuilder,
}

#[derive(Clone, Copy)]
enum Caller {
    Serial,
    Outside,
    Inside,
    Waiting(Setting),
}

/// Each of `cases` as a serial loop, from outside the library's pool and from inside it.
pub fn entries(library: Library, cases: Vec<Case>) -> Vec<Entry> {
    let mut backends = vec![
        ("serial", Caller::Serial),
        (library.outside, Caller::Outside),
        (library.inside, Caller::Inside),
    ];
    backends.extend(library.waiting.map(|(name, setting)| (name, Caller::Waiting(setting))));
    let entry = |case: Case, (backend, caller)| Entry {
        spec: case.spec(),
        backend,
        prepare: Box::new(move |request, cores| {
            let steps = case.prepare(request.size, !matches!(caller, Caller::Serial));
            let builder = ThreadPoolBuilder::new().num_threads(request.threads);
            let builder = (library.pin)(builder, cores.clone());
            let mut pool = None;
            match caller {
                Caller::Serial => cores.pin(0),
                Caller::Inside => pool = Some(builder.build()?),
                Caller::Waiting(setting) => setting(builder).build_global()?,
                Caller::Outside => {
                    builder.build_global()?;
                    if library.waiting.is_some() {
                        cores.pin(0);
                    }
                }
            }
            Ok(Box::new(Hosted { pool, steps }))
        }),
    };
    cases
        .iter()
        .flat_map(|case| backends.iter().map(|&backend| entry(case.clone(), backend)))
        .collect()
}

struct Hosted {
    pool: Option<ThreadPool>,
    steps: Box<dyn Steps + Send>,
}

impl Trial for Hosted {
    fn enter(&mut self, body: &mut (dyn FnMut(&mut dyn Steps) + Send)) {
        let steps = &mut *self.steps;
        match &self.pool {
            Some(pool) => pool.install(|| body(steps)),
            None => body(steps),
        }
    }
}
