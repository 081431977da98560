/* What the stb libraries need in place of a hosted C library. Memory is never freed. */
#include "bench.h"
#include <string.h>

static uint8_t heap[32 << 20] __attribute__((aligned(8)));
static size_t heap_used;

static void *allocate(size_t size) {
    void *block = heap + heap_used;
    heap_used += (size + 7) & ~7u;
    return block;
}

static inline void *reallocate(void *old, size_t old_size, size_t size) {
    void *block = allocate(size);
    return old ? memcpy(block, old, old_size < size ? old_size : size) : block;
}

/* Ends a lap, and reports a hash of what it made. The hashing is a lap that is not counted. */
static void finish(const char *name, const uint8_t *bytes, int count) {
    lap(name);
    uint32_t hash = count;
    for (int i = 0; i < count; i++)
        hash = hash * 31 + bytes[i];
    output_u32(&hash, 1);
    lap("end");
}
