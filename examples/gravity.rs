//! The physics of the N-body examples.

use std::array;

const TIME_STEP: f32 = 0.001;
/// Keeps close encounters finite, and makes a body's pull on itself zero.
const SOFTENING: f32 = 0.01;

pub type Vector = [f32; 3];

#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    pub position: Vector,
    velocity: Vector,
    mass: f32,
}

impl Body {
    /// The `index`-th body of a spiral.
    pub fn new(index: usize) -> Self {
        let radius = (index as f32 + 1.0).sqrt();
        let (sin, cos) = (index as f32 * 2.4).sin_cos();
        Self {
            position: [radius * cos, radius * sin, 0.1 * sin],
            velocity: [-sin, cos, 0.0],
            mass: 1.0 + (index % 3) as f32,
        }
    }

    pub fn acceleration(&self, others: &[Self]) -> Vector {
        others.iter().fold([0.0; 3], |sum, other| {
            let [x, y, z] = array::from_fn(|axis| other.position[axis] - self.position[axis]);
            let squared = x * x + y * y + z * z + SOFTENING;
            let pull = other.mass / (squared * squared.sqrt());
            [sum[0] + pull * x, sum[1] + pull * y, sum[2] + pull * z]
        })
    }

    pub fn advance(&mut self, acceleration: &Vector) {
        self.velocity = array::from_fn(|axis| self.velocity[axis] + acceleration[axis] * TIME_STEP);
        self.position =
            array::from_fn(|axis| self.position[axis] + self.velocity[axis] * TIME_STEP);
    }
}

pub fn serial_step(bodies: &mut [Body], accelerations: &mut [Vector]) {
    for (body, pull) in bodies.iter().zip(&mut *accelerations) {
        *pull = body.acceleration(bodies);
    }
    bodies.iter_mut().zip(accelerations).for_each(|(body, pull)| body.advance(pull));
}
