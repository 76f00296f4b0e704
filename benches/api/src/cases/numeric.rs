//! Steps of simulations, solvers and inference, written as their programs would.

use bench_harness::scramble;
use rayon::prelude::*;

use crate::Case;
use crate::inputs::{float_pair, floats, integers};

#[derive(Clone, PartialEq)]
struct Particle {
    position: [f32; 3],
    velocity: [f32; 3],
    life: u32,
}

fn particles(len: usize) -> Vec<Particle> {
    let particle = |x: f32| Particle { position: [x; 3], velocity: [1.0, -x, 0.5], life: 0 };
    floats(len).into_iter().map(particle).collect()
}

fn advance(particle: &mut Particle) {
    for (position, velocity) in particle.position.iter_mut().zip(&mut particle.velocity) {
        *position += *velocity * 0.125;
        if position.abs() > 8.0 {
            *velocity = -*velocity;
        }
    }
    particle.life = particle.life.wrapping_add(1);
}

type Bounds = ([f32; 3], [f32; 3]);

const NO_BOUNDS: Bounds = ([f32::MAX; 3], [f32::MIN; 3]);

/// Whether either library's loop inlines this depends on how codegen units happen to be merged, and
/// is worth 6× or more.
fn enclose((mut low, mut high): Bounds, other: Bounds) -> Bounds {
    for axis in 0..3 {
        low[axis] = low[axis].min(other.0[axis]);
        high[axis] = high[axis].max(other.1[axis]);
    }
    (low, high)
}

/// A square matrix with about `len` entries, and a vector to multiply.
fn system(len: usize) -> (Vec<f32>, Vec<f32>) {
    (floats(len.isqrt().pow(2)), floats(len.isqrt()))
}

fn dot(xs: &[f32], ys: &[f32]) -> f32 {
    xs.iter().zip(ys).map(|(x, y)| x * y).sum()
}

/// Rows of 1 to 15 column indices, and a vector.
fn sparse_system(len: usize) -> (Vec<Vec<u32>>, Vec<f32>) {
    let rows = len.div_ceil(8) as u64;
    let row = |i| (0..=scramble(i) % 15).map(|j| (scramble(i * 16 + j) % rows) as u32).collect();
    ((0..rows).map(row).collect(), floats(rows as usize))
}

fn sparse_dot(row: &[u32], xs: &[f32]) -> f32 {
    row.iter().map(|&column| xs[column as usize]).sum()
}

fn softmax(row: &mut [f32]) {
    let peak = row.iter().copied().fold(f32::MIN, f32::max);
    row.iter_mut().for_each(|x| *x = (*x - peak).exp());
    let total: f32 = row.iter().sum();
    row.iter_mut().for_each(|x| *x /= total);
}

fn escape_time(pixel: usize, side: usize) -> u8 {
    let scale = |at: usize| at as f32 / side as f32 * 3.0;
    let (re, im) = (scale(pixel % side) - 2.0, scale(pixel / side) - 1.5);
    let step = |&(x, y): &(f32, f32)| Some((x * x - y * y + re, 2.0 * x * y + im));
    let orbit = std::iter::successors(Some((re, im)), step).take(64);
    orbit.take_while(|(x, y)| x * x + y * y < 4.0).count() as u8
}

fn is_in_circle(sample: u64) -> bool {
    let bits = scramble(sample);
    (bits & 0xffff).pow(2) + (bits >> 48).pow(2) < 1 << 32
}

