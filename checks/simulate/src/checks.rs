//! What only a model with a clock can check. Each round draws its pool and its timing from its seed.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use machine::{Costs, Setup, thread, work};
use simulated_core::ThreadPool;

use crate::hardware::{Hardware, Model};
use crate::pool::{Pool, Schedule};
use crate::workloads::{REST_NANOS, join_tree};

/// Far longer than any wake-up or spin.
const LONG_NANOS: u64 = 50_000_000;
const WAKE_NANOS: u64 = Costs::SERVER.wake + Costs::SERVER.wake_delay;

type Check = fn(&mut Rng, usize) -> Result<(), String>;

const CHECKS: [(&str, Check); 4] = [
    ("no core idles beside work", no_core_idles),
    ("no wake-up is lost", no_wake_up_is_lost),
    ("a descheduled thread holds up only what it took", absence_holds_up_little),
    ("a pool in constant use stays awake", pool_warms_up),
];

/// Runs each check with each seed, and stops at the first failure.
pub(crate) fn run(seeds: Range<u64>) -> Result<(), String> {
    for (name, check) in CHECKS {
        for seed in seeds.clone() {
            let mut random = Rng::with_seed(seed);
            let cores = [2, 2, 3, 3, 4, 5, 8, 17, 33, 70][random.usize(..10)];
            let setup = Setup { cores, costs: Costs::SERVER, seed };
            let outcome = machine::run(setup, move || check(&mut random, cores));
            let outcome = outcome.unwrap_or_else(|failure| Err(format!("{failure:?}")));
            outcome.map_err(|why| {
                format!("`{name}` fails with seed {seed}, on {cores} cores: {why}")
            })?;
        }
        println!("passed: {name}");
    }
    Ok(())
}

/// A way to run some items in parallel.
#[derive(Clone, Copy, Debug)]
enum Shape {
    Loop(Schedule),
    Nested,
    JoinTree,
    /// A `join` tree below so many other `join`s that its halves are private.
    DeepJoinTree(usize),
    Scope,
}

impl Shape {
    fn draw(random: &mut Rng) -> Self {
        let loops = [Schedule::Static, Schedule::Dynamic].map(Self::Loop);
        let others = [Self::Nested, Self::JoinTree, Self::DeepJoinTree(6), Self::Scope];
        *random.choice(Vec::from_iter(loops.iter().chain(&others))).expect("there are shapes")
    }

    fn run(self, pool: &ThreadPool, len: usize, item: &(impl Fn(usize) + Sync)) {
        match self {
            Self::Loop(schedule) => {
                Pool::for_slices(pool, schedule, len, |items| items.for_each(item))
            }
            Self::Nested => pool.for_n_dynamic(len.div_ceil(4), |outer| {
                let first = 4 * outer.task_index;
                pool.for_n((len - first).min(4), |inner| item(first + inner.task_index));
            }),
            Self::JoinTree | Self::DeepJoinTree(0) => join_tree(pool, 0..len, item),
            Self::DeepJoinTree(depth) => {
                pool.join(|| Self::DeepJoinTree(depth - 1).run(pool, len, item), || ());
            }
            Self::Scope => pool.scope(|scope| (0..len).for_each(|i| scope.spawn(move |_| item(i)))),
        }
    }
}

fn draw_pool(random: &mut Rng, cores: usize) -> ThreadPool {
    let builder = ThreadPool::builder().threads(cores).caller_takes_part(random.bool());
    builder.build().expect("simulated threads always start")
}

/// Catches the threads spinning, falling asleep, waking, or asleep.
fn rest(random: &mut Rng) {
    let longest = [1_000, 10_000, WAKE_NANOS, 4 * WAKE_NANOS, REST_NANOS][random.usize(..5)];
    work(random.u64(..longest));
}

