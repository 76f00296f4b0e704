//! Noticing `fork()`, which copies a pool's state but none of its threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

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

/// Has `in_child` run in the child of every later `fork()`. Only the first call counts.
#[cfg(all(unix, not(miri), not(target_os = "emscripten")))]
pub(crate) fn on_fork(in_child: extern "C" fn()) {
    static REGISTERED: std::sync::Once = std::sync::Once::new();
    // SAFETY: the handler is a safe function that lives as long as this code does.
    REGISTERED.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
}

#[cfg(not(all(unix, not(miri), not(target_os = "emscripten"))))]
pub(crate) fn on_fork(_: extern "C" fn()) {}