fn collatz_steps(mut n: u64) -> u64 {
    let mut steps = 0;
    while n > 1 {
        n = if n.is_multiple_of(2) { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    steps
}

/// Item `index` of `len` costs from nothing to a few dozen hashes, most near the end.
fn ramp(index: usize, len: usize) -> f64 {
    let rounds = (index as f32 / len as f32).powi(4) * 80.0;
    ((0..rounds as u32).fold(index as u64, |state, _| scramble(state)) % 16) as f64
}

type Moments = (u64, u64, usize);

fn observe((sum, squares, count): Moments, x: &u64) -> Moments {
    (sum + x, squares + (x >> 16).pow(2), count + 1)
}

pub(super) fn cases() -> Vec<Case> {
    vec![
        Case::new(
            "app/particles",
            particles,
            |all| all.iter_mut().for_each(advance),
            |all| all.par_iter_mut().for_each(advance),
        ),
        Case::new(
            "app/bounding-box",
            particles,
            |all| all.iter().map(|p| (p.position, p.position)).fold(NO_BOUNDS, enclose),
            |all| all.par_iter().map(|p| (p.position, p.position)).reduce(|| NO_BOUNDS, enclose),
        ),
        Case::new(
            "app/matrix-vector",
            system,
            |(m, xs)| m.chunks(xs.len()).map(|row| dot(row, xs)).collect::<Vec<_>>(),
            |(m, xs)| m.par_chunks(xs.len()).map(|row| dot(row, xs)).collect(),
        ),
        Case::new(
            "app/nested-matrix-vector",
            system,
            |(m, xs)| m.chunks(xs.len()).map(|row| dot(row, xs)).collect::<Vec<_>>(),
            |(m, xs)| {
                let dot = |row: &[f32]| row.par_iter().zip(&*xs).map(|(a, x)| a * x).sum::<f32>();
                m.par_chunks(xs.len()).map(dot).collect()
            },
        ),
        Case::new(
            "app/sparse-matrix-vector",
            sparse_system,
            |(rows, xs)| rows.iter().map(|row| sparse_dot(row, xs)).collect::<Vec<_>>(),
            |(rows, xs)| rows.par_iter().map(|row| sparse_dot(row, xs)).collect(),
        ),
        Case::new(
            "app/relax-and-residual",
            |len| float_pair(len + 2),
            |(us, vs)| {
                vs[1..].iter_mut().zip(us.windows(3)).for_each(|(v, u)| *v = (u[0] + u[2]) / 2.0);
                us.iter().zip(&*vs).map(|(u, v)| (u - v).abs()).fold(0.0, f32::max)
            },
            |(us, vs)| {
                let inner = vs[1..].par_iter_mut().zip(us.par_windows(3));
                inner.for_each(|(v, u)| *v = (u[0] + u[2]) / 2.0);
                us.par_iter().zip(&*vs).map(|(u, v)| (u - v).abs()).reduce(|| 0.0, f32::max)
            },
        ),
        Case::new(
            "app/softmax",
            floats,
            |xs| xs.chunks_mut(100).for_each(softmax),
            |xs| xs.par_chunks_mut(100).for_each(softmax),
        ),
        Case::new(
            "app/quantize",
            floats,
            |xs| xs.iter().map(|x| (x * 50.0) as i8).collect::<Vec<_>>(),
            |xs| xs.par_iter().map(|x| (x * 50.0) as i8).collect(),
        ),
        Case::new(
            "app/mandelbrot",
            |len| len.div_ceil(8).isqrt(),
            |&mut side| (0..side * side).map(|at| escape_time(at, side)).collect::<Vec<_>>(),
            |&mut side| (0..side * side).into_par_iter().map(|at| escape_time(at, side)).collect(),
        ),
        Case::new(
            "app/monte-carlo",
            |len| len as u64,
            |&mut samples| (0..samples).filter(|&i| is_in_circle(i)).count(),
            |&mut samples| (0..samples).into_par_iter().filter(|&i| is_in_circle(i)).count(),
        ),
        Case::new(
            "app/collatz",
            |len| len.div_ceil(64) as u64,
            |&mut last| (1..=last).max_by_key(|&n| collatz_steps(n)),
            |&mut last| (1..=last).into_par_iter().max_by_key(|&n| collatz_steps(n)),
        ),
        Case::new(
            "app/ramp-sum",
            |len| len.div_ceil(8),
            |&mut len| (0..len).map(|index| ramp(index, len)).sum::<f64>(),
            |&mut len| (0..len).into_par_iter().map(|index| ramp(index, len)).sum(),
        ),
        Case::new(
            "app/moments",
            integers,
            |xs| xs.iter().fold((0, 0, 0), observe),
            |xs| {
                let parts = xs.par_iter().fold(|| (0, 0, 0), observe);
                parts.reduce(|| (0, 0, 0), |a, b| (a.0 + b.0, a.1 + b.1, a.2 + b.2))
            },
        ),
        Case::new(
            "app/grid",
            usize::isqrt,
            |&mut side| -> Vec<Vec<usize>> {
                (0..side).map(|y| (0..side).map(|x| x * y).collect()).collect()
            },
            |&mut side| {
                let row = |y| (0..side).into_par_iter().map(|x| x * y).collect();
                (0..side).into_par_iter().map(row).collect()
            },
        ),
        Case::new(
            "app/close-pairs",
            |len| integers((2 * len).isqrt()),
            |xs| {
                let pairs = (0..xs.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
                pairs.filter(|&(i, j)| xs[i].abs_diff(xs[j]) < 1 << 27).collect::<Vec<_>>()
            },
            |xs| {
                let with = |i| (0..i).into_par_iter().map(move |j| (i, j));
                let pairs = (0..xs.len()).into_par_iter().flat_map(with);
                pairs.filter(|&(i, j)| xs[i].abs_diff(xs[j]) < 1 << 27).collect()
            },
        ),
        Case::new(
            "app/one-item-a-job",
            |len| integers(len.div_ceil(8)),
            |xs| xs.iter_mut().for_each(|x| *x = scramble(*x)),
            |xs| xs.par_iter_mut().with_max_len(1).for_each(|x| *x = scramble(*x)),
        ),
    ]
}
