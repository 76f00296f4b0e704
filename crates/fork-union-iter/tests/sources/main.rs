//! Every source against std's sequential iterators, and its behaviour under stress.

#[path = "../common/mod.rs"]
mod common;

mod bridge;
mod collections;
mod contract;
mod owned;
mod ranges;
mod slices;
mod support;
mod text;
mod trees;
