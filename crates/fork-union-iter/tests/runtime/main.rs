//! Pools, `join`, scopes and tasks, as programs written for Rayon use them.

#[path = "../common/mod.rs"]
mod common;
mod global;
mod isolation;
mod order;
mod pools;
mod tasks;