/// Of one long item for each core, the last begins within a wake-up for each doubling of the cores.
fn no_core_idles(random: &mut Rng, cores: usize) -> Result<(), String> {
    let pool = draw_pool(random, cores);
    let limit = (u64::from(cores.ilog2()) + 3) * WAKE_NANOS;
    for _ in 0..3 {
        Shape::draw(random).run(&pool, cores, &|_| work(100));
        rest(random);
        let (shape, began, last) = (Shape::draw(random), Model::now(), Mutex::new(0));
        shape.run(&pool, cores, &|_| {
            let delay = Model::now() - began;
            _ = last.lock().map(|mut last| *last = delay.max(*last));
            work(LONG_NANOS);
        });
        let delay = last.into_inner().expect("no item panics");
        if delay > limit {
            return Err(format!("an item of {shape:?} waited {delay} ns, and {limit} are allowed"));
        }
    }
    Ok(())
}

/// Two callers do what cannot end without the pool's threads, while those lose their cores now and
/// then. A lost wake-up leaves every thread asleep, which fails the run.
fn no_wake_up_is_lost(random: &mut Rng, cores: usize) -> Result<(), String> {
    let pool = Arc::new(draw_pool(random, cores));
    let callers = [random.fork(), random.fork()].map(|mut random| {
        let pool = Arc::clone(&pool);
        thread::spawn(move || {
            for _ in 0..6 {
                let start = Model::now() + random.u64(..2 * WAKE_NANOS);
                machine::deschedule(random.usize(1..=cores), start, random.u64(..REST_NANOS));
                rest(&mut random);
                let nanos = random.u64(..2 * WAKE_NANOS);
                match random.u8(..3) {
                    0 => pool.broadcast(|_| work(nanos)),
                    1 => pool.submit(move || work(nanos)).wait(),
                    _ => Shape::draw(&mut random).run(&pool, cores, &|_| work(nanos)),
                }
            }
        })
    });
    callers.into_iter().try_for_each(|caller| caller.join().map_err(|_| "a panic".to_owned()))
}

/// A thread loses its core at any point of a loop. What has to wait for it is one run of items, of
/// which it has taken the first.
fn absence_holds_up_little(random: &mut Rng, cores: usize) -> Result<(), String> {
    let pool = simulated_core::spawn(cores);
    for _ in 0..3 {
        let (len, victim) = (cores * random.usize(1..4), random.usize(1..=cores));
        let shape =
            [Shape::Loop(Schedule::Static), Shape::Loop(Schedule::Dynamic), Shape::JoinTree];
        let shape = shape[random.usize(..shape.len())];
        pool.broadcast(|_| ());
        rest(random);
        let (began, late) = (Model::now(), Mutex::new(Vec::new()));
        let longest = [5_000, 3 * WAKE_NANOS][random.usize(..2)];
        machine::deschedule(victim, began + random.u64(..longest), LONG_NANOS);
        shape.run(&pool, len, &|item| {
            work(WAKE_NANOS);
            if Model::now() - began > LONG_NANOS {
                _ = late.lock().map(|mut late| late.push((item, thread::current().id())));
            }
        });
        let mut late = late.into_inner().expect("no item panics");
        late.sort_unstable();
        let is_one_run = late.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0);
        if !is_one_run || late.first().is_some_and(|&(_, thread)| thread != victim) {
            return Err(format!("{shape:?} without thread {victim} left (item, thread) {late:?}"));
        }
        work(2 * LONG_NANOS);
    }
    Ok(())
}

/// Waking a pool takes long enough for its first threads to fall asleep again, which would repeat at
/// every step. Steps that all threads need must instead end up waking nobody.
fn pool_warms_up(random: &mut Rng, cores: usize) -> Result<(), String> {
    let pool = simulated_core::spawn(cores);
    let shape = random.bool().then(|| Shape::draw(random));
    let step = || match shape {
        Some(shape) => shape.run(&pool, cores, &|_| work(10_000)),
        None => pool.broadcast(|_| work(10_000)),
    };
    for _ in 0..random.usize(..5) {
        step();
        work(REST_NANOS);
    }
    let wake_ups_in = |nanos| {
        let (began, before) = (Model::now(), pool.stats().wake_ups);
        while Model::now() - began < nanos {
            step();
        }
        pool.stats().wake_ups - before
    };
    wake_ups_in(REST_NANOS);
    match wake_ups_in(4 * WAKE_NANOS) {
        0 => Ok(()),
        count => Err(format!("{count} threads were woken for steps of {shape:?}")),
    }
}
