//! shipyard runs independent systems side by side, and each loops over an unindexed source.

use bench_harness::scramble;
use rayon::prelude::*;
use shipyard::{Component, IntoIter, View, ViewMut, Workload, World, track};

use crate::{Program, hash};

const TIME_STEP: f32 = 1.0 / 60.0;

struct Position([f32; 2]);
struct Velocity([f32; 2]);
struct Heading(f32);
struct Health(u32);

macro_rules! components {
    ($($name:ty),*) => {
        $(impl Component for $name {
            type Tracking = track::Untracked;
        })*
    };
}
components!(Position, Velocity, Heading, Health);

fn steer(positions: View<Position>, mut velocities: ViewMut<Velocity>) {
    (&positions, &mut velocities).par_iter().for_each(|(Position([x, y]), Velocity([dx, dy]))| {
        let pull = TIME_STEP / (x * x + y * y + 1.0).sqrt();
        (*dx, *dy) = (*dx - x * pull, *dy - y * pull);
    });
}

fn heal(mut healths: ViewMut<Health>) {
    (&mut healths).par_iter().for_each(|Health(points)| *points = (*points + 1) % 100);
}

fn advance(mut positions: ViewMut<Position>, velocities: View<Velocity>) {
    (&mut positions, &velocities).par_iter().for_each(|(Position([x, y]), Velocity([dx, dy]))| {
        (*x, *y) = (*x + dx * TIME_STEP, *y + dy * TIME_STEP);
    });
}

fn turn(mut headings: ViewMut<Heading>, velocities: View<Velocity>) {
    let pairs = (&mut headings, &velocities).par_iter();
    pairs.for_each(|(Heading(angle), Velocity([dx, dy]))| *angle = dy.atan2(*dx));
}

pub(super) struct Frame(World);

impl Program for Frame {
    const CRATE: &str = "shipyard";
    const ABOUT: &str = "A frame of four systems over this many entities";
    const SIZES: &[usize] = &[1_000, 50_000];
    const MAX_SIZE: usize = 1 << 24;

    fn new(entities: usize) -> Self {
        let mut world = World::new();
        for index in 0..entities as u64 {
            let [x, y, dx, dy, points, ..] = scramble(index).to_le_bytes();
            let [x, y, dx, dy] = [x, y, dx, dy].map(|byte| f32::from(byte) / 16.0 - 8.0);
            let health = Health(points.into());
            world.add_entity((Position([x, y]), Velocity([dx, dy]), Heading(0.0), health));
        }
        let frame = Workload::new("frame").with_system(steer).with_system(heal);
        let frame = frame.with_system(advance).with_system(turn);
        frame.add_to_world(&world).expect("it is the world's first workload");
        Self(world)
    }

    fn step(&mut self) {
        self.0.run_default_workload().expect("nothing else borrows the components");
    }

    fn answer(&self) -> u64 {
        self.0.run(|positions: View<Position>, headings: View<Heading>, healths: View<Health>| {
            let state = |(Position([x, y]), Heading(angle), Health(points)): (&_, &_, &_)| {
                [x.to_bits(), y.to_bits(), angle.to_bits(), *points]
            };
            hash((&positions, &headings, &healths).iter().map(state).collect::<Vec<_>>())
        })
    }
}
