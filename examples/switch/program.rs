//! Heat spreading along a rod, written for Rayon. Each step is two short loops.

use std::f64::consts::PI;
use std::mem;
use std::time::Instant;

use rayon::prelude::*;

const CELLS: usize = 4000;
const STEPS: u32 = 2000;
const DIFFUSION: f64 = 0.25;

pub fn run() {
    let angle = PI / CELLS as f64;
    let mut heat: Vec<f64> =
        (0..CELLS + 1).into_par_iter().map(|cell| (cell as f64 * angle).sin()).collect();
    let mut next = vec![0.0; heat.len()];
    let initial: f64 = heat.par_iter().sum();
    let mut total = initial;

    let began = Instant::now();
    for _ in 0..STEPS {
        next[1..CELLS].par_iter_mut().zip(heat.par_windows(3)).for_each(|(cell, near)| {
            *cell = near[1] + DIFFUSION * (near[0] - 2.0 * near[1] + near[2]);
        });
        mem::swap(&mut heat, &mut next);
        total = heat.par_iter().sum();
    }
    println!("{:.1?} a step on {} threads", began.elapsed() / STEPS, rayon::current_num_threads());

    // A sine keeps its shape, and shrinks by the same factor at each step.
    let factor = 1.0 - 2.0 * DIFFUSION * (1.0 - angle.cos());
    let expected = initial * factor.powf(STEPS.into());
    assert!((total - expected).abs() < 1e-6, "{total} is not {expected}");
}
