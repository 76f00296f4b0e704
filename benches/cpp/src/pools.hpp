// `pool_t` for the backend that the build names. Each has a loop for even items and one for uneven
// items, and `enter`, which runs a function where that pool's loops start fastest.

#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>

using std::size_t;

struct setup_t {
    size_t threads;
    bool pins;
    void const *cores;
    void (*pin_to)(void const *cores, size_t index);

    /// Pins the calling thread as thread `index`, if threads are to be pinned.
    void pin(size_t index) const { pin_to(cores, index); }
};

struct serial_t {
    void enter(auto calls) { calls(); }
    void for_static(size_t n, auto body) {
        for (size_t i = 0; i < n; ++i) body(i);
    }
    void for_dynamic(size_t n, auto body) { for_static(n, body); }
};

#if defined(CPP_SERIAL)

struct pool_t : serial_t {
    explicit pool_t(setup_t setup) { setup.pin(0); }
};

#elif defined(CPP)
#include <fork_union.hpp>

struct pool_t {
    fork_union::thread_pool_t pool;

    explicit pool_t(setup_t setup) {
        fork_union::options_t options;
        options.threads = setup.threads;
        options.pin = setup.pins;
        if (!pool.try_spawn(options)) throw std::runtime_error(fork_union::error_message());
        setup.pin(0);
    }
    void enter(auto calls) { calls(); }
    void for_static(size_t n, auto body) { fork_union::for_n(pool, n, body); }
    void for_dynamic(size_t n, auto body) { fork_union::for_n_dynamic(pool, n, body); }
};

#elif defined(CPP_FORKUNION)
#include <forkunion.hpp>

struct pool_t {
    ashvardanian::forkunion::flat_pool_t pool;

    explicit pool_t(setup_t setup) {
        if (!pool.try_spawn(setup.threads)) throw std::runtime_error("ForkUnion did not start");
        pool.for_threads([=](size_t index) noexcept { setup.pin(index); });
    }
    void enter(auto calls) { calls(); }
    void for_static(size_t n, auto body) { pool.for_n(n, body); }
    void for_dynamic(size_t n, auto body) { pool.for_n_dynamic(n, body); }
};

#elif defined(CPP_OPENMP)
#include <omp.h>

struct pool_t {
    explicit pool_t(setup_t setup) {
        omp_set_num_threads(static_cast<int>(setup.threads));
#pragma omp parallel
        setup.pin(static_cast<size_t>(omp_get_thread_num()));
    }
    void enter(auto calls) { calls(); }
    void for_static(size_t n, auto body) {
#pragma omp parallel for schedule(static)
        for (size_t i = 0; i < n; ++i) body(i);
    }
    /// Guided, since `dynamic` would need a chunk size tuned to each of the loops.
    void for_dynamic(size_t n, auto body) {
#pragma omp parallel for schedule(guided)
        for (size_t i = 0; i < n; ++i) body(i);
    }
};

#elif defined(CPP_ONETBB)
#include <oneapi/tbb.h>

struct pool_t : tbb::global_control, tbb::task_arena, tbb::task_scheduler_observer {
    setup_t setup;

    explicit pool_t(setup_t setup)
        : global_control(max_allowed_parallelism, setup.threads),
          task_arena(static_cast<int>(setup.threads)),
          task_scheduler_observer(static_cast<task_arena &>(*this)), setup(setup) {
        observe();
    }
    /// A thread enters again after each sleep, but is pinned only when its place changes.
    void on_scheduler_entry(bool) override {
        thread_local int place = -1;
        int const index = tbb::this_task_arena::current_thread_index();
        if (std::exchange(place, index) != index) setup.pin(static_cast<size_t>(index));
    }
    void enter(auto calls) { execute(calls); }
    void for_static(size_t n, auto body) {
        tbb::parallel_for(size_t{0}, n, body, tbb::static_partitioner());
    }
    void for_dynamic(size_t n, auto body) { tbb::parallel_for(size_t{0}, n, body); }
};

#elif defined(CPP_TASKFLOW)
#include <taskflow/taskflow.hpp>
// It must follow the main header.
#include <taskflow/algorithm/for_each.hpp>

struct pool_t {
    struct pinner_t : tf::WorkerInterface {
        setup_t setup;
        explicit pinner_t(setup_t setup) : setup(setup) {}
        void scheduler_prologue(tf::Worker &worker) override { setup.pin(worker.id()); }
        void scheduler_epilogue(tf::Worker &, std::exception_ptr) override {}
    };
    tf::Executor executor;

    explicit pool_t(setup_t setup) : executor(setup.threads, std::make_unique<pinner_t>(setup)) {}
    /// On a worker, which then takes part in each loop and never sleeps between them.
    void enter(auto calls) { executor.async(calls).get(); }
    void for_static(size_t n, auto body) { run<tf::StaticPartitioner<>>(n, body); }
    void for_dynamic(size_t n, auto body) { run<tf::GuidedPartitioner<>>(n, body); }

    /// Builds each loop's graph once. A process has one input, so `n` and `body` never change.
    template <class Partitioner> void run(size_t n, auto body) {
        static tf::Taskflow graph;
        if (graph.empty()) graph.for_each_index(size_t{0}, n, size_t{1}, body, Partitioner());
        executor.corun(graph);
    }
};

#endif
