//! A fork-join thread pool for loops too short to pay for a conventional scheduler: simulation
//! steps, solvers, game frames.
//!
//! The calling thread takes part, and a loop waits for its work and never for a thread. A warm loop
//! takes no lock, allocates nothing and makes no system call. Idle threads spin briefly, then sleep.
//!
//! ```
//! use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
//!
//! let pool = fork_union_core::spawn(4);
//! let total = AtomicUsize::new(0);
//! pool.for_n(100, |prong| _ = total.fetch_add(prong.task_index, Relaxed));
//! assert_eq!(total.into_inner(), 4950);
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Run even tasks | [`ThreadPool::for_n`], [`ThreadPool::for_slices`] |
//! | Run uneven tasks | [`ThreadPool::for_n_dynamic`] |
//! | Run once on every thread | [`ThreadPool::broadcast`] |
//! | Recurse | [`ThreadPool::join`], [`ThreadPool::scope`] |
//! | Work in the background | [`ThreadPool::submit`], [`ThreadPool::detach`] |
//! | Iterate over slices and collections | the `fork-union-iter` crate, which has Rayon's API |

// The layers, each of which uses only those before it.
mod sys;

mod state;

#[doc(hidden)]
pub mod scheduler;

#[doc(hidden)]
pub mod divide;

mod pool;

#[cfg(all(test, loom))]
mod verification;

pub use divide::Prong;
#[cfg(feature = "hwlocality")]
pub use pool::Topology;
pub use pool::{
    Builder, Error, MAX_THREADS, Task, Tasks, ThreadPool, Worker, for_n, for_n_dynamic, for_slices,
    spawn,
};
pub use scheduler::{HandOvers, Scope, Stats, isolate};
#[doc(hidden)]
pub use {pool::switch, sys::clock};
