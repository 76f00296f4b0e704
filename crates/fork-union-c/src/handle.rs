//! What a `fork_union_pool_t *` points to.

use std::ptr;

use fork_union_core::ThreadPool;
use fork_union_core::scheduler::Scheduler;

use crate::status::{Status, fail, guard, required};

/// C's `fork_union_pool_t`, for use behind a pointer in `extern` blocks.
#[repr(C)]
#[derive(Debug)]
pub struct Pool {
    _opaque: [u8; 0],
}

/// A Rust pool, lent to C or C++.
///
/// ```
/// use fork_union_c::{Handle, fork_union_count_threads};
///
/// let pool = fork_union_core::spawn(3);
/// let handle = Handle::new(&pool);
/// // SAFETY: the handle outlives the call.
/// assert_eq!(unsafe { fork_union_count_threads(handle.as_ptr()) }, 3);
/// ```
#[repr(C)]
#[derive(Debug)]
pub struct Handle<'pool> {
    /// Names the copy of this library that made the handle. Another copy has its own thread-locals
    /// and may lay out the rest differently, so this field must stay first.
    library: &'static Handle<'static>,
    pub(crate) source: Source<'pool>,
}

#[derive(Debug)]
pub(crate) enum Source<'pool> {
    Owned(Box<ThreadPool>),
    Lent(&'pool ThreadPool),
    /// Looked up at each call, so that the handle cannot dangle.
    Current,
}

static CURRENT: Handle<'static> = Handle { library: &CURRENT, source: Source::Current };

impl<'pool> Handle<'pool> {
    /// Lends `pool`. C code may run work on it, but cannot stop it.
    pub fn new(pool: &'pool ThreadPool) -> Self {
        Self::of(Source::Lent(pool))
    }

    /// The pointer for C, which is valid until the handle is moved or dropped.
    pub fn as_ptr(&self) -> *const Pool {
        ptr::from_ref(self).cast()
    }

    pub(crate) fn of(source: Source<'pool>) -> Self {
        Self { library: &CURRENT, source }
    }

    /// # Safety
    /// `pool` is null, or points to a handle that lives for `'pool`.
    #[inline]
    pub(crate) unsafe fn from_ptr(pool: *const Pool) -> Result<&'pool Self, Status> {
        // SAFETY: in every copy of this library, a handle starts with a pointer.
        let library = required(unsafe { pool.cast::<*const Self>().as_ref() }, "pool")?;
        if !ptr::eq(*library, &CURRENT) {
            let cause =
                "the pool comes from another copy of Fork Union: link the library only once";
            return Err(fail(Status::ForkUnionWrongPool, cause));
        }
        // SAFETY: this copy made the handle, and the caller keeps it alive.
        Ok(unsafe { &*pool.cast() })
    }

    #[inline]
    fn pool(&self) -> Option<&ThreadPool> {
        match &self.source {
            Source::Owned(pool) => Some(pool),
            Source::Lent(pool) => Some(pool),
            Source::Current => None,
        }
    }

    #[inline]
    pub(crate) fn with_scheduler(&self, body: impl FnOnce(&Scheduler) + Send) {
        match self.pool() {
            Some(pool) => body(pool.scheduler()),
            None => Scheduler::with_current(|current| match current {
                Some(scheduler) => body(scheduler),
                None => in_global_pool(body),
            }),
        }
    }
}

/// Outside any pool, a scope enters the global one.
fn in_global_pool(body: impl FnOnce(&Scheduler) + Send) {
    fork_union_iter::scope(|_| {
        Scheduler::with_current(|current| body(current.expect("a scope runs in a pool")));
    });
}

/// A pool that stands, at each call, for the one whose work the calling thread is running, in any
/// language. Outside any pool it stands for the global one of Rust's parallel iterators, which starts
/// on first use with a thread for each core. The pointer is never null, and is valid for ever.
#[unsafe(no_mangle)]
pub extern "C" fn fork_union_current_pool() -> *const Pool {
    CURRENT.as_ptr()
}

/// How many threads run at once, or 0 after an error. Every thread index is below it.
///
/// # Safety
/// `pool` is null or has not been stopped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fork_union_count_threads(pool: *const Pool) -> usize {
    let mut threads = 0;
    _ = guard(|| {
        // SAFETY: the caller keeps the pool alive for the call.
        let pool = unsafe { Handle::from_ptr(pool) }?.pool();
        threads = pool.map_or_else(fork_union_iter::current_num_threads, ThreadPool::threads);
        Ok(())
    });
    threads
}
