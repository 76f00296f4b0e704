//! Element-wise updates, zips and chunks.

use bench_harness::scramble;
use rayon::prelude::*;

use crate::Case;
use crate::inputs::{float_pair, floats, integers};

const CHUNK: usize = 64;

fn bump(x: &mut u64) {
    *x = x.wrapping_add(3);
}

fn smooth(x: &mut f32) {
    *x = (*x + 1.0).sin();
}

fn prefix_sums(chunk: &mut [u64]) {
    (1..chunk.len()).for_each(|i| chunk[i] = chunk[i].wrapping_add(chunk[i - 1]));
}

fn hash_bytes(scratch: &mut Vec<u8>, x: &mut u64) {
    scratch.clear();
    scratch.extend(scramble(*x).to_le_bytes());
    *x = scratch.iter().fold(0, |hash: u64, &byte| hash.rotate_left(5) ^ u64::from(byte));
}

pub(super) fn cases() -> Vec<Case> {
    vec![
        Case::new(
            "update/increment",
            integers,
            |xs| xs.iter_mut().for_each(bump),
            |xs| xs.par_iter_mut().for_each(bump),
        ),
        Case::new(
            "update/sine",
            floats,
            |xs| xs.iter_mut().for_each(smooth),
            |xs| xs.par_iter_mut().for_each(smooth),
        ),
        Case::new(
            "update/enumerate",
            integers,
            |xs| xs.iter_mut().enumerate().for_each(|(i, x)| *x ^= scramble(i as u64)),
            |xs| xs.par_iter_mut().enumerate().for_each(|(i, x)| *x ^= scramble(i as u64)),
        ),
        Case::new(
            "update/for-each-init",
            integers,
            |xs| {
                let mut scratch = Vec::new();
                xs.iter_mut().for_each(|x| hash_bytes(&mut scratch, x));
            },
            |xs| xs.par_iter_mut().for_each_init(Vec::new, hash_bytes),
        ),
        Case::new(
            "update/step-by",
            integers,
            |xs| xs.iter_mut().step_by(3).for_each(bump),
            |xs| xs.par_iter_mut().step_by(3).for_each(bump),
        ),
        Case::new(
            "zip/saxpy",
            float_pair,
            |(xs, ys)| ys.iter_mut().zip(&*xs).for_each(|(y, x)| *y += 0.5 * x),
            |(xs, ys)| ys.par_iter_mut().zip(&*xs).for_each(|(y, x)| *y += 0.5 * x),
        ),
        Case::new(
            "zip/three",
            |len| (float_pair(len), vec![0.0; len]),
            |((xs, ys), zs)| zs.iter_mut().zip(&*xs).zip(&*ys).for_each(|((z, x), y)| *z = x * y),
            |((xs, ys), zs)| (zs, &*xs, &*ys).into_par_iter().for_each(|(z, x, y)| *z = x * y),
        ),
        Case::new(
            "zip/reversed",
            float_pair,
            |(xs, ys)| ys.iter_mut().zip(xs.iter().rev()).for_each(|(y, x)| *y = *x),
            |(xs, ys)| ys.par_iter_mut().zip(xs.par_iter().rev()).for_each(|(y, x)| *y = *x),
        ),
        Case::new(
            "chunks/prefix-sums",
            integers,
            |xs| xs.chunks_mut(CHUNK).for_each(prefix_sums),
            |xs| xs.par_chunks_mut(CHUNK).for_each(prefix_sums),
        ),
        Case::new(
            "chunks/largest-sum",
            integers,
            |xs| xs.chunks(CHUNK).map(|chunk| chunk.iter().sum::<u64>()).max(),
            |xs| xs.par_chunks(CHUNK).map(|chunk| chunk.iter().sum::<u64>()).max(),
        ),
        Case::new(
            "chunks/windows",
            integers,
            |xs| xs.windows(2).filter(|pair| pair[0] < pair[1]).count(),
            |xs| xs.par_windows(2).filter(|pair| pair[0] < pair[1]).count(),
        ),
    ]
}
