//! GCC's OpenMP with its default wait policy: `schedule(static)` for items of equal cost, and
//! `schedule(dynamic)` for the others.

use std::ffi::{c_int, c_void};

use bench_workloads::abilities::{BlockSum, Body, Broadcasts, Loops, Pool, Sums};
use bench_workloads::{Backend, Partials, by_index};

type RangeFn = unsafe extern "C" fn(*const c_void, usize, usize);
type Schedule = unsafe extern "C" fn(c_int, usize, RangeFn, *const c_void);

unsafe extern "C" {
    fn openmp_static(threads: c_int, len: usize, run: RangeFn, context: *const c_void);
    fn openmp_dynamic(threads: c_int, len: usize, run: RangeFn, context: *const c_void);
    fn openmp_threads(threads: c_int, len: usize, run: RangeFn, context: *const c_void);
}

struct OpenMp {
    threads: c_int,
    partials: Partials,
}

impl OpenMp {
    fn run<F: Fn(usize) + Sync>(&self, schedule: Schedule, len: usize, body: F) {
        extern "C" fn run_range<F: Fn(usize)>(body: &F, begin: usize, end: usize) {
            (begin..end).for_each(body);
        }
        let typed: extern "C" fn(&F, usize, usize) = run_range::<F>;
        // SAFETY: a reference and a pointer to a sized type have the same ABI.
        let erased =
            unsafe { std::mem::transmute::<extern "C" fn(&F, usize, usize), RangeFn>(typed) };
        // SAFETY: each schedule passes `body`, which is `Sync`, to `erased` only until it returns.
        unsafe { schedule(self.threads, len, erased, (&raw const body).cast()) }
    }

    fn for_each<T: Send>(&self, schedule: Schedule, items: &mut [T], body: impl Body<T>) {
        let len = items.len();
        // SAFETY: every schedule gives out each index below `len` at most once.
        self.run(schedule, len, unsafe { by_index(items, body) });
    }
}

impl Pool for OpenMp {}

impl Sums for OpenMp {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        self.run(openmp_static, blocks, |block| self.partials.set(block, block_sum(block)));
        self.partials.total()
    }
}

impl Loops for OpenMp {
    fn for_each_static<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        self.for_each(openmp_static, items, body);
    }

    fn for_each_dynamic<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        self.for_each(openmp_dynamic, items, body);
    }
}

impl Broadcasts for OpenMp {
    fn broadcast(&mut self, body: impl Fn(usize) + Sync) {
        self.run(openmp_threads, self.threads as usize, body);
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
