//! Starting and stopping a pool.

use std::ffi::{CStr, c_char};
use std::ptr::{self, NonNull};
use std::time::Duration;

use fork_union_core::{Builder, Error, ThreadPool};

use crate::handle::{Handle, Pool, Source};
use crate::status::{Status, fail, guard, required};

/// How to start a pool. Begin with `fork_union_default_options`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How many threads run at once, the caller among them. By default, one for each available core.
    pub threads: usize,
    /// Calls the threads `name-0`, `name-1` and so on, unless it is null. The text is copied.
    pub name: *const c_char,
    /// The stack of each of the pool's threads, in bytes. 0 means the default, which is 8 MiB.
    pub stack_size: usize,
    /// How long a thread without work stays awake for more. 0 sleeps at once, and a negative value
    /// means the library's default.
    pub spin_microseconds: i64,
    /// Pins thread i to the i-th core that the starting thread may use. Callers are never pinned.
    pub pin: bool,
}

/// The options that suit most programs.
#[unsafe(no_mangle)]
pub extern "C" fn fork_union_default_options() -> Options {
    let threads = Builder::default_threads();
    Options { threads, name: ptr::null(), stack_size: 0, spin_microseconds: -1, pin: false }
}

/// Starts a pool in which `threads` run at once, the caller among them. Stores it in `*pool`, or
/// null after an error.
///
/// # Safety
/// `pool` is null or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fork_union_spawn(threads: usize, pool: *mut *mut Pool) -> Status {
    // SAFETY: the caller vouches for `pool`.
    unsafe { start(pool, || build(ThreadPool::builder().threads(threads))) }
}

/// Like `fork_union_spawn`, with every option.
///
/// # Safety
/// `pool` is null or can be written. `options` is null or can be read, and so can its `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fork_union_spawn_with(
    options: *const Options,
    pool: *mut *mut Pool,
) -> Status {
    let configured = || {
        // SAFETY: the caller vouches for `options`.
        let options = required(unsafe { options.as_ref() }, "options")?;
        let mut builder = ThreadPool::builder().threads(options.threads).pin(options.pin);
        if !options.name.is_null() {
            // SAFETY: the caller vouches that the name is a C string.
            builder = builder.name(unsafe { CStr::from_ptr(options.name) }.to_string_lossy());
        }
        if options.stack_size > 0 {
            builder = builder.stack_size(options.stack_size);
        }
        if let Ok(microseconds) = options.spin_microseconds.try_into() {
            builder = builder.spin_time(Duration::from_micros(microseconds));
        }
        build(builder)
    };
    // SAFETY: the caller vouches for `pool`.
    unsafe { start(pool, configured) }
}

/// Makes a pool of one that has no thread of its own: its callers do the work, one at a time. It
/// serves where threads cannot be started.
///
/// # Safety
/// `pool` is null or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fork_union_spawn_without_threads(pool: *mut *mut Pool) -> Status {
    // SAFETY: the caller vouches for `pool`.
    unsafe { start(pool, || Ok(ThreadPool::builder().build_without_threads())) }
}

/// Joins the threads of a pool that a `fork_union_spawn` function made, and frees it. Like `free`, it
/// accepts null. It refuses any other pool, and a call from the pool's own work.
///
/// # Safety
/// `pool` has not been stopped, no call on it is under way, and none follows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fork_union_stop(pool: *mut Pool) -> Status {
    guard(|| {
        if pool.is_null() {
            return Ok(());
        }
        let refuse = |cause| Err(fail(Status::ForkUnionWrongPool, cause));
        // SAFETY: the pool has not been stopped, and this borrow ends before the handle is freed.
        let Source::Owned(owned) = &unsafe { Handle::from_ptr(pool) }?.source else {
            return refuse("only a pool that a fork_union_spawn function made can be stopped");
        };
        if owned.scheduler().thread_index().is_some() {
            return refuse("a pool cannot be stopped from inside its own work");
        }
        // SAFETY: only `start` makes an owning handle, in a box, and the caller gives it up.
        drop(unsafe { Box::from_raw(pool.cast::<Handle<'_>>()) });
        Ok(())
    })
}

/// # Safety
/// `out` is null or can be written.
unsafe fn start(out: *mut *mut Pool, make: impl FnOnce() -> Result<ThreadPool, Status>) -> Status {
    guard(|| {
        let out = required(NonNull::new(out), "pool")?;
        // SAFETY: it is not null, so the caller lets it be written.
        let store = |pool| unsafe { out.write(pool) };
        store(ptr::null_mut());
        let handle = Handle::of(Source::Owned(Box::new(make()?)));
        store(Box::into_raw(Box::new(handle)).cast());
        Ok(())
    })
}

fn build(builder: Builder) -> Result<ThreadPool, Status> {
    builder.build().map_err(|error| {
        let status = match error {
            Error::ZeroThreads => Status::ForkUnionZeroThreads,
            Error::TooManyThreads { .. } => Status::ForkUnionTooManyThreads,
            _ => Status::ForkUnionStartFailed,
        };
        fail(status, error)
    })
}
