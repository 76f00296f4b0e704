//! What the pool needs from the machine and the OS. Nothing here knows about scheduling.

pub(crate) mod barrier;
pub mod clock;
pub(crate) mod memory;
#[cfg(all(test, loom))]
pub(crate) mod model;
pub(crate) mod once;
pub(crate) mod park;
pub(crate) mod process;
pub(crate) mod sync;
pub(crate) mod trace;
pub(crate) mod unwind;
