//! One pool, used through its own loops and through Rayon's API.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fork_union_iter::prelude::*;

fn main() {
    // Four run at once, and the calling thread is one of them.
    let pool = fork_union_core::spawn(4);
    pool.broadcast(|thread| println!("Hello from thread {thread} of {}", pool.threads()));

    let total = AtomicUsize::new(0);
    pool.for_n(100, |prong| _ = total.fetch_add(prong.task_index, Relaxed));
    assert_eq!(total.into_inner(), 4950);

    // Iterators run on the installed pool, or else on a global one.
    let squares: Vec<u32> = pool.install(|| (1..=5).into_par_iter().map(|n| n * n).collect());
    assert_eq!(squares, [1, 4, 9, 16, 25]);
    println!("Squares: {squares:?}");
}
