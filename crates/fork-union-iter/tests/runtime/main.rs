//! Pools, `join`, scopes and tasks, as programs written for Rayon use them.

#[path = "../common/mod.rs"]
mod common;
mod environment;
mod global;
mod isolation;
mod order;
#[cfg(all(any(target_os = "linux", windows), not(miri)))]
mod placement;
mod pools;
#[cfg(feature = "tracing")]
mod spans;
mod stats;
mod submit;
mod tasks;
#[cfg(feature = "tokio")]
mod tokio_callers;
