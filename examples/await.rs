//! Awaiting a computation from Tokio. The runtime has one thread, and keeps serving its timer.

use std::sync::mpsc;
use std::time::Duration;

use fork_union_iter::prelude::*;

const COUNT: u64 = 1_000_000;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let pool = fork_union_core::spawn(4);
    let (tick, ticks) = mpsc::channel();

    // A `Task` is a `Future`, and iterators inside it run on its pool.
    let task = pool.submit(move || {
        let sum: u64 = (1..=COUNT).into_par_iter().map(|n| n * n).sum();
        // These arrive only if awaiting the task leaves the runtime free.
        (sum, ticks.iter().take(3).count())
    });
    tokio::spawn(async move {
        let mut timer = tokio::time::interval(Duration::from_millis(10));
        while tick.send(timer.tick().await).is_ok() {}
    });

    let (sum, ticks) = task.await;
    assert_eq!((sum, ticks), (COUNT * (COUNT + 1) * (2 * COUNT + 1) / 6, 3));
    println!("the sum of squares is {sum}, and the runtime ticked {ticks} times meanwhile");
}
