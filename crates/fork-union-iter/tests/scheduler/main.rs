//! Programs that a scheduler can hang, overflow or starve, on every kind of pool at 2, 8 and 64 threads.
//!
//! Most show their parallelism by blocking until other work has run, so a fault is a hang.
#![cfg(not(miri))]

mod caller;
mod fairness;
#[cfg(target_os = "linux")]
mod fork;
mod growth;
mod handles;
mod locks;
mod open_work;
mod order;
mod pools;
mod shapes;
mod streams;
mod waiting;
