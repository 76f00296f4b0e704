//! All-pairs gravity in `f32`. A step is two loops: forces, then motion.

use std::array;

use anyhow::Result;
use bench_harness::protocol::{Probe, Request};
use bench_harness::{Pace, Spec, scramble};

use super::{Workload, check_against_serial};
use crate::abilities::{Body, Loops};

pub(crate) const STATIC: Spec =
    Spec::new("nbody-static", "An N-body step of this many bodies, static schedule", &[128, 512]);
pub(crate) const DYNAMIC: Spec =
    Spec::new("nbody-dynamic", "An N-body step of this many bodies, dynamic schedule", &[128, 512]);
pub(crate) const CROWDED: Spec = Spec {
    pace: Pace::Crowded(1),
    probes: &[Probe::Time],
    ..Spec::new("busy", "A static N-body step beside one busy process per core", &[128])
};

const TIME_STEP: f32 = 1e-4;
/// Keeps close encounters finite, and makes a body's pull on itself zero.
const SOFTENING: f32 = 1e-2;

type Vector = [f32; 3];

#[derive(Clone, PartialEq)]
struct Particle {
    position: Vector,
    velocity: Vector,
    mass: f32,
}

/// Never inlined, so that every backend runs the same machine code.
#[inline(never)]
fn acceleration(of: &Particle, all: &[Particle]) -> Vector {
    all.iter().fold([0.0; 3], |total, other| {
        let offset: Vector = array::from_fn(|axis| other.position[axis] - of.position[axis]);
        let square = offset.iter().fold(SOFTENING, |square, d| square + d * d);
        let pull = other.mass / (square * square.sqrt());
        array::from_fn(|axis| total[axis] + offset[axis] * pull)
    })
}

#[derive(Clone, PartialEq)]
pub(crate) struct NBody<const DYNAMIC_SCHEDULE: bool> {
    particles: Vec<Particle>,
    accelerations: Vec<Vector>,
}

impl<const DYNAMIC_SCHEDULE: bool> NBody<DYNAMIC_SCHEDULE> {
    pub(crate) fn new(request: &Request) -> Self {
        let unit = |seed: usize| (scramble(seed as u64) >> 40) as f32 / (1 << 24) as f32;
        let particle = |index: usize| Particle {
            position: array::from_fn(|axis| unit(index * 4 + axis)),
            velocity: [0.0; 3],
            mass: (0.5 + unit(index * 4 + 3)) / request.size as f32,
        };
        Self {
            particles: (0..request.size).map(particle).collect(),
            accelerations: vec![[0.0; 3]; request.size],
        }
    }

    fn for_each<T: Send>(pool: &mut impl Loops, items: &mut [T], body: impl Body<T>) {
        if DYNAMIC_SCHEDULE {
            pool.for_each_dynamic(items, body);
        } else {
            pool.for_each_static(items, body);
        }
    }
}

impl<P: Loops, const DYNAMIC_SCHEDULE: bool> Workload<P> for NBody<DYNAMIC_SCHEDULE> {
    fn step(&mut self, pool: &mut P) {
        let particles = self.particles.as_slice();
        Self::for_each(pool, &mut self.accelerations, move |index, out: &mut Vector| {
            *out = acceleration(&particles[index], particles);
        });
        let accelerations = self.accelerations.as_slice();
        Self::for_each(pool, &mut self.particles, move |index, particle: &mut Particle| {
            for (axis, acceleration) in accelerations[index].into_iter().enumerate() {
                particle.velocity[axis] += acceleration * TIME_STEP;
                particle.position[axis] += particle.velocity[axis] * TIME_STEP;
            }
        });
    }

    fn check(&mut self, pool: &mut P) -> Result<()> {
        check_against_serial(self, pool)
    }
}
