/* The little of <stdlib.h> that makes sense in a kernel. */
#ifndef __MINICC_STDLIB_H
#define __MINICC_STDLIB_H

#include <stddef.h>

static inline int abs(int x) { return __builtin_abs(x); }
static inline long labs(long x) { return __builtin_labs(x); }
static inline long long llabs(long long x) { return __builtin_llabs(x); }
static inline _Noreturn void abort(void) { __builtin_trap(); }

#endif
