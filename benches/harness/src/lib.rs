//! What every benchmark program shares.
//!
//! A program is a list of [`Entry`] values, each one workload on one backend, handed to [`serve`].
//! `cargo xtask bench` starts the program once per measurement, so that no pool's idle threads
//! disturb another's, and talks to it in the terms of [`protocol`].

mod cores;
pub mod heap;
mod measure;
mod neighbours;
pub mod protocol;
mod serve;
mod trial;

pub use cores::Cores;
pub use measure::{measure, quantile};
pub use serve::serve;
pub use trial::{Entry, Pace, Spec, Steps, Trial};

/// Scrambles `seed` into 64 well-mixed bits (SplitMix64), so that inputs repeat from run to run.
#[inline]
pub fn scramble(seed: u64) -> u64 {
    let mut bits = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
