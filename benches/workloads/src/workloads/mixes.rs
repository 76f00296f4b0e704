//! Steps made of several different loops. A pool that adapts to one repeated loop cannot here, and
//! each loop reads what another has just written, perhaps on another core.

use std::mem;

use anyhow::Result;
use bench_harness::protocol::Request;
use bench_harness::{Spec, scramble};

use super::{Workload, check_against_serial};
use crate::abilities::Loops;

pub(crate) const SOLVER: Spec = Spec {
    max_size: 1 << 13,
    ..Spec::new(
        "mix-solver",
        "Conjugate gradients on a grid this wide: 42 static loops",
        &[32, 256],
    )
};
pub(crate) const FRAME: Spec =
    Spec::new("mix-frame", "Five dynamic loops of unlike cost over this many items", &[2_048]);

/// Each runs five loops, and two more start the solver.
const ITERATIONS: usize = 8;

type Grid = Vec<Vec<f64>>;

/// Poisson's equation, solved afresh in each step. A loop's items are the grid's rows.
#[derive(Clone, PartialEq)]
pub(crate) struct Solver {
    source: Grid,
    /// Each row of the solution, with its row of the residual.
    estimate: Vec<(Vec<f64>, Vec<f64>)>,
    direction: Grid,
    product: Grid,
    /// One for each row, added up in order so that every pool gets the same bits.
    partials: Vec<f64>,
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn add_scaled(row: &mut [f64], scale: f64, other: &[f64]) {
    row.iter_mut().zip(other).for_each(|(cell, other)| *cell += scale * other);
}

/// Row `y` of the five-point Laplacian of `grid`, which is zero beyond its edges.
fn laplacian(grid: &Grid, y: usize, out: &mut [f64]) {
    let row = &grid[y];
    out.iter_mut().zip(row).for_each(|(out, cell)| *out = 4.0 * cell);
    add_scaled(out, -1.0, &row[1..]);
    add_scaled(&mut out[1..], -1.0, row);
    for neighbour in [y.wrapping_sub(1), y + 1].into_iter().filter_map(|y| grid.get(y)) {
        add_scaled(out, -1.0, neighbour);
    }
}

impl Solver {
    pub(crate) fn new(request: &Request) -> Self {
        let side = request.size;
        let row = |y| (0..side).map(|x| (scramble((y * side + x) as u64) % 9 + 1) as f64).collect();
        let zeros = vec![0.0; side];
        Self {
            source: (0..side).map(row).collect(),
            estimate: vec![(zeros.clone(), zeros.clone()); side],
            direction: vec![zeros.clone(); side],
            product: vec![zeros.clone(); side],
            partials: zeros,
        }
    }

    fn residual_norm(&mut self, pool: &mut impl Loops) -> f64 {
        let estimate = &self.estimate;
        pool.for_each_static(&mut self.partials, move |y, out: &mut f64| {
            *out = dot(&estimate[y].1, &estimate[y].1);
        });
        self.partials.iter().sum()
    }

    /// Moves the estimate along the direction, as far as lowers the error.
    fn descend(&mut self, pool: &mut impl Loops, norm: f64) {
        let direction = &self.direction;
        pool.for_each_static(&mut self.product, move |y, out: &mut Vec<f64>| {
            laplacian(direction, y, out);
        });
        let product = &self.product;
        pool.for_each_static(&mut self.partials, move |y, out: &mut f64| {
            *out = dot(&direction[y], &product[y]);
        });
        let length = norm / self.partials.iter().sum::<f64>();
        pool.for_each_static(&mut self.estimate, move |y, rows: &mut (Vec<f64>, Vec<f64>)| {
            add_scaled(&mut rows.0, length, &direction[y]);
            add_scaled(&mut rows.1, -length, &product[y]);
        });
    }
}

impl<P: Loops> Workload<P> for Solver {
    fn step(&mut self, pool: &mut P) {
        let source = &self.source;
        pool.for_each_static(&mut self.estimate, move |y, rows: &mut (Vec<f64>, Vec<f64>)| {
            rows.0.fill(0.0);
            rows.1.copy_from_slice(&source[y]);
        });
        let (mut norm, mut momentum) = (self.residual_norm(pool), 0.0);
        for _ in 0..ITERATIONS {
            // A tiny grid is solved exactly before the last iteration.
            if norm == 0.0 {
                break;
            }
            let estimate = &self.estimate;
            pool.for_each_static(&mut self.direction, move |y, row: &mut Vec<f64>| {
                row.iter_mut().zip(&estimate[y].1).for_each(|(d, r)| *d = r + momentum * *d);
            });
            self.descend(pool, norm);
            let previous = mem::replace(&mut norm, self.residual_norm(pool));
            momentum = norm / previous;
        }
    }

    fn check(&mut self, pool: &mut P) -> Result<()> {
        check_against_serial(self, pool)
    }
}

/// Items in a group, which has one summary.
const GROUP: usize = 64;
/// The length of a costly item's chain of hashes: about half a microsecond.
const COSTLY_ROUNDS: u32 = 120;

/// Like a game's frame: loops that are too short to share, between loops that are worth it.
#[derive(Clone, PartialEq)]
pub(crate) struct Frame {
    states: Vec<u64>,
    plans: Vec<u64>,
    groups: Vec<u64>,
}

impl Frame {
    pub(crate) fn new(request: &Request) -> Self {
        Self {
            states: (0..request.size as u64).collect(),
            plans: vec![0; request.size],
            groups: vec![0; request.size.div_ceil(GROUP)],
        }
    }
}

impl<P: Loops> Workload<P> for Frame {
    fn step(&mut self, pool: &mut P) {
        pool.for_each_dynamic(&mut self.states, |_, state: &mut u64| *state = scramble(*state));
        // A sixteenth of the items are costly, and different ones in each step.
        let states = self.states.as_slice();
        pool.for_each_dynamic(&mut self.plans, move |index, plan: &mut u64| {
            let rounds = if states[index].is_multiple_of(16) { COSTLY_ROUNDS } else { 1 };
            *plan = (0..rounds).fold(states[index], |plan, _| scramble(plan));
        });
        let plans = self.plans.as_slice();
        pool.for_each_dynamic(&mut self.groups, move |group, summary: &mut u64| {
            *summary = plans[group * GROUP..].iter().take(GROUP).fold(0, |all, plan| all ^ plan);
        });
        pool.for_each_dynamic(&mut self.groups, |_, summary: &mut u64| *summary >>= 1);
        let groups = self.groups.as_slice();
        pool.for_each_dynamic(&mut self.states, move |index, state: &mut u64| {
            *state ^= groups[index / GROUP];
        });
    }

    fn check(&mut self, pool: &mut P) -> Result<()> {
        check_against_serial(self, pool)
    }
}
