// The embedded headers need no C library, on any target.
// RUN: minicc -target arm -ffreestanding -Wall -Werror -fsyntax-only %s
// RUN: minicc -target gpu -Wall -Werror -fsyntax-only %s
#include <float.h>
#include <iso646.h>
#include <limits.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>
#include <stdnoreturn.h>

static_assert(sizeof(uintptr_t) == sizeof NULL and SIZE_MAX == (size_t)-1 and ULONG_MAX == -1ul);
static_assert(_Generic(INT64_C(1), int64_t: true) and _Generic(UINT32_MAX, uint32_t: true));
static_assert(INT_FAST16_MAX == (uint_fast16_t)-1 / 2 and CHAR_MIN == ((char)-1 < 0 ? -128 : 0));
static_assert(1 + FLT_EPSILON > 1 and 1 + FLT_EPSILON / 2 == 1 and DBL_TRUE_MIN / 2 == 0);
static_assert(FLT16_MAX == 65504 and 1 + FLT16_EPSILON / 2 == 1 and BFLT16_MAX < FLT_MAX);
static_assert(offsetof(struct { char c; max_align_t m; }, m) == 8);
