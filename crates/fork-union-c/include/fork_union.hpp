// The Fork Union thread pool for C++17, over the C functions of <fork_union.h>.
//
//     fork_union::thread_pool_t pool;
//     if (!pool.try_spawn(4)) std::puts(fork_union::error_message());
//     fork_union::for_n(pool, n, [&](std::size_t i) { y[i] += a * x[i]; });
//
// Every call waits for its work. Calls may nest, and may come from many threads at once. `for_n`
// and `for_n_dynamic` may copy a callable that is trivially copyable and can be called as `const`,
// as most lambdas are. Otherwise all threads call the one that was passed.
//
// If a callable throws, the call waits for what has started and rethrows the first exception. A
// loop starts no further range, while the other parts of a broadcast or a join still run.

#ifndef FORK_UNION_HPP
#define FORK_UNION_HPP

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "fork_union.h"

namespace fork_union {

/// One task of a loop, and where it runs. It converts to the task's index.
struct prong_t {
    /// The task's index, or that of the first task of a slice.
    std::size_t task_index;
    /// Below `count_threads()`, and held by no other thread meanwhile.
    std::size_t thread_index;

    constexpr operator std::size_t() const noexcept { return task_index; }
};

/// How to start a pool: the fields of `fork_union_options_t`, set to their defaults.
struct options_t : fork_union_options_t {
    options_t() noexcept : fork_union_options_t(fork_union_default_options()) {}
};

/// Why this thread's latest `try_spawn` failed.
inline char const *error_message() noexcept { return fork_union_error_message(); }

namespace detail {

// Each mode has its own namespace, so that one program can hold files of both.
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
inline namespace with_exceptions {

inline void check(fork_union_status_t status) {
    if (status != FORK_UNION_OK) throw std::runtime_error(error_message());
}

/// Carries the first exception of a call around the C functions, to the caller.
class catcher_t {
  public:
    template <class Body> void run(Body &&body) noexcept {
        try {
            static_cast<void>(body());
        } catch (...) {
            // Relaxed: this only picks the one writer. The end of the call publishes the write.
            if (!caught_.exchange(true, std::memory_order_relaxed))
                exception_ = std::current_exception();
        }
    }

    /// Relaxed: a late answer only lets one more range run.
    bool has_caught() const noexcept { return caught_.load(std::memory_order_relaxed); }

    void rethrow() const {
        if (exception_) std::rethrow_exception(exception_);
    }

  private:
    std::atomic<bool> caught_{false};
    std::exception_ptr exception_;
};

#else
inline namespace without_exceptions {

inline void check(fork_union_status_t status) {
    if (status == FORK_UNION_OK) return;
    std::fprintf(stderr, "fork_union: %s\n", error_message());
    std::abort();
}

struct catcher_t {
    template <class Body> void run(Body &&body) noexcept { static_cast<void>(body()); }
    bool has_caught() const noexcept { return false; }
    void rethrow() const noexcept {}
};

#endif

/// How a loop holds its callable. A small copy is what lets the body vectorize whatever it writes:
/// through a reference, any store to a byte might change the captures.
template <class Body, class Copy = std::decay_t<Body> const>
using held_t = std::conditional_t<
    std::conjunction_v<std::bool_constant<sizeof(Copy) <= 128>, std::is_trivially_copyable<Copy>,
                       std::is_convertible<Body &, Copy>, std::is_convertible<Copy &, Copy>,
                       std::is_invocable<Copy &, prong_t>>,
    Copy, Body &>;

/// A callable, or a reference to one, as the context of a C callback, and the callbacks that can
/// take it.
template <class Body> struct call_t {
    Body body;
    catcher_t catcher{};

    static void on_task(void *context) noexcept {
        auto &call = *static_cast<call_t *>(context);
        call.catcher.run(call.body);
    }

    static void on_thread(void *context, std::size_t thread_index) noexcept {
        auto &call = *static_cast<call_t *>(context);
        call.catcher.run([&] { static_cast<void>(call.body(thread_index)); });
    }

    static void on_slice(void *context, std::size_t first, std::size_t count,
                         std::size_t thread_index) noexcept {
        auto &call = *static_cast<call_t *>(context);
        if (call.catcher.has_caught()) return;
        call.catcher.run([&] {
            static_cast<void>(call.body(prong_t{first, thread_index}, count));
        });
    }

    /// The loop is compiled here, beside the body, so that the body inlines and vectorizes.
    static void on_range(void *context, std::size_t first, std::size_t count,
                         std::size_t thread_index) noexcept {
        auto &call = *static_cast<call_t *>(context);
        if (call.catcher.has_caught()) return;
        call.catcher.run([&] {
            Body local = call.body;
            for (std::size_t task = first; task != first + count; ++task)
                static_cast<void>(local(prong_t{task, thread_index}));
        });
    }

    /// Reports how the C function that ran this call ended.
    void finish(fork_union_status_t status) const {
        catcher.rethrow();
        check(status);
    }
};

} // inline namespace
} // namespace detail

/// A pool of threads, which it joins when destroyed. Until `try_spawn`, after `stop_and_reset` and
/// once moved from, it is a pool of one whose callers do the work.
///
/// The `const` members may be called from many threads at once. The others need the pool to be
/// idle.
class thread_pool_t {
  public:
    thread_pool_t() noexcept = default;
    thread_pool_t(thread_pool_t &&other) noexcept { swap(other); }
    ~thread_pool_t() { stop_and_reset(); }

