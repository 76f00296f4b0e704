//! Carrying panics from the thread that raised them to the one that waits.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

pub(crate) type Payload = Box<dyn Any + Send>;

/// Runs `body` and catches its panic. Callers raise it again or report it, so a broken invariant is
/// no more visible than after any panic.
#[inline(always)]
pub(crate) fn catch<R>(body: impl FnOnce() -> R) -> Result<R, Payload> {
    panic::catch_unwind(AssertUnwindSafe(body))
}

#[inline(always)]
pub(crate) fn resume<R>(outcome: Result<R, Payload>) -> R {
    outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// Drops a payload that nobody will see, without letting its destructor unwind the scheduler.
#[cold]
pub(crate) fn discard(payload: Payload) {
    if let Err(from_destructor) = catch(|| drop(payload)) {
        std::mem::forget(from_destructor);
    }
}

/// Ends the process where neither returning nor unwinding would be sound.
#[cold]
pub fn abort(cause: &str) -> ! {
    use std::io::Write;
    _ = writeln!(std::io::stderr(), "fork-union: {cause}; aborting");
    std::process::abort()
}

/// Runs scheduler code during which other threads use this thread's stack, so that it must not unwind.
#[inline(always)]
pub(crate) fn forbid<R>(body: impl FnOnce() -> R) -> R {
    struct Guard;
    impl Drop for Guard {
        fn drop(&mut self) {
            abort("a panic inside the scheduler");
        }
    }
    let guard = Guard;
    let result = body();
    std::mem::forget(guard);
    result
}
