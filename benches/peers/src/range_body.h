// `RangeBody` of lib.rs: a Rust loop, with its kernel inlined, over any range of indices.
#pragma once

#include <stddef.h>

typedef struct {
    void (*run)(const void *context, size_t begin, size_t end);
    const void *context;
} range_body;
