//! Rust and C++ loops on one set of four threads.

use fork_union_c::{Handle, Pool};
use fork_union_iter::prelude::*;

unsafe extern "C" {
    fn fill_with_indices(pool: *const Pool, values: *mut f64, n: usize);
    fn sum(values: *const f64, n: usize) -> f64;
}

const SIDE: usize = 1000;

fn main() {
    let pool = fork_union_core::spawn(4);
    let mut matrix = vec![0.0; SIDE * SIDE];

    // Hand the pool to C++.
    let handle = Handle::new(&pool);
    // SAFETY: the handle outlives the call, which writes only to the matrix.
    unsafe { fill_with_indices(handle.as_ptr(), matrix.as_mut_ptr(), matrix.len()) };

    // Call C++ from a Rust loop. Its own loop nests in this one, on the same threads.
    // SAFETY: `sum` only reads the row.
    let sum_of = |row: &[f64]| unsafe { sum(row.as_ptr(), row.len()) };
    let total: f64 = pool.install(|| matrix.par_chunks(SIDE).map(sum_of).sum());

    assert_eq!(total, (0..matrix.len() as u64).sum::<u64>() as f64);
    println!("The matrix adds up to {total}");
}
