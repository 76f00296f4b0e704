//! Errors as codes and messages, and the guard that keeps panics out of C.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_char;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

/// How a call ended. After an error, `fork_union_error_message` names the cause.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Status {
    /// It succeeded.
    ForkUnionOk = 0,
    /// A pointer that must be given was null.
    ForkUnionNullArgument = 1,
    /// The thread count was 0.
    ForkUnionZeroThreads = 2,
    /// The thread count was above the limit, which the message gives.
    ForkUnionTooManyThreads = 3,
    /// The system refused a thread or memory. No thread is left behind.
    ForkUnionStartFailed = 4,
    /// The pool comes from another copy of this library, or is not the caller's to stop.
    ForkUnionWrongPool = 5,
    /// Rust code panicked, as it does for a broadcast in the child of a `fork()`.
    ForkUnionPanicked = 6,
}

const MESSAGE_BYTES: usize = 256;

thread_local! {
    /// It has no destructor, so that it still works in those of C++ statics and thread-locals.
    static MESSAGE: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; MESSAGE_BYTES]) };
}

/// The cause of this thread's latest error, or an empty string. It is never null, and lasts until
/// the thread's next error or its end.
#[unsafe(no_mangle)]
pub extern "C" fn fork_union_error_message() -> *const c_char {
    MESSAGE.with(|message| message.as_ptr().cast())
}

/// Leaves `cause` as this thread's message, and returns `status`.
#[cold]
pub(crate) fn fail(status: Status, cause: impl Display) -> Status {
    let cause = cause.to_string();
    let fits = |&len: &usize| cause.is_char_boundary(len);
    let len = (0..MESSAGE_BYTES).rfind(fits).unwrap_or(0);
    let mut message = [0; MESSAGE_BYTES];
    message[..len].copy_from_slice(&cause.as_bytes()[..len]);
    MESSAGE.set(message);
    status
}

/// The value of the argument called `name`, which must not be null.
#[inline]
pub(crate) fn required<T>(argument: Option<T>, name: &str) -> Result<T, Status> {
    argument.ok_or_else(|| fail(Status::ForkUnionNullArgument, format_args!("`{name}` is null")))
}

/// Runs the body of an exported function, so that nothing unwinds into its caller.
#[inline]
pub(crate) fn guard(body: impl FnOnce() -> Result<(), Status>) -> Status {
    match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => Status::ForkUnionOk,
        Ok(Err(status)) => status,
        Err(payload) => fail(Status::ForkUnionPanicked, text_of(&*payload)),
    }
}

fn text_of(payload: &(dyn Any + Send)) -> &str {
    let formatted = || payload.downcast_ref().map(String::as_str);
    payload.downcast_ref().copied().or_else(formatted).unwrap_or("a panic without a message")
}
