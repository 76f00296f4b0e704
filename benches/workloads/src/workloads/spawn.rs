//! Detached tasks, spawned from outside the pool.

use std::sync::RwLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};

use anyhow::{Result, ensure};
use bench_harness::Spec;
use bench_harness::protocol::{Probe, Request};

use super::Workload;
use crate::abilities::Spawns;

pub(crate) const SPAWN: Spec =
    Spec::new("spawn", "A stream of this many detached tasks, until all have run", &[1_000]);
pub(crate) const BACKLOG: Spec = Spec {
    probes: &[Probe::Heap],
    ..Spec::new("backlog", "This many detached tasks, all queued before any ends", &[1_000_000])
};

struct Countdown {
    /// The numbers of the unfinished tasks, added up. Relaxed: it guards no data, and the channel
    /// orders one step before the next.
    owed: AtomicU64,
    done: SyncSender<()>,
    /// Locked for writing while a backlog builds up.
    gate: RwLock<()>,
}

impl Countdown {
    fn finish(&self, number: u64) {
        if self.owed.fetch_sub(number, Ordering::Relaxed) == number {
            self.done.send(()).expect("the caller waits for the last task");
        }
    }
}

pub(crate) struct Stream {
    count: u64,
    held: bool,
    /// Leaked, because an `Arc` would add two contended operations to every task.
    countdown: &'static Countdown,
    done: Receiver<()>,
}

impl Stream {
    pub(crate) fn flowing(request: &Request) -> Self {
        let (sender, done) = mpsc::sync_channel(1);
        let countdown = Countdown { owed: AtomicU64::new(0), done: sender, gate: RwLock::new(()) };
        Self {
            count: request.size as u64,
            held: false,
            countdown: Box::leak(countdown.into()),
            done,
        }
    }

    pub(crate) fn held(request: &Request) -> Self {
        Self { held: true, ..Self::flowing(request) }
    }
}

impl<P: Spawns> Workload<P> for Stream {
    fn step(&mut self, pool: &mut P) {
        let countdown = self.countdown;
        countdown.owed.fetch_add((1..=self.count).sum(), Ordering::Relaxed);
        if self.held {
            let _closed = countdown.gate.write();
            for number in 1..=self.count {
                pool.spawn(move || {
                    drop(countdown.gate.read());
                    countdown.finish(number);
                });
            }
        } else {
            (1..=self.count).for_each(|number| pool.spawn(move || countdown.finish(number)));
        }
        self.done.recv().expect("the countdown keeps the sender");
    }

    /// A lost task shows as a step that never ends, so only repeats are left to find.
    fn check(&mut self, _: &mut P) -> Result<()> {
        ensure!(self.countdown.owed.load(Ordering::Relaxed) == 0, "a task ran twice");
        Ok(())
    }
}
