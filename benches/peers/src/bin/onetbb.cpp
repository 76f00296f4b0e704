// oneTBB's partitioners over ranges of items, so that the kernels stay the Rust ones.

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_scheduler_observer.h>

#include "../range_body.h"

namespace {

// Tells Rust the index of each thread that enters the arena, on that thread.
class pinner : tbb::task_scheduler_observer {
  public:
    pinner(tbb::task_arena &arena, range_body pin) : task_scheduler_observer(arena), pin_(pin) {
        observe(true);
    }
    ~pinner() override { observe(false); }

  private:
    void on_scheduler_entry(bool) override {
        // A worker enters again after each sleep, and need not repeat the system call.
        thread_local int pinned_as = -1;
        int index = tbb::this_task_arena::current_thread_index();
        if (index != pinned_as)
            pin_.run(pin_.context, size_t(index), size_t(index) + 1);
        pinned_as = index;
    }

    range_body pin_;
};

template <typename Partitioner> void loop(size_t len, range_body body) {
    using range = tbb::blocked_range<size_t>;
    auto run = [body](const range &items) { body.run(body.context, items.begin(), items.end()); };
    tbb::parallel_for(range(0, len), run, Partitioner());
}

} // namespace

extern "C" {

// Calls `inside(context)` on this thread, as thread 0 of an arena of `threads`.
void onetbb_enter(int threads, range_body pin, void (*inside)(void *), void *context) noexcept {
    tbb::global_control limit(tbb::global_control::max_allowed_parallelism, size_t(threads));
    tbb::task_arena arena(threads);
    pinner pins(arena, pin);
    arena.execute([=] { inside(context); });
}

void onetbb_static(size_t len, range_body body) noexcept {
    loop<tbb::static_partitioner>(len, body);
}

void onetbb_dynamic(size_t len, range_body body) noexcept {
    loop<tbb::auto_partitioner>(len, body);
}
}
