//! The pool that work runs on when none is installed, and the defaults of every pool.

use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32};
use std::{env, ptr, thread};

use fork_union_core::scheduler::{Callers, Scheduler, abort};
use fork_union_core::{Builder, Error, MAX_THREADS, ThreadPool};

/// Null, or a leaked pool that is stored with Release. A `OnceLock` would stay locked in the child
/// of a `fork()` that came while another thread was filling it.
static GLOBAL: AtomicPtr<ThreadPool> = AtomicPtr::new(ptr::null_mut());

#[inline]
fn global() -> Option<&'static ThreadPool> {
    // SAFETY: it is null or a pool that is never freed, which the load acquires.
    unsafe { GLOBAL.load(Acquire).as_ref() }
}

/// Calls `body` with the scheduler of the installed pool, or else of the global one.
#[inline(always)]
pub(crate) fn with_scheduler<R>(body: impl FnOnce(&Scheduler) -> R) -> R {
    Scheduler::with_current(|current| body(current.unwrap_or_else(|| global_scheduler())))
}

pub(crate) fn global_scheduler() -> &'static Scheduler {
    loop {
        match global() {
            Some(pool) => return pool.scheduler(),
            None => _ = initialize(&mut || Ok(implicit())),
        }
    }
}

/// The process in which a thread is starting the global pool, or 0. It is a lock, with Acquire and
/// Release, that a forked child can tell is not its own.
static STARTING: AtomicU32 = AtomicU32::new(0);

struct Unlock;

impl Drop for Unlock {
    fn drop(&mut self) {
        STARTING.store(0, Release);
    }
}

/// Starts the global pool, unless there is one. A failure leaves it unstarted.
#[cold]
pub(super) fn initialize(
    build: &mut dyn FnMut() -> Result<ThreadPool, Error>,
) -> Result<bool, Error> {
    let process = if cfg!(unix) { std::process::id() } else { 1 };
    let is_inherited = loop {
        match STARTING.swap(process, Acquire) {
            holder if holder == process => thread::yield_now(),
            holder => break holder != 0,
        }
    };
    let _unlock = Unlock;
    if global().is_some() {
        return Ok(false);
    }
    // The parent was starting threads, and may have held a lock that doing so takes.
    let pool = if is_inherited { base_builder().build_without_threads() } else { build()? };
    GLOBAL.store(Box::leak(Box::new(pool)), Release);
    Ok(!is_inherited)
}

/// There is nobody to return an error to, so it runs on as many threads as will start.
fn implicit() -> ThreadPool {
    let builder = base_builder().callers(callers(None, true, false));
    let mut threads = default_threads();
    loop {
        match builder.clone().threads(threads).build_with_threads() {
            Ok(pool) => return pool,
            Err(Error::ThreadStart { index: started @ 1.., .. }) => threads = started,
            // As on Rayon, spawned tasks then wait until this thread yields or waits.
            Err(error) if error.is_unsupported() => {
                let adopted = builder.clone().threads(1).use_current_thread().build();
                return adopted.unwrap_or_else(|_| builder.build_without_threads());
            }
            Err(_) => return builder.build_without_threads(),
        }
    }
}

/// Whether callers take part in a pool, given its builder's `choice`.
pub(super) fn callers(choice: Option<bool>, is_global: bool, has_special_threads: bool) -> Callers {
    match choice.or_else(|| fork_union_core::switch("FORK_UNION_CALLER")) {
        Some(true) => Callers::TakePart,
        None if is_global && !has_special_threads => Callers::TakePartIfSafe(is_in_async_runtime),
        Some(false) | None => Callers::StayOut,
    }
}

/// There an item's `block_on` or `blocking_send` would panic.
fn is_in_async_runtime() -> bool {
    cfg_select! {
        all(feature = "tokio", not(target_family = "wasm")) => {
            tokio::runtime::Handle::try_current().is_ok()
        }
        _ => false,
    }
}

/// Runs `body` on this thread or, if it could not block there, on a new one.
pub(crate) fn outside_async_runtime(body: impl Fn() + Sync) {
    let runs_elsewhere =
        || thread::scope(|scope| thread::Builder::new().spawn_scoped(scope, &body).is_ok());
    if !(is_in_async_runtime() && runs_elsewhere()) {
        body();
    }
}

/// What all of the facade's pools start from.
pub(super) fn base_builder() -> Builder {
    Builder::default().on_panic(|_| {
        abort("a spawned task or a handler panicked, and the pool has no panic handler")
    })
}

/// As Rayon documents: a count from the environment, where 0 or anything but a number is no count.
pub(super) fn default_threads() -> usize {
    let read = |name| env::var(name).ok()?.trim().parse::<usize>().ok();
    match read("RAYON_NUM_THREADS").or_else(|| read("RAYON_RS_NUM_CPUS")) {
        None | Some(0) => Builder::default_threads(),
        Some(threads) => threads.min(MAX_THREADS),
    }
}
