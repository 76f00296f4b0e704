//! Puts the C++ program of `workloads.cpp` under the same harness as every other benchmark.

use std::ffi::c_void;
use std::ptr::NonNull;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bench_harness::protocol::{Probe, Request};
use bench_harness::{Cores, Entry, Spec, Steps, Trial};
#[cfg(feature = "cpp")]
use fork_union_c as _;

/// In the order of the cases in `cpp_start`. Each has a twin in Rust, without the prefix.
const SPECS: [Spec; 3] = [
    Spec::new("cpp-nbody-static", "`nbody-static`, written in C++", &[128, 512]),
    Spec::new("cpp-nbody-dynamic", "`nbody-dynamic`, written in C++", &[128, 512]),
    Spec::new("cpp-sum", "`sum`, written in C++", &[1 << 14, 1 << 20, 1 << 26]),
];

/// `setup_t` of `pools.hpp`.
#[repr(C)]
struct Setup {
    threads: usize,
    pins: bool,
    cores: *const c_void,
    pin: unsafe extern "C" fn(cores: *const c_void, index: usize),
}

unsafe extern "C" {
    fn cpp_start(workload: usize, size: usize, setup: Setup) -> Option<NonNull<c_void>>;
    fn cpp_time(trial: NonNull<c_void>, count: u64) -> u64;
    fn cpp_check(trial: NonNull<c_void>) -> bool;
}

/// What `cpp_start` returned. It lasts as long as the process, which measures one thing.
struct Started(NonNull<c_void>);

fn start(workload: usize, request: &Request, cores: &Cores) -> Result<Box<dyn Trial>> {
    unsafe extern "C" fn pin(cores: *const c_void, index: usize) {
        // SAFETY: C++ passes back the `Cores` below, which is never freed.
        unsafe { &*cores.cast::<Cores>() }.pin(index);
    }
    let (pins, cores) = (cores.wanted(), Box::into_raw(Box::new(cores.clone())).cast());
    let setup = Setup { threads: request.threads, pins, cores, pin };
    // SAFETY: any thread may call `pin` with `cores`, at any time.
    let trial = unsafe { cpp_start(workload, request.size, setup) };
    Ok(Box::new(Started(trial.context("the C++ pool or its input could not be made")?)))
}

impl Trial for Started {
    fn enter(&mut self, body: &mut (dyn FnMut(&mut dyn Steps) + Send)) {
        body(self);
    }
}

impl Steps for Started {
    fn time(&mut self, count: u64) -> Duration {
        // SAFETY: the trial is alive, and this is the only call on it.
        Duration::from_nanos(unsafe { cpp_time(self.0, count) })
    }

    fn check(&mut self) -> Result<()> {
        // SAFETY: the trial is alive, and this is the only call on it.
        ensure!(unsafe { cpp_check(self.0) }, "it is not the serial loop's");
        Ok(())
    }
}

fn main() {
    let entry = |(workload, spec)| Entry {
        spec: Spec { probes: &[Probe::Time], ..spec },
        backend: env!("BACKEND"),
        prepare: Box::new(move |request, cores| start(workload, request, cores)),
    };
    bench_harness::serve(&SPECS.into_iter().enumerate().map(entry).collect::<Vec<_>>())
}
