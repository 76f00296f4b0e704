// OpenMP's schedules over ranges of items, so that the kernels stay the Rust ones.

#include <omp.h>

#include "../range_body.h"

// The shares of `schedule(static)`.
void openmp_static(int threads, size_t len, range_body body) {
    size_t shares = (size_t)threads;
#pragma omp parallel for schedule(static) num_threads(threads)
    for (size_t share = 0; share < shares; ++share)
        body.run(body.context, len * share / shares, len * (share + 1) / shares);
}

// The claims of `schedule(dynamic, batch)`.
void openmp_dynamic(int threads, size_t len, size_t batch, range_body body) {
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t begin = 0; begin < len; begin += batch)
        body.run(body.context, begin, len - begin < batch ? len : begin + batch);
}

// Runs the index of each thread on that thread.
void openmp_threads(int threads, range_body body) {
#pragma omp parallel num_threads(threads)
    {
        size_t index = (size_t)omp_get_thread_num();
        body.run(body.context, index, index + 1);
    }
}
