//! The cost of `join`: a recursion that does nothing else.

use std::hint::black_box;

use anyhow::{Result, ensure};
use bench_harness::Spec;
use bench_harness::protocol::Request;

use super::Workload;
use crate::abilities::Joins;

pub(crate) const FIB: Spec = Spec {
    // Its work doubles with every step or two: this size already takes seconds.
    max_size: 45,
    ..Spec::new("fib", "This Fibonacci number, with a `join` at every node", &[25])
};

fn fib<P: Joins>(context: &mut P::Context<'_>, n: usize) -> u64 {
    if n < 2 {
        return n as u64;
    }
    let (left, right) =
        P::join(context, move |cx| fib::<P>(cx, n - 1), move |cx| fib::<P>(cx, n - 2));
    left + right
}

pub(crate) struct Fib {
    n: usize,
    result: u64,
}

impl Fib {
    pub(crate) fn new(request: &Request) -> Self {
        Self { n: request.size, result: 0 }
    }
}

impl<P: Joins> Workload<P> for Fib {
    fn step(&mut self, pool: &mut P) {
        let n = black_box(self.n);
        self.result = black_box(pool.recurse(|context| fib::<P>(context, n)));
    }

    fn check(&mut self, _: &mut P) -> Result<()> {
        let (expected, _) = (0..self.n).fold((0_u64, 1), |(this, next), _| (next, this + next));
        ensure!(self.result == expected, "fib({}) is {expected}, not {}", self.n, self.result);
        Ok(())
    }
}
