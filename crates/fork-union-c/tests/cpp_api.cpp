// The C++ header, with exceptions on or off.

#include <fork_union.hpp>

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <numeric>
#include <thread>
#include <type_traits>
#include <vector>

#include "check.h"

namespace fu = fork_union;
using std::size_t;
using counter_t = std::atomic<size_t>;

static counter_t allocations{0};

void *operator new(size_t size) {
    ++allocations;
    void *block = std::malloc(size + 1);
    CHECK(block);
    return block;
}
// Through a pointer, or GCC takes it for a `free` of what the standard `new` returned.
static void (*volatile release)(void *) = std::free;
void operator delete(void *block) noexcept { release(block); }
void operator delete(void *block, size_t) noexcept { release(block); }

namespace {

static_assert(std::is_nothrow_move_constructible_v<fu::thread_pool_t>);
static_assert(std::is_nothrow_move_assignable_v<fu::thread_pool_t>);
static_assert(!std::is_copy_constructible_v<fu::thread_pool_t>);

/// Stops its threads after `main`, when the main thread's thread-locals are gone.
fu::thread_pool_t static_pool;

void meet(counter_t &arrived, size_t parties) {
    ++arrived;
    while (arrived < parties) std::this_thread::yield();
}

void loops_run_each_task_once(fu::thread_pool_t const &pool) {
    for (size_t n : {0u, 1u, 2u, 7u, 1000u}) {
        std::vector<int> visits(n);
        std::vector<size_t> sums(pool.count_threads());
        fu::for_n(pool, n, [&](size_t task) { visits[task] += 1; });
        fu::for_n_dynamic(pool, n, [&](auto task) { visits[task] += 10; });
        fu::for_slices(pool, n, [&](size_t first, size_t count) {
            for (size_t task = first; task < first + count; ++task) visits[task] += 100;
        });
        CHECK(std::all_of(visits.begin(), visits.end(), [](int sum) { return sum == 111; }));

        fu::for_n(pool, n, [&](fu::prong_t prong) { sums.at(prong.thread_index) += prong + 1; });
        CHECK(std::accumulate(sums.begin(), sums.end(), size_t{0}) == n * (n + 1) / 2);
    }
}

void a_broadcast_can_meet_at_a_barrier(fu::thread_pool_t const &pool) {
    counter_t arrived{0};
    std::vector<int> visits(pool.count_threads());
    pool.broadcast([&](size_t thread) {
        ++visits.at(thread);
        meet(arrived, visits.size());
    });
    CHECK(visits == std::vector<int>(visits.size(), 1));
}

void work_runs_at_the_same_time(fu::thread_pool_t const &pool) {
    size_t const threads = pool.count_threads(), halves = threads > 1 ? 2 : 1;
    counter_t even{0}, uneven{0}, joined{0};
    fu::for_n(pool, threads, [&](size_t) { meet(even, threads); });
    fu::for_n_dynamic(pool, threads, [&](size_t) { meet(uneven, threads); });
    pool.join([&] { meet(joined, halves); }, [&] { meet(joined, halves); });
    CHECK(even == threads && uneven == threads && joined == 2);
}

int fibonacci(fu::thread_pool_t const &pool, int n) {
    if (n < 2) return n;
    int a = 0, b = 0;
    pool.join([&] { a = fibonacci(pool, n - 1); }, [&] { b = fibonacci(pool, n - 2); });
    return a + b;
}

void calls_nest(fu::thread_pool_t const &pool) {
    CHECK(fibonacci(pool, 15) == 610);
    fu::for_n_dynamic(pool, 5, [&](size_t) {
        CHECK(fu::current_pool().count_threads() == pool.count_threads());
        loops_run_each_task_once(fu::current_pool());
        loops_run_each_task_once(pool);
    });
}

void many_callers_never_share_a_thread_index(fu::thread_pool_t const &pool, size_t threads) {
    std::vector<counter_t> holders(threads);
    counter_t arrived{0}, ran{0};
    auto call = [&] {
        meet(arrived, 4);
        fu::for_n_dynamic(pool, 50, [&](fu::prong_t prong) {
            CHECK(++holders.at(prong.thread_index) == 1);
            std::this_thread::yield();
            --holders[prong.thread_index];
            ++ran;
        });
    };
    std::thread callers[] = {std::thread(call), std::thread(call), std::thread(call)};
    call();
    for (auto &caller : callers) caller.join();
    CHECK(ran == 200);
}

counter_t function_calls{0};
void plain_function(size_t) { ++function_calls; }

void any_callable_serves(fu::thread_pool_t const &pool) {
    struct immovable_t {
        counter_t calls{0};
        counter_t &operator()(size_t) { return ++calls, calls; }
    } immovable;
    fu::for_n(pool, 10, immovable);
    pool.broadcast(immovable);
    CHECK(immovable.calls == 10 + pool.count_threads());

    auto stateful = [calls = 0](auto) mutable { return ++calls; };
    fu::for_n(pool, 1, stateful);
    CHECK(stateful(0) == 2);

    function_calls = 0;
    auto const constant = [](size_t) noexcept { return ++function_calls; };
    fu::for_n(pool, 1, plain_function);
    fu::for_n(pool, 2, &plain_function);
    fu::for_n(pool, 4, std::function<void(size_t)>(plain_function));
    fu::for_n_dynamic(pool, 8, constant);
    fu::for_n_dynamic(pool, 1, [only = std::make_unique<size_t>(16)](size_t) mutable {
        function_calls += *only;
    });
    CHECK(function_calls == 31);
}

void the_header_allocates_nothing(fu::thread_pool_t const &pool) {
    char large[4096] = {1};
    auto body = [large](auto...) { CHECK(large[0] == 1); };
    size_t const before = allocations;
    fu::for_n(pool, 100, body);
    fu::for_slices(pool, 100, body);
    fu::for_n_dynamic(pool, 100, body);
    pool.broadcast(body);
    pool.join(body, body);
    CHECK(allocations == before);
}

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
template <class Exception = int, class Call> Exception thrown_by(Call call) {
    try {
        call();
    } catch (Exception const &exception) {
        return exception;
    }
    CHECK(false);
    throw;
}

void exceptions_reach_the_caller(fu::thread_pool_t const &pool) {
    auto fail = [](auto...) { throw 1; };
    auto fail_last = [](size_t task) { task == 99 ? throw 2 : void(); };
    CHECK(thrown_by([&] { fu::for_slices(pool, 100, fail); }) == 1);
    CHECK(thrown_by([&] { fu::for_n(pool, 100, fail_last); }) == 2);
    auto inner_loop = [&](size_t) { fu::for_n_dynamic(pool, 100, fail_last); };
    CHECK(thrown_by([&] { fu::for_n_dynamic(pool, 10, inner_loop); }) == 2);

    counter_t ran{0};
    auto count = [&] { ++ran; };
    auto count_and_fail = [&](auto...) { count(), throw 3; };
    CHECK(thrown_by([&] { pool.join(fail, count_and_fail); }) == 1 && ran.exchange(0) == 1);
    CHECK(thrown_by([&] { pool.join(count, count_and_fail); }) == 3 && ran.exchange(0) == 2);
    CHECK(thrown_by([&] { pool.broadcast(count_and_fail); }) == 3);
    CHECK(ran.exchange(0) == pool.count_threads());

    // Each thread sees its own exception at the latest, and starts nothing more.
    CHECK(thrown_by([&] { fu::for_n_dynamic(pool, 10000, count_and_fail); }) == 3);
    CHECK(ran <= pool.count_threads());
}

void an_exception_waits_for_running_tasks(fu::thread_pool_t const &pool) {
    size_t const threads = pool.count_threads();
    counter_t arrived{0}, finished{0};
    auto body = [&](size_t task) {
        meet(arrived, threads);
        if (task == 0) throw 4;
        for (int turn = 0; turn < 20; ++turn) std::this_thread::yield();
        ++finished;
    };
    CHECK(thrown_by([&] { fu::for_n(pool, threads, body); }) == 4 && finished == threads - 1);
}

void exceptions(fu::thread_pool_t const &pool) {
    exceptions_reach_the_caller(pool);
    an_exception_waits_for_running_tasks(pool);
    auto on_null = [] { fu::for_n(fu::thread_pool_t::borrow(nullptr), 1, plain_function); };
    CHECK(std::strstr(thrown_by<std::runtime_error>(on_null).what(), "null"));
}
#else
void exceptions(fu::thread_pool_t const &) {}
#endif

void everything_works(fu::thread_pool_t const &pool, size_t threads) {
    many_callers_never_share_a_thread_index(pool, threads);
    CHECK(pool.count_threads() == threads);
    exceptions(pool);
    loops_run_each_task_once(pool);
    a_broadcast_can_meet_at_a_barrier(pool);
    work_runs_at_the_same_time(pool);
    calls_nest(pool);
    any_callable_serves(pool);
    the_header_allocates_nothing(pool);
}

void a_pool_moves_and_joins_its_threads() {
    static counter_t alive{0};
    struct witness_t {
        witness_t() { ++alive; }
        ~witness_t() { --alive; }
    };
    auto watch = [caller = std::this_thread::get_id()](size_t) {
        if (std::this_thread::get_id() == caller) return;
        thread_local witness_t witness;
        static_cast<void>(witness);
    };
    {
        fu::thread_pool_t first, second;
        CHECK(first.try_spawn(3) && second.try_spawn(2));
        first.broadcast(watch);
        size_t const of_first = alive;
        second.broadcast(watch);
        size_t const of_both = alive;
        CHECK(0 < of_first && of_first < of_both);
        CHECK(!first.try_spawn(0) && std::strstr(fu::error_message(), "zero"));
        fu::thread_pool_t::borrow(first.native_handle()).stop_and_reset();
        CHECK(first.count_threads() == 3 && alive == of_both);

        second = fu::thread_pool_t(std::move(first));
        CHECK(second.count_threads() == 3 && alive == of_first);
        everything_works(first, 1);
    }
    CHECK(alive == 0);
}

} // namespace

int main() {
    fu::thread_pool_t pool;
    everything_works(pool, 1);
    for (size_t threads : {1u, 2u, 3u, 8u}) {
        CHECK(pool.try_spawn(threads));
        everything_works(pool, threads);
    }
    everything_works(fu::thread_pool_t::borrow(pool.native_handle()), 8);
    pool.stop_and_reset();
    everything_works(pool, 1);
    a_pool_moves_and_joins_its_threads();

    CHECK(static_pool.try_spawn());
    everything_works(static_pool, fu::options_t().threads);
    everything_works(fu::current_pool(), fu::current_pool().count_threads());
}
