//! All-pairs gravity. A step is two loops of a few microseconds, which is where the cost of starting
//! a loop decides whether threads help at all.

mod gravity;

use std::time::Instant;

use fork_union_iter::prelude::*;
use gravity::{Body, Vector, serial_step};

const BODIES: usize = 128;
const STEPS: u32 = 200;

fn parallel_step(bodies: &mut [Body], accelerations: &mut [Vector]) {
    bodies.par_map_into(accelerations, |body| body.acceleration(bodies));
    bodies.par_iter_mut().zip(accelerations).for_each(|(body, pull)| body.advance(pull));
}

fn simulate(name: &str, step: fn(&mut [Body], &mut [Vector])) -> Vec<Body> {
    let mut bodies: Vec<_> = (0..BODIES).map(Body::new).collect();
    let mut accelerations = vec![[0.0; 3]; BODIES];
    let began = Instant::now();
    (0..STEPS).for_each(|_| step(&mut bodies, &mut accelerations));
    println!("{name:>8}: {:.1?} a step", began.elapsed() / STEPS);
    bodies
}

fn main() {
    println!("{BODIES} bodies on {} threads", fork_union_iter::current_num_threads());
    // One thread adds up all the forces on a body, so the results agree to the last bit.
    assert_eq!(simulate("serial", serial_step), simulate("parallel", parallel_step));
}
