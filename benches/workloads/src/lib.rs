//! The pool benchmark's workloads, each written once in safe code.
//!
//! A backend implements the traits of [`abilities`] that its library can express, and lists the
//! matching workloads with a [`Backend`].

pub mod abilities;
mod backend;
mod indexed;
mod perfect;
mod serial;
mod workloads;

pub use backend::Backend;
pub use indexed::{Partials, by_index};
pub use perfect::perfect_scaling;
pub use serial::serial;
