//! Checks that reach inside the scheduler through its atomics. `docs/testing.md` describes them.

#[cfg(loom)]
mod models;
#[cfg(not(any(loom, miri)))]
mod scaling;
