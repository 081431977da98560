// The builtins agree when folded and when run.
// RUN: run-arm %s -lm
#include "inputs/check.h"
#include <limits.h>

#define BOTH(want, builtin, value) _Static_assert(builtin(value) == (want), ""); IS(want, builtin(OPAQUE(value)))
#define OVERFLOWS(want, operation, a, b, type, kept) \
    do { type result; IS(want, __builtin_##operation##_overflow(OPAQUE(a), OPAQUE(b), &result)); IS(kept, result); } while (0)

int main(void) {
    BOTH(27, __builtin_clz, 16);
    BOTH(40, __builtin_ctzll, 1ull << 40);
    BOTH(64, __builtin_popcountll, -1ll);
    BOTH(1, __builtin_parity, 7);
    BOTH(0, __builtin_ffs, 0);
    BOTH(29, __builtin_clrsb, -4);
    BOTH(0x3412, __builtin_bswap16, 0x1234);
    BOTH(0x0100000000000000, __builtin_bswap64, 1);
    BOTH(1, __builtin_isnan, __builtin_nansf(""));
    BOTH(-1, __builtin_isinf_sign, -__builtin_inf());
    BOTH(0, __builtin_isnormal, 0x1p-15f16);
    BOTH(1, __builtin_signbit, -0.0);
    BOTH(5, __builtin_abs, -5);
    IS(3, __builtin_fpclassify(0, 1, 2, 3, 4, OPAQUE(0x1p-1030)));
    OVERFLOWS(1, add, INT_MAX, 1, int, INT_MIN);
    OVERFLOWS(0, add, -1, 1u, unsigned, 0);
    OVERFLOWS(1, sub, 0u, 1u, unsigned long long, -1);
    OVERFLOWS(0, mul, -16, 8, signed char, -128);
    OVERFLOWS(1, mul, ULLONG_MAX, ULLONG_MAX, long long, 1);
    OVERFLOWS(0, mul, 1ull << 63, -1, long long, LLONG_MIN);
    IS(1, __builtin_types_compatible_p(const int[], int[3]));
    IS(1, __builtin_choose_expr(0, 0.0, sizeof(char)));
    IS(0, __builtin_constant_p(failures));
    IS(7, __builtin_expect(OPAQUE(7), 0));
    char *bytes = __builtin_alloca(9);
    long long wide = 0x0102030405060708;
    IS(1, (char *)__builtin_memcpy(bytes + 1, &wide, 8) - bytes);
    IS(1, bytes[8]);
    return failures;
}
