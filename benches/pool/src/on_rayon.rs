//! Rayon, called from outside its pool and from inside `install`.

use bench_harness::protocol::Request;
use bench_harness::{Cores, Entry};
use bench_workloads::Backend;
use rayon as library;

use self::api::{Current, HandOver};

#[path = "rayon_api.rs"]
mod api;

fn builder(request: &Request, cores: &Cores) -> library::ThreadPoolBuilder {
    let cores = cores.clone();
    let builder = library::ThreadPoolBuilder::new().num_threads(request.threads);
    builder.start_handler(move |index| cores.pin(index))
}

pub(crate) fn entries() -> Vec<Entry> {
    let outside = Backend::new("rayon", |request, cores| {
        api::start_global(builder(request, cores))?;
        Ok(Current::new(request.threads))
    });
    let built =
        Backend::new("rayon", |request, cores| Ok(HandOver(builder(request, cores).build()?)));
    let inside = Backend::new("rayon-inside", |request, cores| {
        let mut current = Current::new(request.threads);
        current.installed = Some(builder(request, cores).build()?.into());
        Ok(current)
    });
    let outside = outside.sums().broadcasts().static_loops().dynamic_loops().joins().scopes();
    // Spawns and tasks end in a blocking wait, which has no place inside a Rayon pool.
    let inside = inside.sums().broadcasts().static_loops().dynamic_loops().joins().scopes();
    [
        outside.spawns().tasks().break_even().entries(),
        built.hand_over().entries(),
        inside.break_even().entries(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
