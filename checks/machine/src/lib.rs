//! A machine with many cores, simulated on one thread in virtual time.
//!
//! Each simulated thread is a coroutine with a clock of its own, and the one that is furthest behind
//! runs next. Time passes only for what [`Costs`] lists and for [`work`]. Memory is sequentially
//! consistent, so this shows how long things take and never a weak ordering.

mod cache;
mod costs;
mod heap;
mod kernel;
pub mod sync;
pub mod thread;

pub use cache::{prefetch, write};
pub use costs::Costs;
pub use heap::Heap;
pub use kernel::{Failure, Setup, deschedule, interrupt_all, now, run, work};
