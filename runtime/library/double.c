/* The routines of double. */

#include "routine.h"

typedef uint64_t word;
typedef int64_t signed_word;
enum { EXPONENT_BITS = 11, FRACTION_BITS = 52 };
#define LETTER d
#define MODE df
#define TYPE f64

/* Both shifts work by halves: one branch costs less than a 64-bit shift by an unknown amount. */
INLINE int shift_to_leading(word *x) {
    uint32_t low = *x, high = *x >> 32;
    int moved = 0;
    for (; RARELY(high == 0); moved += 31) {
        high = low >> 1;
        low <<= 31;
    }
    int shift = __builtin_clz(high) - 1;
    *x = (word)(high << shift | low >> 1 >> (31 - shift)) << 32 | low << shift;
    return moved + shift;
}

INLINE word shift_right_sticky(word x, int n) {
    uint32_t low = x, high = x >> 32;
    if (n >= 32) {
        low = high | (low != 0);
        high = 0;
        n -= 32;
    }
    return (word)(high >> n) << 32 | (high << 1 << (31 - n) | low >> n | (low >> n << n != low));
}

/* No sum here overflows: a product of two halves leaves room to add two more. */
INLINE word multiply_wide(word a, word b, word *low) {
    uint32_t a_low = a, a_high = a >> 32, b_low = b, b_high = b >> 32;
    word bottom = (word)a_low * b_low;
    word left = (word)a_high * b_low + (bottom >> 32);
    word right = (word)a_low * b_high + (uint32_t)left;
    *low = right << 32 | (uint32_t)bottom;
    return (word)a_high * b_high + (left >> 32) + (right >> 32);
}

#include "routines.h"

ROUTINE word __aeabi_f2d(uint32_t x) { return widen(x, SINGLE); }
ROUTINE uint32_t __aeabi_d2f(word x) { return narrow(x, SINGLE); }
ALSO_NAMED(__extendsfdf2, __aeabi_f2d);
ALSO_NAMED(__truncdfsf2, __aeabi_d2f);

ROUTINE uint32_t __aeabi_d2h(word x) { return narrow(x, HALF); }
ALSO_NAMED(__gnu_d2h_ieee, __aeabi_d2h);

ROUTINE int32_t __aeabi_d2iz(word x) { return to_signed(x, 32); }
ROUTINE word __aeabi_i2d(int32_t n) { return from_int32(n, OWN_FORMAT); }
ROUTINE word __aeabi_ui2d(uint32_t n) { return from_magnitude(false, n, 32, OWN_FORMAT); }
ALSO_NAMED(__fixdfsi, __aeabi_d2iz);
ALSO_NAMED(__floatsidf, __aeabi_i2d);
ALSO_NAMED(__floatunsidf, __aeabi_ui2d);
