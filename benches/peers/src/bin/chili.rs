//! chili with its default heartbeat and one long-lived scope. Its only operation is `join`.

use bench_workloads::Backend;
use bench_workloads::abilities::{Joins, Pool};
use chili::{Config, Scope, ThreadPool};

struct Chili(Scope<'static>);

impl Pool for Chili {}

impl Joins for Chili {
    type Context<'a> = Scope<'a>;

    fn recurse(&mut self, root: impl FnOnce(&mut Scope<'_>) -> u64 + Send) -> u64 {
        root(&mut self.0)
    }

    fn join(
        scope: &mut Scope<'_>,
        left: impl FnOnce(&mut Scope<'_>) -> u64 + Send,
        right: impl FnOnce(&mut Scope<'_>) -> u64 + Send,
    ) -> (u64, u64) {
        scope.join(left, right)
    }
}

fn main() {
    let backend = Backend::new("chili", |request, cores| {
        // It has no hook that runs on its threads.
        cores.decline();
        let config =
            Config { thread_count: Some(request.threads.try_into()?), ..Config::default() };
        Ok(Chili(Box::leak(Box::new(ThreadPool::with_config(config))).scope()))
    });
    bench_harness::serve(&backend.joins().entries())
}
