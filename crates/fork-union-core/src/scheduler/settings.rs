//! What a pool's builder tells its scheduler.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::SharedBacklog;
use crate::sys::sync::thread;

pub(super) type ThreadHook = Arc<dyn Fn(usize) + Send + Sync>;
type PanicHook = Arc<dyn Fn(Box<dyn Any + Send>) + Send + Sync>;

/// Which threads stand behind the seats.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Threads {
    /// Each seat has a thread of the pool's.
    #[default]
    Own,
    /// Seat 0 belongs to the thread that built the pool.
    BuilderAndOwn,
    /// There is one seat, and callers do everything.
    None,
    /// Like `None`, in place of a pool whose threads stayed behind in a parent process.
    LeftInParent,
}

impl Threads {
    #[inline]
    pub(super) fn exist(self) -> bool {
        matches!(self, Self::Own | Self::BuilderAndOwn)
    }

    /// The seats, out of `seats`, that get a new thread.
    pub(crate) fn to_start(self, seats: usize) -> Range<usize> {
        usize::from(self == Self::BuilderAndOwn)..if self.exist() { seats } else { 0 }
    }
}

/// Whether a thread that calls into a pool runs work itself.
#[derive(Clone, Copy, Debug, Default)]
pub enum Callers {
    /// Whenever a seat is free.
    #[default]
    TakePart,
    /// Never.
    StayOut,
    /// Unless the pool has had a broadcast for its own threads, or the function says that the caller
    /// is inside an async runtime.
    TakePartIfSafe(fn() -> bool),
}

/// Four times the standard library's default, which Rayon's threads have. Some kinds of recursion take
/// more stack here than there, and pages that are never touched cost nothing.
const DEFAULT_STACK_BYTES: usize = 8 << 20;

#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub(crate) threads: Threads,
    pub(crate) callers: Callers,
    pub(crate) spin: Duration,
    pub(crate) stack_size: Option<usize>,
    /// How many cores its threads may run on, if callers may stay out.
    pub(crate) cores: Option<usize>,
    pub(crate) breadth_first: bool,
    pub(crate) fixed_pieces: Option<usize>,
    pub(crate) times_threads: bool,
    pub(crate) on_start: Option<ThreadHook>,
    pub(crate) on_exit: Option<ThreadHook>,
    pub(crate) on_panic: Option<PanicHook>,
    /// The backlog of the pool that this one is to replace.
    pub(crate) inherited_backlog: Option<Arc<SharedBacklog>>,
}

impl Settings {
    /// A builder for a thread that runs the pool's work.
    pub(crate) fn thread_builder(&self) -> thread::Builder {
        // The standard library reads this variable.
        let has_default = std::env::var_os("RUST_MIN_STACK").is_some();
        match self.stack_size.or((!has_default).then_some(DEFAULT_STACK_BYTES)) {
            Some(bytes) => thread::Builder::new().stack_size(bytes),
            None => thread::Builder::new(),
        }
    }
}
