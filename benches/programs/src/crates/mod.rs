//! A driver for each crate. They were chosen for the different ways in which they use Rayon.

use crate::Listed;

mod arkworks;
mod graphs;
mod images;
mod maps;
mod matrices;
mod worlds;

pub(crate) const ALL: &[Listed] = &[
    Listed::of::<images::Decoding>(),
    Listed::of::<images::Compression>(),
    Listed::of::<arkworks::Transform>(),
    Listed::of::<arkworks::Commitment>(),
    Listed::of::<matrices::Product>(),
    Listed::of::<graphs::AllPairs>(),
    Listed::of::<maps::Ranking>(),
    Listed::of::<worlds::Frame>(),
];
