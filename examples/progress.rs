//! A long computation in background blocks, while the main thread draws a progress bar.

use std::time::Duration;

use indicatif::ProgressBar;

const LIMIT: usize = 5_000_000;
const PRIMES_BELOW_LIMIT: usize = 348_513;
const BLOCKS: usize = 200;

fn is_prime(n: usize) -> bool {
    n > 1 && (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor))
}

fn main() -> Result<(), fork_union_core::Error> {
    let pool = fork_union_core::ThreadPool::builder().build()?;
    let counts =
        pool.submit_blocks(0..LIMIT, BLOCKS, |block| block.filter(|&n| is_prime(n)).count());

    let bar = ProgressBar::new(BLOCKS as u64);
    while !counts.wait_for(Duration::from_millis(50)) {
        let (done, _) = counts.progress();
        bar.set_position(done as u64);
    }
    bar.finish();

    let primes: usize = counts.wait().iter().sum();
    assert_eq!(primes, PRIMES_BELOW_LIMIT);
    println!("{primes} primes below {LIMIT}");
    Ok(())
}
