//! The sinks behind the terminal methods, except those that collect.

mod numbers;
mod rank;
mod reduce;
mod search;

pub(super) use reduce::*;
pub(super) use search::*;
