//! The programs suite on the facade.

fn main() {
    // `pin_threads` is not Rayon's, so this builds only if the patch took effect.
    let _ = rayon::ThreadPoolBuilder::new().pin_threads(false);
    bench_programs::serve("facade", "facade-inside")
}
