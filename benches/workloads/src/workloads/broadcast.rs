//! The cost of a fork in which every thread really takes part.

use std::collections::HashSet;
use std::hint::black_box;
use std::sync::mpsc;
use std::thread;

use anyhow::{Result, ensure};
use bench_harness::protocol::Request;
use bench_harness::{Pace, Spec};

use super::Workload;
use crate::abilities::Broadcasts;

pub(crate) const BROADCAST: Spec = Spec {
    pace: Pace::Latency,
    ..Spec::new("broadcast", "This many empty broadcasts, every thread taking part", &[1])
};

pub(crate) struct Empty {
    count: usize,
    threads: usize,
}

impl Empty {
    pub(crate) fn new(request: &Request) -> Self {
        Self { count: request.size, threads: request.threads }
    }
}

impl<P: Broadcasts> Workload<P> for Empty {
    fn step(&mut self, pool: &mut P) {
        for _ in 0..self.count {
            pool.broadcast(|index| _ = black_box(index));
        }
    }

    fn check(&mut self, pool: &mut P) -> Result<()> {
        let (sender, calls) = mpsc::channel();
        pool.broadcast(|index| {
            sender.send((index, thread::current().id())).expect("the receiver outlives the fork");
        });
        let (mut indices, threads): (Vec<_>, HashSet<_>) = calls.try_iter().unzip();
        indices.sort_unstable();
        ensure!(indices.iter().copied().eq(0..self.threads), "the indices were {indices:?}");
        ensure!(threads.len() == self.threads, "only {} threads took part", threads.len());
        Ok(())
    }
}
