//! The programs suite on Rayon itself.

fn main() {
    bench_programs::serve("rayon", "rayon-inside")
}
