use std::error::Error;
use std::fmt;

/// Why a [`ThreadPoolBuilder`](crate::ThreadPoolBuilder) could not start its pool.
#[derive(Debug)]
pub struct ThreadPoolBuildError(pub(super) Cause);

#[derive(Debug)]
pub(super) enum Cause {
    GlobalPoolExists,
    Core(fork_union_core::Error),
}

impl fmt::Display for ThreadPoolBuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            // Programs compare against this text.
            Cause::GlobalPoolExists => {
                f.write_str("The global thread pool has already been initialized.")
            }
            Cause::Core(error) => error.fmt(f),
        }
    }
}

impl Error for ThreadPoolBuildError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match &self.0 {
            Cause::GlobalPoolExists => None,
            Cause::Core(error) => error.source(),
        }
    }
}
