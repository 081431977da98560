/* Taking a binary floating-point number apart, and rounding one together again.
 *
 * The including file says which format: it defines `word` and `signed_word`, the integers of that
 * size, EXPONENT_BITS and FRACTION_BITS, and three operations on words:
 *
 *     shift_to_leading(&x)       moves x's first one up to bit LEADING, and returns the distance
 *     multiply_wide(a, b, &low)  the high word of the product
 *     shift_right_sticky(x, n)   n is below WIDTH; bit 0 is set if a set bit was lost
 *
 * Between unpacking and rounding, a number is a biased exponent and a significand whose leading one
 * is at bit LEADING. That leaves a bit above it for a carry, and spare bits below the fraction. The
 * lowest is "sticky": it stands for everything that was too small to keep. */

enum {
    WIDTH = 1 + EXPONENT_BITS + FRACTION_BITS,
    LEADING = WIDTH - 2,
    MAX_FIELD = (1 << EXPONENT_BITS) - 1,
    BIAS = MAX_FIELD / 2,
};

#define BIT(n) ((word)1 << (n))
#define SIGN BIT(WIDTH - 1)
#define INFINITE ((word)MAX_FIELD << FRACTION_BITS)
#define QUIET_NAN (~SIGN) /* Any will do, and this one takes one instruction to make. */

/* A function that also serves narrower formats takes one as two constant arguments. */
#define FORMAT int exponent_bits, int fraction_bits
#define THAT_FORMAT exponent_bits, fraction_bits
#define OWN_FORMAT EXPONENT_BITS, FRACTION_BITS
#define HALF 5, 10
#define BFLOAT 8, 7
#define SINGLE 8, 23

INLINE int max_field(int exponent_bits) { return (1 << exponent_bits) - 1; }
INLINE int bias(int exponent_bits) { return max_field(exponent_bits) / 2; }
INLINE word infinity(FORMAT) { return (word)max_field(exponent_bits) << fraction_bits; }

/* The sign of x, at the place where a format keeps it. */
INLINE word sign_in(word x, FORMAT) { return x >> (WIDTH - 1) << (exponent_bits + fraction_bits); }

INLINE word magnitude(word x) { return x & ~SIGN; }
INLINE int exponent_field(word x) { return x >> FRACTION_BITS & MAX_FIELD; }
INLINE bool is_negative(word x) { return x >> (WIDTH - 1); }
INLINE bool is_zero(word x) { return x << 1 == 0; }
INLINE bool is_nan(word x) { return x << 1 > INFINITE << 1; }

/* The significand of a normal number, with its leading one at the top of the word. */
INLINE word top_significand(word x) { return x << EXPONENT_BITS | SIGN; }

/* As top_significand, for any x that is finite and not zero. */
SHARED word unpack(word x, int *exponent) {
    int field = exponent_field(x);
    word significand = top_significand(x) >> 1;
    *exponent = field;
    if (field == 0) {
        significand ^= BIT(LEADING);
        *exponent = 1 - shift_to_leading(&significand);
    }
    return significand << 1;
}

/* x / 2^n, to the nearest integer, or the even one on a tie. */
INLINE word shift_right_rounding(word x, int n) {
    return (x + (x >> n & 1) + (BIT(n - 1) - 1)) >> n;
}

/* The leading one is added into the exponent field, so a significand that rounds up to 2.0 moves
 * the number to the next binade, or to infinity, by itself. */
INLINE word round_in_range(word sign, int exponent, word significand, FORMAT) {
    word rounded = shift_right_rounding(significand, LEADING - fraction_bits);
    return sign + ((word)(unsigned)(exponent - 1) << fraction_bits) + rounded;
}

/* The sign and the exponent are already those of the result's format. */
INLINE word round_to(word sign, int exponent, word significand, FORMAT) {
    if (RARELY((unsigned)(exponent - 1) >= (unsigned)max_field(exponent_bits) - 1)) {
        if (exponent > 0)
            return sign | infinity(THAT_FORMAT);
        if (exponent < -fraction_bits)
            return sign;
        significand = shift_right_sticky(significand, 1 - exponent);
        exponent = 1;
    }
    return round_in_range(sign, exponent, significand, THAT_FORMAT);
}

/* The exponent is that of bit LEADING, and the significand's first one may lie anywhere below. */
SHARED word normalize_and_round(bool negative, int exponent, word significand) {
    exponent -= shift_to_leading(&significand);
    return round_to((word)negative << (WIDTH - 1), exponent, significand, OWN_FORMAT);
}
