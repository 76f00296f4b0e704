use fork_union_core::ThreadPool;

fn loops_write_a_local(pool: &ThreadPool, mut total: usize) {
    pool.for_n(8, |_| total += 1); //~ E0594
    pool.for_n_dynamic(8, |_| total += 1); //~ E0594
    pool.for_slices(8, |_, count| total += count); //~ E0594
    pool.broadcast(|_| total += 1); //~ E0594
}

fn both_halves_write(pool: &ThreadPool, mut total: usize) {
    pool.join(|| total += 1, || total += 1); //~ E0499
}

fn one_half_reads_what_the_other_writes(pool: &ThreadPool, mut total: usize) {
    pool.join(|| total += 1, || total + 1); //~ E0502
}

fn two_scoped_tasks_write(pool: &ThreadPool, mut total: usize) {
    pool.scope(|scope| {
        scope.spawn(|_| total += 1);
        scope.spawn(|_| total += 1); //~ E0499
    });
}

fn main() {}
