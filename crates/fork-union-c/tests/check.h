// An assertion that stays on in every configuration.

#include <stdio.h>
#include <stdlib.h>

static inline void check_at(int holds, char const *condition, char const *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    abort();
}

#define CHECK(...) check_at(!!(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
