//! Rayon's API on a low-latency fork-join pool.

pub mod array;
pub mod collections;
pub mod iter;
pub mod option;
pub mod prelude;
pub mod range;
pub mod range_inclusive;
pub mod result;
pub mod slice;
pub mod str;
pub mod string;
pub mod vec;

mod producers;
mod runtime;

pub use runtime::*;
