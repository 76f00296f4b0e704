//! What the pool needs from the machine and the OS. Nothing here knows about scheduling.

pub(crate) mod clock;
#[cfg(all(test, not(loom)))]
pub(crate) mod counted;
pub(crate) mod memory;
pub(crate) mod once;
pub(crate) mod process;
pub(crate) mod spin;
pub(crate) mod sync;
pub(crate) mod unwind;
