//! Every workload notices a backend that drops work.

use bench_harness::measure;
use bench_harness::protocol::Request;
use bench_workloads::Backend;
use bench_workloads::abilities::{
    BlockSum, Body, Broadcasts, Joins, Loops, Pool, Scopes, Sums, Tasks,
};

/// Leaves out the first piece of whatever it is given.
struct Forgetful;

impl Pool for Forgetful {}

impl Sums for Forgetful {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        (1..blocks).map(block_sum).sum()
    }
}

impl Loops for Forgetful {
    fn for_each_static<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        (1..items.len()).for_each(|index| body(index, &mut items[index]));
    }

    fn for_each_dynamic<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        self.for_each_static(items, body);
    }
}

impl Scopes for Forgetful {
    fn spawn_each<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        self.for_each_static(items, body);
    }
}

impl Broadcasts for Forgetful {
    fn broadcast(&mut self, body: impl Fn(usize) + Sync) {
        body(1);
    }
}

impl Joins for Forgetful {
    type Context<'a> = ();

    fn recurse(&mut self, root: impl FnOnce(&mut ()) -> u64 + Send) -> u64 {
        root(&mut ())
    }

    fn join(
        (): &mut (),
        _: impl FnOnce(&mut ()) -> u64 + Send,
        right: impl FnOnce(&mut ()) -> u64 + Send,
    ) -> (u64, u64) {
        (0, right(&mut ()))
    }
}

impl Tasks for Forgetful {
    fn submit_and_wait(&mut self, count: u64, task: fn(u64) -> u64) -> u64 {
        (1..count).map(task).sum()
    }
}

#[test]
fn a_wrong_answer_fails_the_measurement() {
    let backend = Backend::new("forgetful", |_, _| Ok(Forgetful));
    let backend = backend.sums().static_loops().dynamic_loops().scopes().broadcasts().break_even();
    // Neighbours are copies of the running program, which a test binary cannot provide.
    for entry in backend.joins().tasks().entries().iter().filter(|e| e.spec.pace.neighbours() == 0)
    {
        let request =
            Request { iterations: Some(2), ..Request::new(entry.spec.name, entry.backend, 9, 2) };
        let error = measure(entry, &request).expect_err(entry.spec.name);
        assert_eq!(error.to_string(), "wrong answer", "{entry:?}");
    }
}
