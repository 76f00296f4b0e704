//! The workloads, each written once for every pool.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::hardware::{Hardware, Line};
use crate::median;
use crate::pool::{Pool, Schedule};

/// The pull of one body on another, in picoseconds, as the serial N-body benchmark measures it.
const PAIR_PICOS: u64 = 2_800;
const MOTION_NANOS: u64 = 2;
const PARTICLE_BYTES: usize = 28;
const VECTOR_BYTES: usize = 12;

/// Long enough for every thread to fall asleep.
pub(crate) const REST_NANOS: u64 = 3_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Workload {
    Fork,
    NBody(usize, Schedule),
    Short(Schedule),
    FromSleep,
    Skewed,
    Nested,
    JoinTree,
    Scope,
}

pub(crate) const ALL: [(&str, Workload); 11] = [
    ("Empty fork that all join", Workload::Fork),
    ("N-body, 128 bodies", Workload::NBody(128, Schedule::Static)),
    ("N-body, 512 bodies", Workload::NBody(512, Schedule::Static)),
    ("N-body, 512, dynamic", Workload::NBody(512, Schedule::Dynamic)),
    ("Short loop", Workload::Short(Schedule::Static)),
    ("Short loop, dynamic", Workload::Short(Schedule::Dynamic)),
    ("Skewed loop", Workload::Skewed),
    ("Nested loops", Workload::Nested),
    ("Join tree", Workload::JoinTree),
    ("Scope", Workload::Scope),
    ("From asleep to all busy", Workload::FromSleep),
];

impl Workload {
    /// The baseline neither sleeps nor shares a `join` or a task.
    pub(crate) fn suits_baseline(self) -> bool {
        !matches!(self, Self::FromSleep | Self::JoinTree | Self::Scope)
    }

    /// The nanoseconds that a step takes on a new pool, once that is warm.
    pub(crate) fn time<P: Pool>(self, threads: usize) -> u64 {
        let pool = &P::start(threads);
        let work = P::Hardware::work;
        match self {
            Self::Fork => repeat::<P>(|| pool.broadcast(|| ())),
            Self::NBody(bodies, schedule) => n_body(pool, bodies, schedule),
            Self::Short(schedule) => {
                repeat::<P>(|| pool.for_slices(schedule, 256, |items| work(items.len() as u64)))
            }
            Self::FromSleep => median((0..5).map(|_| from_sleep(pool, threads))),
            // The cost of an item rises from nothing to 2 µs.
            Self::Skewed => repeat::<P>(|| {
                let body = |items: Range<usize>| work(items.sum::<usize>() as u64 / 2);
                pool.for_slices(Schedule::Dynamic, 4096, body);
            }),
            Self::Nested => repeat::<P>(|| {
                let inner = |items: Range<usize>| work(items.len() as u64 * 250);
                let item = |_| pool.for_slices(Schedule::Dynamic, 1024, inner);
                pool.for_slices(Schedule::Dynamic, 16, |items| items.for_each(item));
            }),
            Self::JoinTree => repeat::<P>(|| join_tree(pool, 0..4096, &|_| work(1_000))),
            Self::Scope => repeat::<P>(|| pool.tasks(256, || work(10_000))),
        }
    }
}

/// The mean time of a step, once the pool has woken from a rest and is warm.
fn repeat<P: Pool>(step: impl Fn()) -> u64 {
    const NANOS: u64 = 300_000;
    let batch = || {
        let (began, mut steps) = (P::Hardware::now(), 0);
        while P::Hardware::now() - began < NANOS {
            // Short steps are run in groups, so that the clock does not show in their time.
            let group = steps / 4 + 1;
            (0..group).for_each(|_| step());
            steps += group;
        }
        (P::Hardware::now() - began) / steps
    };
    if P::SLEEPS {
        P::Hardware::sleep(REST_NANOS);
        (0..6).for_each(|_| _ = batch());
    }
    batch();
    batch()
}

/// Two loops, forces and motion, which pass their data between the cores as the benchmark's do.
fn n_body<P: Pool>(pool: &P, bodies: usize, schedule: Schedule) -> u64 {
    let lines = |items: Range<usize>, bytes: usize| {
        items.start * bytes / size_of::<Line>()..(items.end * bytes).div_ceil(size_of::<Line>())
    };
    let array = |bytes| Vec::from_iter(lines(0..bodies, bytes).map(|_| Line::default()));
    let (particles, pulls) = (array(PARTICLE_BYTES), array(VECTOR_BYTES));
    repeat::<P>(|| {
        pool.for_slices(schedule, bodies, |items| {
            P::Hardware::read(&particles);
            P::Hardware::work((items.len() * bodies) as u64 * PAIR_PICOS / 1_000);
            P::Hardware::write(&pulls[lines(items, VECTOR_BYTES)]);
        });
        pool.for_slices(schedule, bodies, |items| {
            P::Hardware::read(&pulls[lines(items.clone(), VECTOR_BYTES)]);
            P::Hardware::work(items.len() as u64 * MOTION_NANOS);
            P::Hardware::write(&particles[lines(items, PARTICLE_BYTES)]);
        });
    })
}

/// How long after a rest the last of one long item for each thread begins.
fn from_sleep<P: Pool>(pool: &P, threads: usize) -> u64 {
    P::Hardware::sleep(REST_NANOS);
    let (began, last) = (P::Hardware::now(), AtomicU64::new(0));
    pool.for_slices(Schedule::Static, threads, |items| {
        for _ in items {
            last.fetch_max(P::Hardware::now(), Relaxed);
            P::Hardware::work(REST_NANOS);
        }
    });
    last.into_inner() - began
}

pub(crate) fn join_tree(pool: &impl Pool, leaves: Range<usize>, leaf: &(impl Fn(usize) + Sync)) {
    let (Range { start, end }, middle) = (leaves.clone(), leaves.start + leaves.len() / 2);
    if leaves.len() == 1 {
        return leaf(start);
    }
    pool.join(|| join_tree(pool, start..middle, leaf), || join_tree(pool, middle..end, leaf));
}
