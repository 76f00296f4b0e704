// The C++ half, which starts no thread of its own.

#include <fork_union.hpp>

#include <numeric>
#include <vector>

/// Runs on the pool that it is handed.
extern "C" void fill_with_indices(fork_union_pool_t const *lent, double *values,
                                  std::size_t n) noexcept {
    auto pool = fork_union::thread_pool_t::borrow(lent);
    fork_union::for_n(pool, n, [=](std::size_t i) { values[i] = static_cast<double>(i); });
}

/// Runs on whichever pool its caller is in.
extern "C" double sum(double const *values, std::size_t n) noexcept {
    auto pool = fork_union::current_pool();
    std::vector<double> sums(pool.count_threads());
    fork_union::for_slices(pool, n, [&](fork_union::prong_t first, std::size_t count) {
        double const *slice = values + first.task_index;
        sums[first.thread_index] += std::accumulate(slice, slice + count, 0.0);
    });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}
