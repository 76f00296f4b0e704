use std::{fmt, io};

use super::MAX_THREADS;

/// Why a pool could not be built. No thread is left behind.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The thread count was 0.
    ZeroThreads,
    /// The thread count was above [`MAX_THREADS`].
    TooManyThreads {
        /// The count that was asked for.
        requested: usize,
    },
    /// A thread's name has a NUL in it, which the OS cannot store.
    NulInName {
        /// The name.
        name: String,
    },
    /// The allocator had no room for the pool's state.
    OutOfMemory,
    /// A thread could not be started.
    ThreadStart {
        /// Its index, which is also how many did start.
        index: usize,
        /// The reason.
        source: io::Error,
    },
    /// The calling thread was to become seat 0, but already has a seat in a pool.
    AlreadyInPool,
    /// The list of CPUs was empty.
    NoCpus,
    /// A CPU in the list is not in the affinity mask of the thread that builds the pool.
    CpuOutsideMask {
        /// The first such CPU.
        cpu: usize,
    },
}

impl Error {
    /// Whether the platform has no threads at all.
    #[doc(hidden)]
    pub fn is_unsupported(&self) -> bool {
        matches!(self, Self::ThreadStart { source, .. } if source.kind() == io::ErrorKind::Unsupported)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ZeroThreads => {
                write!(f, "a pool needs at least one thread, but zero were requested")
            }
            Self::TooManyThreads { requested } => {
                write!(f, "{requested} threads were requested, but the limit is {MAX_THREADS}")
            }
            Self::NulInName { name } => write!(f, "the thread name {name:?} contains a NUL byte"),
            Self::OutOfMemory => write!(f, "the memory allocation for the pool's state failed"),
            Self::ThreadStart { index, source } => {
                write!(f, "could not start thread {index}: {source}")
            }
            Self::AlreadyInPool => write!(f, "the current thread already belongs to a pool"),
            Self::NoCpus => write!(f, "a pool needs at least one CPU, but its list is empty"),
            Self::CpuOutsideMask { cpu } => {
                write!(
                    f,
                    "CPU {cpu} is not in the affinity mask of the thread that builds the pool"
                )
            }
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::ThreadStart { source, .. } => Some(source),
            _ => None,
        }
    }
}
