// OpenMP's schedules around a callback, so that the kernels stay the Rust ones.

#include <omp.h>
#include <stddef.h>

typedef void (*range_fn)(const void *context, size_t begin, size_t end);

// One callback for each thread's share, within which the Rust loop can vectorize.
void openmp_static(int threads, size_t len, range_fn run, const void *context) {
    size_t shares = (size_t)threads;
#pragma omp parallel for schedule(static) num_threads(threads)
    for (size_t share = 0; share < shares; ++share)
        run(context, len * share / shares, len * (share + 1) / shares);
}

void openmp_dynamic(int threads, size_t len, range_fn run, const void *context) {
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t index = 0; index < len; ++index)
        run(context, index, index + 1);
}

// Runs the index of each thread below `len` on that thread.
void openmp_threads(int threads, size_t len, range_fn run, const void *context) {
#pragma omp parallel num_threads(threads)
    {
        size_t index = (size_t)omp_get_thread_num();
        if (index < len)
            run(context, index, index + 1);
    }
}
