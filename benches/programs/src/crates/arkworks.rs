//! ark-poly runs a loop for each layer of a transform. ark-ec builds pools of its own on each call.

use std::iter::successors;

use ark_bn254::{Fr, G1Affine, G1Projective};
use ark_ec::{CurveGroup, PrimeGroup, VariableBaseMSM};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};

use crate::{Program, hash};

/// Field elements that use all of their bits.
fn scalars(count: usize) -> Vec<Fr> {
    let first = Fr::from(1) / Fr::from(7);
    successors(Some(first), |last| Some(*last * last + first)).take(count).collect()
}

pub(super) struct Transform {
    domain: Radix2EvaluationDomain<Fr>,
    values: Vec<Fr>,
}

impl Program for Transform {
    const CRATE: &str = "ark-poly";
    const ABOUT: &str = "An FFT of this many elements of BN254's scalar field";
    const SIZES: &[usize] = &[1 << 9, 1 << 14];
    const MAX_SIZE: usize = 1 << 24;

    fn new(size: usize) -> Self {
        let domain = Radix2EvaluationDomain::new(size).expect("the field has domains up to 2^28");
        Self { domain, values: scalars(size) }
    }

    fn step(&mut self) {
        self.domain.fft_in_place(&mut self.values);
    }

    fn answer(&self) -> u64 {
        hash(&self.values)
    }
}

pub(super) struct Commitment {
    bases: Vec<G1Affine>,
    scalars: Vec<Fr>,
    sum: G1Projective,
}

impl Program for Commitment {
    const CRATE: &str = "ark-ec";
    const ABOUT: &str = "A multi-scalar multiplication of this many BN254 points";
    const SIZES: &[usize] = &[16, 512];
    const MAX_SIZE: usize = 1 << 22;

    fn new(size: usize) -> Self {
        let generator = G1Projective::generator();
        let points = successors(Some(generator), |last| Some(*last + last + generator));
        let bases = G1Projective::normalize_batch(&points.take(size).collect::<Vec<_>>());
        Self { bases, scalars: scalars(size), sum: generator }
    }

    fn step(&mut self) {
        self.sum = G1Projective::msm(&self.bases, &self.scalars).expect("the lengths are equal");
    }

    fn answer(&self) -> u64 {
        hash(self.sum.into_affine())
    }
}
