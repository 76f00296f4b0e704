//! The baseline: plain loops on the calling thread.

use bench_harness::Entry;

use crate::Backend;
use crate::abilities::{BlockSum, Body, Joins, Loops, Pool, Scopes, Sums};

/// The workloads on one thread.
pub fn serial() -> Vec<Entry> {
    let backend = Backend::new("serial", |_, cores| {
        cores.pin(0);
        Ok(Serial)
    });
    backend
        .sums()
        .static_loops()
        .dynamic_loops()
        .joins()
        .scopes()
        .hand_over()
        .break_even()
        .entries()
}

pub(crate) struct Serial;

impl Pool for Serial {}

impl Sums for Serial {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        (0..blocks).map(block_sum).sum()
    }
}

impl Loops for Serial {
    fn for_each_static<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        items.iter_mut().enumerate().for_each(|(index, item)| body(index, item));
    }

    fn for_each_dynamic<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        self.for_each_static(items, body);
    }
}

impl Joins for Serial {
    type Context<'a> = ();

    fn recurse(&mut self, root: impl FnOnce(&mut ()) -> u64 + Send) -> u64 {
        root(&mut ())
    }

    fn join(
        (): &mut (),
        left: impl FnOnce(&mut ()) -> u64 + Send,
        right: impl FnOnce(&mut ()) -> u64 + Send,
    ) -> (u64, u64) {
        (left(&mut ()), right(&mut ()))
    }
}

impl Scopes for Serial {
    fn spawn_each<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        self.for_each_static(items, body);
    }
}
