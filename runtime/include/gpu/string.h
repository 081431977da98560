/* The little of <string.h> that kernels use. A size that is a constant needs no loop. */
#ifndef __MINICC_STRING_H
#define __MINICC_STRING_H

#include <stddef.h>

static inline void *__copy_bytes(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

static inline void *memset(void *to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = byte;
    return to;
}

#define memcpy(to, from, size) \
    __builtin_choose_expr(__builtin_constant_p(size), __builtin_memcpy(to, from, size), __copy_bytes(to, from, size))

#endif
