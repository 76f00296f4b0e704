//! All-pairs gravity on MPI ranks, with a pool in each. A rank moves its own part of the bodies, and
//! after each step the ranks exchange positions. `docs/placement.md` says how to launch it.

#[path = "../../gravity.rs"]
mod gravity;

use std::ops::Range;

use fork_union_iter::prelude::*;
use gravity::{Body, Vector, serial_step};
use mpi::datatype::PartitionMut;
use mpi::traits::{Communicator, CommunicatorCollectives};
use mpi::{Count, Rank, Threading};

/// A prime, so that the parts differ in length.
const BODIES: usize = 251;
const STEPS: usize = 100;

/// The bodies that `rank` moves.
fn part(rank: Rank, ranks: Rank) -> Range<usize> {
    let start = |rank| BODIES * rank as usize / ranks as usize;
    start(rank)..start(rank + 1)
}

fn simulate(world: &impl Communicator, bodies: &mut [Body]) {
    let own = part(world.rank(), world.size());
    // MPI counts floats, of which a position has three.
    let parts = (0..world.size()).map(|rank| part(rank, world.size()));
    let (counts, offsets): (Vec<_>, Vec<_>) =
        parts.map(|part| (3 * part.len() as Count, 3 * part.start as Count)).unzip();
    let mut accelerations = vec![[0.0; 3]; own.len()];
    let mut sent: Vec<Vector> = vec![[0.0; 3]; own.len()];
    let mut received: Vec<Vector> = vec![[0.0; 3]; BODIES];

    for _ in 0..STEPS {
        bodies[own.clone()].par_map_into(&mut accelerations, |body| body.acceleration(bodies));
        let moves = (&mut bodies[own.clone()], &accelerations, &mut sent).into_par_iter();
        moves.for_each(|(body, pull, position)| {
            body.advance(pull);
            *position = body.position;
        });

        // Between loops, and so on the main thread.
        let mut all = PartitionMut::new(received.as_flattened_mut(), &counts[..], &offsets[..]);
        world.all_gather_varcount_into(sent.as_flattened(), &mut all);
        bodies.iter_mut().zip(&received).for_each(|(body, position)| body.position = *position);
    }
}

fn main() {
    // `MPI_THREAD_FUNNELED`: the process has other threads, but only this one calls MPI.
    let (universe, threading) =
        mpi::initialize_with_threading(Threading::Funneled).expect("MPI is initialized only here");
    assert!(threading >= Threading::Funneled, "this MPI library does not allow threads");
    let world = universe.world();
    let (rank, ranks) = (world.rank(), world.size());

    let mut expected: Vec<_> = (0..BODIES).map(Body::new).collect();
    let mut bodies = expected.clone();
    simulate(&world, &mut bodies);

    // One thread adds up all the forces on a body, so the results agree to the last bit.
    let mut accelerations = vec![[0.0; 3]; BODIES];
    (0..STEPS).for_each(|_| serial_step(&mut expected, &mut accelerations));
    let own = part(rank, ranks);
    assert_eq!(bodies[own.clone()], expected[own.clone()]);
    let threads = fork_union_iter::current_num_threads();
    println!("rank {rank} of {ranks}, {threads} threads: bodies {own:?} match one process");
}
