// The C interface, from C.

#define _GNU_SOURCE // For reading a thread's name, stack and cores on Linux.

#include <fork_union.h>
#include <string.h>

#include "check.h"

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

constexpr size_t MAX_TASKS = 1000;
constexpr size_t MAX_THREADS = 8;

#define SUCCEEDS(call) CHECK((call) == FORK_UNION_OK)
#define FAILS(call, status, words)                                                                 \
    CHECK((call) == FORK_UNION_##status && strstr(fork_union_error_message(), words))

typedef fork_union_status_t loop_t(fork_union_pool_t const *, size_t, fork_union_range_callback_t,
                                   void *);
static loop_t *loop_number(size_t index) {
    loop_t *loops[] = {fork_union_for_n, fork_union_for_slices, fork_union_for_n_dynamic};
    return index < 3 ? loops[index] : nullptr;
}

typedef struct {
    size_t n, threads;
    int visits[MAX_TASKS];
    size_t ranges[MAX_THREADS];
} tally_t;

static void visit_range(void *context, size_t first, size_t count, size_t thread_index) {
    tally_t *tally = context;
    CHECK(count > 0 && first + count <= tally->n && thread_index < tally->threads);
    tally->ranges[thread_index]++;
    for (size_t task = first; task < first + count; task++) tally->visits[task]++;
}

static void visit_thread(void *visits, size_t thread_index) { ((int *)visits)[thread_index]++; }

static void visit_task(void *visits) { ++*(int *)visits; }

static void loops_run_each_task_once(fork_union_pool_t const *pool) {
    size_t const lengths[] = {0, 1, 2, 7, MAX_TASKS};
    for (size_t loop = 0; loop_number(loop); loop++) {
        for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
            tally_t tally = {lengths[i], fork_union_count_threads(pool), {0}, {0}};
            SUCCEEDS(loop_number(loop)(pool, tally.n, visit_range, &tally));
            for (size_t task = 0; task < tally.n; task++) CHECK(tally.visits[task] == 1);
            size_t ranges = 0;
            for (size_t thread = 0; thread < MAX_THREADS; thread++) ranges += tally.ranges[thread];
            if (loop_number(loop) == fork_union_for_slices) CHECK(ranges <= tally.threads);
        }
    }
}

static void a_broadcast_and_a_join_run_each_part_once(fork_union_pool_t const *pool) {
    int visits[MAX_THREADS] = {0}, a = 0, b = 10;
    SUCCEEDS(fork_union_broadcast(pool, visit_thread, visits));
    for (size_t thread = 0; thread < MAX_THREADS; thread++)
        CHECK(visits[thread] == (thread < fork_union_count_threads(pool)));
    SUCCEEDS(fork_union_join(pool, visit_task, &a, visit_task, &b));
    CHECK(a == 1 && b == 11);
}

static void nest(void *pool, size_t first, size_t count, size_t thread_index) {
    (void)first, (void)count, (void)thread_index;
    CHECK(fork_union_count_threads(fork_union_current_pool()) == fork_union_count_threads(pool));
    loops_run_each_task_once(fork_union_current_pool());
    FAILS(fork_union_stop(pool), WRONG_POOL, "its own work");
}

static void use_and_stop(fork_union_pool_t *pool, size_t threads) {
    CHECK(fork_union_count_threads(pool) == threads);
    SUCCEEDS(fork_union_for_n_dynamic(pool, 10, nest, pool));
    loops_run_each_task_once(pool);
    a_broadcast_and_a_join_run_each_part_once(pool);
    SUCCEEDS(fork_union_stop(pool));
}

static void a_failed_start_names_its_cause() {
    fork_union_options_t options = fork_union_default_options();
    fork_union_pool_t *pool = (fork_union_pool_t *)&options;
    CHECK(strcmp(fork_union_error_message(), "") == 0);
    FAILS(fork_union_spawn(0, &pool), ZERO_THREADS, "zero");
    CHECK(pool == nullptr);
    FAILS(fork_union_spawn(SIZE_MAX, &pool), TOO_MANY_THREADS, "limit");
    options.stack_size = SIZE_MAX / 2;
    FAILS(fork_union_spawn_with(&options, &pool), START_FAILED, "could not start thread");
}

