//! The facade, on the source text that Rayon runs.

use anyhow::Result;
use bench_harness::protocol::Request;
use bench_harness::{Cores, Entry};
use bench_workloads::Backend;
use fork_union_iter as library;

use self::api::{Current, HandOver};

#[path = "rayon_api.rs"]
mod api;

/// Pins without a start handler, which would keep the caller out of the global pool.
fn builder(request: &Request, cores: &Cores) -> library::ThreadPoolBuilder {
    library::ThreadPoolBuilder::new().num_threads(request.threads).pin_threads(cores.wanted())
}

fn global(request: &Request, cores: &Cores) -> Result<Current> {
    api::start_global(builder(request, cores))?;
    Ok(Current::new(request.threads))
}

pub(crate) fn entries() -> Vec<Entry> {
    let taking_part =
        Backend::new("facade", |request, cores| global(request, cores).inspect(|_| cores.pin(0)));
    // In these the caller only waits, so like Rayon's it stays unpinned.
    let waiting = Backend::new("facade", global).broadcasts().spawns().tasks();
    let built =
        Backend::new("facade", |request, cores| Ok(HandOver(builder(request, cores).build()?)));
    let taking_part = taking_part.sums().static_loops().dynamic_loops().joins().scopes();
    [taking_part.break_even().entries(), waiting.entries(), built.hand_over().entries()]
        .into_iter()
        .flatten()
        .collect()
}
