//! oneTBB's `parallel_for`, called from inside an arena: `static_partitioner` for items of equal
//! cost, and the default `auto_partitioner` for the others.

use std::ffi::{c_int, c_void};

use bench_harness::Cores;
use bench_peers::RangeBody;
use bench_workloads::abilities::{BlockSum, Body, Loops, Pool, Sums};
use bench_workloads::{Backend, Partials, by_index};

type Partitioner = unsafe extern "C" fn(usize, RangeBody);
type Inside = unsafe extern "C" fn(*mut c_void);

unsafe extern "C" {
    fn onetbb_enter(threads: c_int, pin: RangeBody, inside: Inside, context: *mut c_void);
    fn onetbb_static(len: usize, body: RangeBody);
    fn onetbb_dynamic(len: usize, body: RangeBody);
}

struct OneTbb {
    threads: c_int,
    cores: Cores,
    partials: Partials,
}

fn run(partitioner: Partitioner, len: usize, body: impl Fn(usize) + Sync) {
    // SAFETY: each loop calls `body` only until it returns.
    unsafe { partitioner(len, RangeBody::new(&body)) }
}

fn for_each<T: Send>(partitioner: Partitioner, items: &mut [T], body: impl Body<T>) {
    let len = items.len();
    // SAFETY: every partitioner gives out each index below `len` exactly once.
    run(partitioner, len, unsafe { by_index(items, body) });
}

impl Pool for OneTbb {
    fn enter(&mut self, body: impl FnOnce(&mut Self) + Send) {
        unsafe extern "C" fn call(once: *mut c_void) {
            // SAFETY: `enter` passes its `once`, which nothing else uses meanwhile.
            unsafe { (*once.cast::<&mut dyn FnMut()>())() }
        }
        let (threads, cores) = (self.threads, self.cores.clone());
        let pin = move |index| cores.pin(index);
        let mut body = Some(body);
        let mut once: &mut dyn FnMut() = &mut || body.take().expect("it is called once")(self);
        // SAFETY: it calls `once` on this thread, and neither closure after it has returned.
        unsafe { onetbb_enter(threads, RangeBody::new(&pin), call, (&raw mut once).cast()) }
    }
}

impl Sums for OneTbb {
    fn sum(&mut self, blocks: usize, block_sum: &impl BlockSum) -> f32 {
        run(onetbb_static, blocks, |block| self.partials.set(block, block_sum(block)));
        self.partials.total()
    }
}

impl Loops for OneTbb {
    fn for_each_static<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        for_each(onetbb_static, items, body);
    }

    fn for_each_dynamic<T: Send>(&mut self, items: &mut [T], body: impl Body<T>) {
        for_each(onetbb_dynamic, items, body);
    }
}

fn main() {
    let backend = Backend::new("onetbb", |request, cores| {
        let threads = request.threads.try_into()?;
        Ok(OneTbb { threads, cores: cores.clone(), partials: Partials::new(request.blocks) })
    });
    bench_harness::serve(&backend.sums().static_loops().dynamic_loops().entries())
}