static void null_arguments_are_errors() {
    fork_union_pool_t *pool;
    FAILS(fork_union_spawn(2, nullptr), NULL_ARGUMENT, "`pool`");
    FAILS(fork_union_spawn_with(nullptr, &pool), NULL_ARGUMENT, "`options`");
    CHECK(fork_union_count_threads(nullptr) == 0);
    SUCCEEDS(fork_union_stop(nullptr));

    SUCCEEDS(fork_union_spawn(2, &pool));
    for (size_t loop = 0; loop_number(loop); loop++) {
        FAILS(loop_number(loop)(nullptr, 1, visit_range, nullptr), NULL_ARGUMENT, "`pool`");
        FAILS(loop_number(loop)(pool, 1, nullptr, nullptr), NULL_ARGUMENT, "`callback`");
    }
    FAILS(fork_union_broadcast(nullptr, visit_thread, nullptr), NULL_ARGUMENT, "`pool`");
    FAILS(fork_union_broadcast(pool, nullptr, nullptr), NULL_ARGUMENT, "`callback`");
    FAILS(fork_union_join(nullptr, visit_task, nullptr, visit_task, nullptr), NULL_ARGUMENT, "`pool`");
    FAILS(fork_union_join(pool, nullptr, nullptr, visit_task, nullptr), NULL_ARGUMENT, "`a`");
    FAILS(fork_union_join(pool, visit_task, nullptr, nullptr, nullptr), NULL_ARGUMENT, "`b`");
    SUCCEEDS(fork_union_stop(pool));
}

#ifdef __linux__
static void check_thread(void *caller, size_t thread_index) {
    pthread_t self = pthread_self();
    if (pthread_equal(self, *(pthread_t *)caller)) return;

    char name[16], expected[32];
    snprintf(expected, sizeof expected, "solver-%zu", thread_index);
    CHECK(pthread_getname_np(self, name, sizeof name) == 0 && strcmp(name, expected) == 0);

    cpu_set_t cores;
    CHECK(sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) == 1);

    pthread_attr_t attributes;
    size_t stack_size;
    CHECK(pthread_getattr_np(self, &attributes) == 0);
    CHECK(pthread_attr_getstacksize(&attributes, &stack_size) == 0 && stack_size >= 16 << 20);
    pthread_attr_destroy(&attributes);
}

static void options_reach_the_threads() {
    fork_union_options_t options = {.threads = 3,
                                    .name = "solver",
                                    .stack_size = 16 << 20,
                                    .spin_microseconds = 0,
                                    .pin = true};
    fork_union_pool_t *pool;
    pthread_t caller = pthread_self();
    SUCCEEDS(fork_union_spawn_with(&options, &pool));
    SUCCEEDS(fork_union_broadcast(pool, check_thread, &caller));
    use_and_stop(pool, 3);
}

static void a_forked_child_still_runs_loops() {
    fork_union_pool_t *pool;
    int visits[MAX_THREADS] = {0}, status = -1;
    SUCCEEDS(fork_union_spawn(3, &pool));
    // Once every thread has started, none is inside the allocator, which a sanitizer's needs.
    SUCCEEDS(fork_union_broadcast(pool, visit_thread, visits));
    pid_t child = fork();
    if (child == 0) {
        loops_run_each_task_once(pool);
        FAILS(fork_union_broadcast(pool, visit_thread, visits), PANICKED, "forked child");
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    SUCCEEDS(fork_union_stop(pool));
}
#endif

int main() {
    a_failed_start_names_its_cause();
    null_arguments_are_errors();

    fork_union_pool_t *pool;
    for (size_t threads = 1; threads <= MAX_THREADS; threads++) {
        SUCCEEDS(fork_union_spawn(threads, &pool));
        use_and_stop(pool, threads);
    }
    SUCCEEDS(fork_union_spawn_without_threads(&pool));
    use_and_stop(pool, 1);
    FAILS(fork_union_stop((fork_union_pool_t *)fork_union_current_pool()), WRONG_POOL, "only");

#ifdef __linux__
    options_reach_the_threads();
    a_forked_child_still_runs_loops();
#endif
    return 0;
}
