/* The routines of float, and those of the 16-bit formats that go through it. */

#include "routine.h"

typedef uint32_t word;
typedef int32_t signed_word;
enum { EXPONENT_BITS = 8, FRACTION_BITS = 23 };
#define LETTER f
#define MODE sf
#define TYPE f32

INLINE int shift_to_leading(word *x) {
    int shift = __builtin_clz(*x) - 1;
    *x <<= shift;
    return shift;
}

INLINE word multiply_wide(word a, word b, word *low) {
    uint64_t product = (uint64_t)a * b;
    *low = product;
    return product >> 32;
}

INLINE word shift_right_sticky(word x, int n) { return x >> n | (x >> n << n != x); }

#include "routines.h"

word __aeabi_fmul(word, word), __aeabi_fdiv(word, word), __aeabi_h2f(uint32_t);
uint32_t __aeabi_f2h(word);

/* The assembly falls back on these. Float has enough bits that rounding twice does no harm. */
ROUTINE int32_t __minicc_to_i32_f32(word x) { return to_signed(x, 32); }
ROUTINE uint32_t __minicc_to_f16_f32(word x) { return narrow(x, HALF); }
ROUTINE word __minicc_from_f16_f32(uint32_t x) { return widen(x, HALF); }

ROUTINE uint32_t __minicc_mul_f16(uint32_t a, uint32_t b) {
    return __aeabi_f2h(__aeabi_fmul(__aeabi_h2f(a), __aeabi_h2f(b)));
}

ROUTINE uint32_t __minicc_div_f16(uint32_t a, uint32_t b) {
    return __aeabi_f2h(__aeabi_fdiv(__aeabi_h2f(a), __aeabi_h2f(b)));
}

ROUTINE word __extendbfsf2(uint32_t x) { return widen(x, BFLOAT); }

ROUTINE uint32_t __floatdibf(int64_t n) { return from_int64(n, BFLOAT); }
ROUTINE uint32_t __floatundibf(uint64_t n) { return from_magnitude(false, n, 64, BFLOAT); }

ROUTINE uint32_t __minicc_fma_f16(uint32_t a, uint32_t b, uint32_t c) {
    return fused_multiply_add(__aeabi_h2f(a), __aeabi_h2f(b), __aeabi_h2f(c), HALF);
}

ROUTINE uint32_t __minicc_fma_bf16(uint32_t a, uint32_t b, uint32_t c) {
    return fused_multiply_add(widen(a, BFLOAT), widen(b, BFLOAT), widen(c, BFLOAT), BFLOAT);
}
