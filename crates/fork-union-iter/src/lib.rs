//! Rayon's API on a low-latency fork-join pool.

pub mod iter;
pub mod prelude;

mod runtime;

pub use runtime::*;
