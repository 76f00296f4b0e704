//! The pool that work runs on when none is installed.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, ptr};

use fork_union_core::scheduler::Scheduler;
use fork_union_core::{Builder, Error, MAX_THREADS, ThreadPool};

pub(super) struct Global {
    pub(super) pool: ThreadPool,
    /// False if the program has said that callers take part whatever happens.
    pub(super) closes_on_broadcast: bool,
}

static GLOBAL: OnceLock<Global> = OnceLock::new();

/// Calls `body` with the scheduler of the installed pool, or else of the global one.
#[inline(always)]
pub(super) fn with_scheduler<R>(body: impl FnOnce(&Scheduler) -> R) -> R {
    Scheduler::with_current(|current| body(or_global(current)))
}

#[inline(always)]
fn or_global(current: Option<&Scheduler>) -> &Scheduler {
    current.unwrap_or_else(|| global_scheduler())
}

pub(crate) fn global_scheduler() -> &'static Scheduler {
    loop {
        match GLOBAL.get() {
            Some(global) => return global.pool.scheduler(),
            None => _ = initialize(&mut || Ok(implicit())),
        }
    }
}

/// Starts the global pool, unless there is one. A failure leaves it unstarted.
#[cold]
pub(super) fn initialize(build: &mut dyn FnMut() -> Result<Global, Error>) -> Result<bool, Error> {
    static STARTING: Mutex<()> = Mutex::new(());
    let _starting = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
    Ok(GLOBAL.get().is_none() && GLOBAL.set(build()?).is_ok())
}

/// There is nobody to return an error to, so it runs on as many threads as will start.
fn implicit() -> Global {
    let builder = base_builder().caller_takes_part(environment_admits_callers());
    let mut threads = default_threads();
    let pool = loop {
        match builder.clone().threads(threads).build() {
            Ok(pool) => break pool,
            Err(Error::ThreadStart { index: started @ 1.., .. }) => threads = started,
            Err(_) => break builder.build_without_threads(),
        }
    };
    Global { pool, closes_on_broadcast: true }
}

/// A broadcast shows that the program keeps state on the pool's threads, which callers would lack.
pub(super) fn note_broadcast(scheduler: &Scheduler) {
    let applies =
        |global: &Global| global.closes_on_broadcast && ptr::eq(global.pool.scheduler(), scheduler);
    if GLOBAL.get().is_some_and(applies) {
        scheduler.keep_callers_out();
    }
}

/// What all of the facade's pools start from.
pub(super) fn base_builder() -> Builder {
    Builder::default().on_panic(|_| {
        abort("a spawned task or a handler panicked, and the pool has no panic handler")
    })
}

pub(super) fn abort(cause: &str) -> ! {
    eprintln!("fork-union: {cause}; aborting");
    std::process::abort()
}

/// As Rayon documents: a count from the environment, where 0 or anything but a number is no count.
pub(super) fn default_threads() -> usize {
    let read = |name| env::var(name).ok()?.trim().parse::<usize>().ok();
    match read("RAYON_NUM_THREADS").or_else(|| read("RAYON_RS_NUM_CPUS")) {
        None | Some(0) => Builder::default_threads(),
        Some(threads) => threads.min(MAX_THREADS),
    }
}

pub(super) fn environment_admits_callers() -> bool {
    let value = env::var_os("FORK_UNION_CALLER").unwrap_or_default();
    match value.to_string_lossy().trim().to_ascii_lowercase().as_str() {
        "" | "1" | "true" | "yes" | "on" => true,
        "0" | "false" | "no" | "off" => false,
        _ => {
            eprintln!("fork-union: FORK_UNION_CALLER is {value:?}, not 0 or 1; taking it as 0");
            false
        }
    }
}
