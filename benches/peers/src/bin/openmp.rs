//! GCC's OpenMP with its default wait policy: `schedule(static)` for items of equal cost, and
//! `schedule(dynamic, batch)` for the others.

use std::ffi::c_int;

use bench_peers::{RangeBody, batch_len};
use bench_workloads::abilities::{BlockSum, Body, Broadcasts, Loops, Pool, Sums};
use bench_workloads::{Backend, Partials, by_index};

unsafe extern "C" {
    fn openmp_static(threads: c_int, len: usize, body: RangeBody);
    fn openmp_dynamic(threads: c_int, len: usize, batch: usize, body: RangeBody);
    fn openmp_threads(threads: c_int, body: RangeBody);
}

struct OpenMp {
    threads: c_int,
    partials: Partials,
}

impl OpenMp {
    fn run_static(&self, len: usize, body: impl Fn(usize) + Sync) {
        // SAFETY: the region calls `body` only until it ends.
        unsafe { openmp_static(self.threads, len, RangeBody::new(&body)) }
    }
}

impl Pool for OpenMp {}

impl Sums for OpenMp {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        self.run_static(blocks, |block| self.partials.set(block, block_sum(block)));
        self.partials.total()
    }
}

impl Loops for OpenMp {
    fn for_each_static<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        let len = items.len();
        // SAFETY: the shares are disjoint and lie below `len`.
        self.run_static(len, unsafe { by_index(items, body) });
    }

    fn for_each_dynamic<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        let len = items.len();
        let batch = batch_len(len, self.threads as usize);
        // SAFETY: the batches are disjoint and lie below `len`.
        let visit = unsafe { by_index(items, body) };
        // SAFETY: the region calls `visit` only until it ends.
        unsafe { openmp_dynamic(self.threads, len, batch, RangeBody::new(&visit)) }
    }
}

impl Broadcasts for OpenMp {
    fn broadcast(&mut self, body: impl Fn(usize) + Sync) {
        // SAFETY: the region calls `body` only until it ends.
        unsafe { openmp_threads(self.threads, RangeBody::new(&body)) }
    }
}

fn main() {
    let backend = Backend::new("openmp", |request, cores| {
        let threads = request.threads.try_into()?;
        let mut team = OpenMp { threads, partials: Partials::new(request.blocks) };
        // The runtime keeps a team's threads, and their numbers, from one region to the next.
        team.broadcast(|index| cores.pin(index));
        Ok(team)
    });
    bench_harness::serve(&backend.sums().broadcasts().static_loops().dynamic_loops().entries())
}