    thread_pool_t &operator=(thread_pool_t &&other) noexcept {
        thread_pool_t(std::move(other)).swap(*this);
        return *this;
    }

    /// Uses a pool that Rust or C code owns and keeps alive.
    [[nodiscard]] static thread_pool_t borrow(fork_union_pool_t const *pool) noexcept {
        thread_pool_t borrower;
        borrower.borrows_ = true;
        borrower.borrowed_ = pool;
        return borrower;
    }

    /// Starts `threads` that run at once, the caller among them, in place of any that the pool has.
    /// After a failure the pool is unchanged, and `error_message()` names the cause.
    [[nodiscard]] bool try_spawn(std::size_t threads) noexcept {
        options_t options;
        options.threads = threads;
        return try_spawn(options);
    }

    /// The same with every option. By default there is a thread for each available core.
    [[nodiscard]] bool try_spawn(options_t const &options = {}) noexcept {
        fork_union_pool_t *started = nullptr;
        if (fork_union_spawn_with(&options, &started) != FORK_UNION_OK) return false;
        stop_and_reset();
        owned_ = started;
        return true;
    }

    /// Joins the threads, or lets go of a borrowed pool.
    void stop_and_reset() noexcept {
        fork_union_stop(owned_.exchange(nullptr));
        borrows_ = false;
    }

    /// How many threads run at once. Every thread index is below it.
    [[nodiscard]] std::size_t count_threads() const {
        return fork_union_count_threads(native_handle());
    }

    /// Calls `body(thread_index)` on every thread, all at the same time: they can meet at a
    /// barrier.
    template <class Body> void broadcast(Body &&body) const {
        detail::call_t<Body &> call{body};
        call.finish(fork_union_broadcast(native_handle(), call.on_thread, &call));
    }

    /// Calls `a()` and `b()`, at the same time if a thread is free. If both throw, `a`'s exception
    /// comes out.
    template <class A, class B> void join(A &&a, B &&b) const {
        detail::call_t<A &> first{a};
        detail::call_t<B &> second{b};
        first.finish(
            fork_union_join(native_handle(), first.on_task, &first, second.on_task, &second));
        second.catcher.rethrow();
    }

    /// The pool as the C functions take it.
    [[nodiscard]] fork_union_pool_t const *native_handle() const {
        if (borrows_) return borrowed_;
        // Acquire: pairs with the exchange in `make_threadless`.
        fork_union_pool_t const *owned = owned_.load(std::memory_order_acquire);
        return owned ? owned : make_threadless();
    }

    void swap(thread_pool_t &other) noexcept {
        owned_ = other.owned_.exchange(owned_);
        std::swap(borrowed_, other.borrowed_);
        std::swap(borrows_, other.borrows_);
    }

  private:
    /// Even a pool without threads needs state, to keep two callers from sharing thread index 0.
    fork_union_pool_t const *make_threadless() const {
        fork_union_pool_t *made = nullptr, *earlier = nullptr;
        detail::check(fork_union_spawn_without_threads(&made));
        if (owned_.compare_exchange_strong(earlier, made)) return made;
        fork_union_stop(made);
        return earlier;
    }

    mutable std::atomic<fork_union_pool_t *> owned_{nullptr};
    fork_union_pool_t const *borrowed_ = nullptr;
    bool borrows_ = false;
};

/// Stands for the pool whose work the calling thread is running, in any language, or else for the
/// global one. See `fork_union_current_pool`.
[[nodiscard]] inline thread_pool_t current_pool() noexcept {
    return thread_pool_t::borrow(fork_union_current_pool());
}

/// Calls `body(prong)` for each task from 0 to `n - 1`. Best for tasks of even cost.
template <class Body> void for_n(thread_pool_t const &pool, std::size_t n, Body &&body) {
    detail::call_t<detail::held_t<Body>> call{body};
    call.finish(fork_union_for_n(pool.native_handle(), n, call.on_range, &call));
}

/// Cuts the tasks into at most `count_threads()` contiguous, non-empty slices, and calls
/// `body(first, count)` for each, where `first` is a `prong_t`. One thread may run several slices,
/// so add to a per-thread result rather than overwriting it.
template <class Body> void for_slices(thread_pool_t const &pool, std::size_t n, Body &&body) {
    detail::call_t<Body &> call{body};
    call.finish(fork_union_for_slices(pool.native_handle(), n, call.on_slice, &call));
}

/// Like `for_n`, with threads that finish early taking tasks from the others. Best for tasks of
/// uneven or unknown cost.
template <class Body> void for_n_dynamic(thread_pool_t const &pool, std::size_t n, Body &&body) {
    detail::call_t<detail::held_t<Body>> call{body};
    call.finish(fork_union_for_n_dynamic(pool.native_handle(), n, call.on_range, &call));
}

} // namespace fork_union

#endif // FORK_UNION_HPP
