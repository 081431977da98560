/* The EABI's integer helpers. minicc calls only the 64-bit divisions; the rest serve code from other
 * compilers. Division by zero gives an unspecified result, as the hardware's does. */

#include "routine.h"

/* One 16-bit digit of (*remainder * 2^16 + next) / divisor, where the divisor's top bit is set and
 * the remainder is below it. The guess from the divisor's top half is at most two too large
 * (Knuth, The Art of Computer Programming, 4.3.1). */
INLINE uint32_t divide_digit(uint32_t *remainder, uint32_t next, uint32_t divisor) {
    uint32_t digit = *remainder / (divisor >> 16);
    uint32_t left = (*remainder - digit * (divisor >> 16)) << 16 | next;
    uint32_t owed = digit * (divisor & 0xffff);
    if (left < owed) {
        uint32_t debt = owed - left;
        int excess = debt > divisor ? 2 : 1;
        digit -= excess;
        left += excess * divisor;
    }
    *remainder = left - owed;
    return digit;
}

/* The divisor's top bit is set, and the quotient fits in 32 bits. */
static uint32_t divide_normalized(uint64_t n, uint32_t divisor) {
    uint32_t remainder = n >> 32;
    uint32_t high = divide_digit(&remainder, (uint32_t)n >> 16, divisor);
    return high << 16 | divide_digit(&remainder, n & 0xffff, divisor);
}

ROUTINE uint64_t __udivdi3(uint64_t n, uint64_t divisor) {
    uint32_t n_high = n >> 32, divisor_high = divisor >> 32, divisor_low = divisor;
    if ((n_high | divisor_high) == 0)
        return (uint32_t)n / divisor_low;
    if (divisor_high == 0) {
        int shift = __builtin_clz(divisor_low | 1);
        uint64_t rest = (uint64_t)(n_high % divisor_low) << 32 | (uint32_t)n;
        return (uint64_t)(n_high / divisor_low) << 32 | divide_normalized(rest << shift, divisor_low << shift);
    }
    /* Dividing by the divisor's leading 32 bits gives the quotient, or one more. */
    int shift = __builtin_clz(divisor_high);
    uint32_t quotient = divide_normalized(n >> 1, divisor << shift >> 32) >> (31 - shift);
    quotient -= quotient != 0;
    return quotient + (n - quotient * divisor >= divisor);
}

ROUTINE int64_t __divdi3(int64_t n, int64_t divisor) {
    uint64_t n_sign = n >> 63, divisor_sign = divisor >> 63, sign = n_sign ^ divisor_sign;
    return (__udivdi3((n ^ n_sign) - n_sign, (divisor ^ divisor_sign) - divisor_sign) ^ sign) - sign;
}

ROUTINE uint64_t __umoddi3(uint64_t n, uint64_t divisor) { return n - __udivdi3(n, divisor) * divisor; }
ROUTINE int64_t __moddi3(int64_t n, int64_t divisor) { return n - (uint64_t)__divdi3(n, divisor) * divisor; }

/* The quotient in r0 and the remainder in r1 are how C returns a 64-bit integer. */
INLINE uint64_t pair(uint32_t low, uint32_t high) { return (uint64_t)high << 32 | low; }

ROUTINE int32_t __aeabi_idiv(int32_t n, int32_t divisor) { return n / divisor; }
ROUTINE uint32_t __aeabi_uidiv(uint32_t n, uint32_t divisor) { return n / divisor; }
ROUTINE uint64_t __aeabi_idivmod(int32_t n, int32_t divisor) { return pair(n / divisor, n % divisor); }
ROUTINE uint64_t __aeabi_uidivmod(uint32_t n, uint32_t divisor) { return pair(n / divisor, n % divisor); }
ALSO_NAMED(__divsi3, __aeabi_idiv);
ALSO_NAMED(__udivsi3, __aeabi_uidiv);

ROUTINE uint64_t __aeabi_lmul(uint64_t a, uint64_t b) { return a * b; }
ROUTINE uint64_t __aeabi_llsl(uint64_t x, int n) { return x << n; }
ROUTINE uint64_t __aeabi_llsr(uint64_t x, int n) { return x >> n; }
ROUTINE int64_t __aeabi_lasr(int64_t x, int n) { return x >> n; }
ALSO_NAMED(__muldi3, __aeabi_lmul);
ALSO_NAMED(__ashldi3, __aeabi_llsl);
ALSO_NAMED(__lshrdi3, __aeabi_llsr);
ALSO_NAMED(__ashrdi3, __aeabi_lasr);

ROUTINE int __aeabi_lcmp(int64_t a, int64_t b) { return (a > b) - (a < b); }
ROUTINE int __aeabi_ulcmp(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

struct __attribute__((packed)) unaligned32 { uint32_t value; };
struct __attribute__((packed)) unaligned64 { uint64_t value; };

ROUTINE uint32_t __aeabi_uread4(struct unaligned32 *at) { return at->value; }
ROUTINE uint64_t __aeabi_uread8(struct unaligned64 *at) { return at->value; }
ROUTINE uint32_t __aeabi_uwrite4(uint32_t value, struct unaligned32 *at) { return at->value = value; }
ROUTINE uint64_t __aeabi_uwrite8(uint64_t value, struct unaligned64 *at) { return at->value = value; }
