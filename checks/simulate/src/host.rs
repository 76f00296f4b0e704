//! Measuring this machine's costs, so that the model can be held against it.

use std::hint::{black_box, spin_loop};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread;

use machine::Costs;

use crate::hardware::{Hardware, Host, Line};
use crate::{median, time};

/// The server's costs, with those that two threads can measure here in their place.
pub(crate) fn costs() -> Costs {
    let (wake, wake_delay) = wake_up();
    let word = Line::default();
    Costs {
        // Each way, the writer takes the line and then the reader fetches it.
        near: round_trip() / 4,
        locked: each(|| _ = black_box(&word.0).swap(0, Relaxed)),
        pause: each(spin_loop),
        clock: each(|| _ = black_box(fork_union_core::clock::Moment::now())),
        yield_now: each(thread::yield_now),
        wake,
        wake_delay,
        ..Costs::SERVER
    }
}

fn each(mut step: impl FnMut()) -> u64 {
    const STEPS: u64 = 100;
    median((0..101).map(|_| time::<Host>(|| (0..STEPS).for_each(|_| step())))).div_ceil(STEPS)
}

/// Runs `a` on this thread and `b` on another.
fn beside<R>(a: impl FnOnce(&thread::Thread) -> R, b: impl FnOnce() + Send) -> R {
    thread::scope(|scope| a(scope.spawn(b).thread()))
}

const STOP: u64 = u64::MAX;

fn round_trip() -> u64 {
    let [ping, _, pong, _] = &[(); 4].map(|()| Line::default());
    let serve = |_: &_| {
        let mut count = 0;
        let nanos = each(|| {
            count += 1;
            ping.0.store(count, Release);
            #[expect(clippy::missing_spin_loop, reason = "a pause would be timed with the trip")]
            while pong.0.load(Acquire) != count {}
        });
        ping.0.store(STOP, Release);
        nanos
    };
    beside(serve, || {
        let mut seen = 0;
        while seen != STOP {
            let count = ping.0.load(Acquire);
            if count != seen {
                seen = count;
                pong.0.store(count, Release);
            }
        }
    })
}

/// What waking a sleeper costs the waker, and how long it takes.
fn wake_up() -> (u64, u64) {
    const ROUNDS: usize = 21;
    let woke_at = &Line::default().0;
    let wake = |sleeper: &thread::Thread| {
        let round = |_| {
            Host::sleep(crate::workloads::REST_NANOS);
            let began = Host::now();
            let cost = time::<Host>(|| sleeper.unpark());
            while woke_at.load(Relaxed) < began {}
            (cost, woke_at.load(Relaxed) - began)
        };
        let (costs, delays): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
        woke_at.store(STOP, Relaxed);
        sleeper.unpark();
        (median(costs), median(delays))
    };
    beside(wake, || {
        while woke_at.fetch_max(Host::now(), Relaxed) != STOP {
            thread::park();
        }
    })
}
