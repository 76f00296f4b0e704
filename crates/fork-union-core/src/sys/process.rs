//! The process's life: `fork()`, which copies a pool's state but none of its threads, and exit.
//! Also how many cores it may use.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[cfg(simulated)]
pub(crate) use machine::thread::available_parallelism;
#[cfg(not(simulated))]
pub(crate) use std::thread::available_parallelism;

/// How many forks lie between the first pool's process and this one. Relaxed is enough: it changes
/// only while a new process has a single thread.
static FORKS: AtomicUsize = AtomicUsize::new(0);

/// The identity of a process among its forked descendants.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Process(usize);

impl Process {
    #[inline]
    pub(crate) fn current() -> Self {
        Self(FORKS.load(Relaxed))
    }

    #[inline]
    pub(crate) fn is_current(self) -> bool {
        self == Self::current()
    }
}

/// Changes the [`Process`] in a new child.
pub(crate) fn count_fork() {
    FORKS.fetch_add(1, Relaxed);
}

/// Has `in_child` run in the child of every later `fork()`, possibly more than once. Only the first
/// call counts. It takes no lock, since a child could inherit that held.
#[cfg(all(unix, not(miri), not(target_os = "emscripten")))]
pub(crate) fn on_fork(in_child: extern "C" fn()) {
    use std::sync::atomic::{AtomicBool, Ordering};

    static IS_REGISTERED: AtomicBool = AtomicBool::new(false);
    // Acquire and Release put the registration before any later call's return.
    if !IS_REGISTERED.load(Ordering::Acquire) {
        // SAFETY: the handler is a safe function that lives as long as this code does.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
        IS_REGISTERED.store(true, Ordering::Release);
    }
}

#[cfg(not(all(unix, not(miri), not(target_os = "emscripten"))))]
pub(crate) fn on_fork(_: extern "C" fn()) {}

/// Has `handler` run when the process exits normally.
#[cfg(all(any(unix, windows), not(miri)))]
pub(crate) fn on_exit(handler: extern "C" fn()) {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
    }
    atexit(handler);
}

#[cfg(not(all(any(unix, windows), not(miri))))]
pub(crate) fn on_exit(_: extern "C" fn()) {}
