//! `soak SECONDS [SEED]`: rounds of random programs on random pools, which check their results.
//!
//! A round's seed fixes its pools and its operations, though not how the OS schedules them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, panic, process, thread};

mod extras;
mod iterators;
mod loops;
mod round;
mod site;
mod tasks;
mod world;

/// A round takes milliseconds, or a few seconds on a crowded machine.
const PATIENCE: Duration = Duration::from_secs(60);

/// For the report of a failure. Relaxed: starting the round's thread publishes it.
static SEED: AtomicU64 = AtomicU64::new(0);

fn fail(what: &str) -> ! {
    eprintln!(
        "the soak {what}; start from that round with `cargo xtask soak --seed {}`",
        SEED.load(Relaxed)
    );
    process::abort()
}

fn main() {
    let mut numbers = env::args().skip(1).map(|number| number.parse::<u64>().ok());
    let seconds = numbers.next().flatten().expect("usage: soak SECONDS [SEED]");
    let first = numbers
        .next()
        .map_or_else(|| fastrand::u32(..).into(), |seed| seed.expect("the seed is a number"));
    println!("soaking for {seconds} s from seed {first}");

    // Planned panics bypass the hook, so whatever reaches it is a failure, on whichever thread.
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        report(panic);
        fail("failed")
    }));

    let (began, mut rounds, mut operations) = (Instant::now(), 0, 0);
    while rounds == 0 || began.elapsed().as_secs() < seconds {
        let seed = first.wrapping_add(rounds);
        SEED.store(seed, Relaxed);
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(round::run(seed)));
        operations += receiver.recv_timeout(PATIENCE).unwrap_or_else(|_| fail("hangs"));
        rounds += 1;
    }
    println!("{rounds} rounds of {operations} operations in all passed");
}
