//! The adapters, terminals and collections, compared with std and put under stress.

#[path = "../common/mod.rs"]
mod common;

mod arguments;
mod chains;
mod collecting;
mod effects;
mod foreign;
mod model;
mod ownership;
mod scheduling;
mod searches;
mod terminals;
mod uneven;
