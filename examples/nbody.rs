//! All-pairs gravity. A step is two loops of a few microseconds, which is where the cost of starting
//! a loop decides whether threads help at all.

use std::array;
use std::time::Instant;

use fork_union_iter::prelude::*;

const BODIES: usize = 128;
const STEPS: u32 = 200;
const TIME_STEP: f32 = 0.001;
/// Keeps close encounters finite, and makes a body's pull on itself zero.
const SOFTENING: f32 = 0.01;

type Vector = [f32; 3];

#[derive(Clone, Debug, PartialEq)]
struct Body {
    position: Vector,
    velocity: Vector,
    mass: f32,
}

impl Body {
    /// The `index`-th body of a spiral.
    fn new(index: usize) -> Self {
        let radius = (index as f32 + 1.0).sqrt();
        let (sin, cos) = (index as f32 * 2.4).sin_cos();
        Self {
            position: [radius * cos, radius * sin, 0.1 * sin],
            velocity: [-sin, cos, 0.0],
            mass: 1.0 + (index % 3) as f32,
        }
    }

    fn acceleration(&self, others: &[Self]) -> Vector {
        others.iter().fold([0.0; 3], |sum, other| {
            let [x, y, z] = array::from_fn(|axis| other.position[axis] - self.position[axis]);
            let squared = x * x + y * y + z * z + SOFTENING;
            let pull = other.mass / (squared * squared.sqrt());
            [sum[0] + pull * x, sum[1] + pull * y, sum[2] + pull * z]
        })
    }

    fn advance(&mut self, acceleration: &Vector) {
        self.velocity = array::from_fn(|axis| self.velocity[axis] + acceleration[axis] * TIME_STEP);
        self.position =
            array::from_fn(|axis| self.position[axis] + self.velocity[axis] * TIME_STEP);
    }
}

fn parallel_step(bodies: &mut [Body], accelerations: &mut [Vector]) {
    bodies.par_map_into(accelerations, |body| body.acceleration(bodies));
    bodies.par_iter_mut().zip(accelerations).for_each(|(body, pull)| body.advance(pull));
}

fn serial_step(bodies: &mut [Body], accelerations: &mut [Vector]) {
    for (body, pull) in bodies.iter().zip(&mut *accelerations) {
        *pull = body.acceleration(bodies);
    }
    bodies.iter_mut().zip(accelerations).for_each(|(body, pull)| body.advance(pull));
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
