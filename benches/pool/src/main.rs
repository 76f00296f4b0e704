//! The program behind `cargo xtask bench`.

#[global_allocator]
static ALLOCATOR: bench_harness::heap::Counting = bench_harness::heap::Counting;

fn main() {
    bench_harness::serve(&bench_pool::entries())
}
