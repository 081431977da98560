/* Correctly rounded arithmetic and comparison, for the format of format.h.
 *
 * These versions are complete, and written to be short. The four basic operations are reached only
 * when their assembly meets a rare case. */

INLINE word add(word a, word b) {
    if (a << 1 < b << 1) {
        word larger = b;
        b = a;
        a = larger;
    }
    if (exponent_field(a) == MAX_FIELD)
        return (a ^ b) == SIGN ? QUIET_NAN : a;
    if (is_zero(b))
        return is_zero(a) ? a & b : a;
    int exponent, b_exponent;
    word a_top = unpack(a, &exponent), b_top = unpack(b, &b_exponent);
    /* Less than a quarter of a's last place cannot move it, even down from a power of two. */
    int distance = exponent - b_exponent;
    if (distance > FRACTION_BITS + 2)
        return a;
    word aligned = shift_right_sticky(b_top, distance + 2);
    word sum = (a_top >> 2) + (is_negative(a ^ b) ? -aligned : aligned);
    return sum == 0 ? 0 : normalize_and_round(is_negative(a), exponent + 1, sum);
}

/* A zero, an infinity or a NaN. */
INLINE bool is_special(word x) { return exponent_field(x) == MAX_FIELD || is_zero(x); }

/* The product, when an operand is special. */
SHARED word special_product(word a, word b) {
    word sign = (a ^ b) & SIGN;
    a = magnitude(a);
    b = magnitude(b);
    word larger = a > b ? a : b;
    if (larger < INFINITE)
        return sign;
    return larger > INFINITE || a == 0 || b == 0 ? QUIET_NAN : sign | INFINITE;
}

INLINE word multiply(word a, word b) {
    if (is_special(a) || is_special(b))
        return special_product(a, b);
    int a_exponent, b_exponent;
    word low, product = multiply_wide(unpack(a, &a_exponent), unpack(b, &b_exponent) >> 1, &low);
    return normalize_and_round(is_negative(a ^ b), a_exponent + b_exponent - BIAS + 1, product | (low != 0));
}

/* Division and square root find up to 12 bits at a time, as on paper: estimate a digit from the
 * leading bits, then work out the exact remainder. A digit is never too large, and too small by
 * less than two, so the next one makes up for it and only the last needs correcting. */
enum { DIGIT_BITS = 12 };

/* From the divisor's leading 16 bits. Rounding them up keeps every estimate low. */
INLINE uint32_t reciprocal_of(uint32_t leading) { return 0x80000000u / (leading + 1); }

/* `leading` is the remainder, at half the scale of the divisor's leading bits. The three
 * truncations lose at most 0.75 of a 12-bit digit's unit, and the shift less than one more. */
INLINE uint32_t next_digit(uint32_t leading, uint32_t reciprocal, int bits) {
    return leading * reciprocal >> (30 - bits);
}

INLINE word divide(word a, word b) {
    enum { DIGITS = FRACTION_BITS / DIGIT_BITS + 1 };
    /* Zero and infinity are each other's reciprocals. */
    if (is_special(a) || is_special(b))
        return special_product(a, is_zero(b) || magnitude(b) == INFINITE ? b ^ INFINITE : b);
    int a_exponent, b_exponent;
    word a_top = unpack(a, &a_exponent), b_top = unpack(b, &b_exponent);
    int exponent = a_exponent - b_exponent + BIAS;
    word remainder = a_top >> EXPONENT_BITS, divisor = b_top >> EXPONENT_BITS, quotient = 0;
    if (remainder < divisor) {
        remainder <<= 1;
        exponent--;
    }
    uint32_t reciprocal = reciprocal_of(b_top >> (WIDTH - 16));
    for (int i = 0; i < DIGITS; i++) {
        uint32_t digit = next_digit(remainder >> (FRACTION_BITS - 14), reciprocal, DIGIT_BITS);
        /* Both terms overflow, but their difference is below twice the divisor. */
        remainder = (remainder << DIGIT_BITS) - digit * divisor;
        quotient = (quotient << DIGIT_BITS) + digit;
    }
    if (remainder >= divisor) {
        remainder -= divisor;
        quotient++;
    }
    word significand = quotient << (LEADING - DIGITS * DIGIT_BITS) | (remainder != 0);
    return normalize_and_round(is_negative(a ^ b), exponent, significand);
}

/* The integer part of the root of n >= 2^30. Newton's iteration falls to it from any start above,
 * and a tangent of the root lies above. */
INLINE uint32_t integer_root(uint32_t n) {
    uint32_t root = (n >> 18) * 3 + 21849;
    for (uint32_t next; (next = (root + n / root) / 2) < root;)
        root = next;
    return root;
}

/* radicand - root^2, in units of the square's last place. The radicand has LEADING bits after its
 * point and the root has `places`. As in division, the bits that overflow cancel. */
INLINE word root_remainder(word radicand, word root, int places) {
    int shift = 2 * places - LEADING;
    return (shift < 0 ? radicand >> -shift : radicand << shift) - root * root;
}

INLINE word square_root(word x) {
    enum {
        MISSING = FRACTION_BITS + 1 - 15,
        DIGITS = (MISSING + DIGIT_BITS - 1) / DIGIT_BITS,
        BITS = (MISSING + DIGITS - 1) / DIGITS,
        PLACES = 15 + DIGITS * BITS,
    };
    if (RARELY(x - 1 >= INFINITE - 1))
        return is_zero(x) || x == INFINITE ? x : QUIET_NAN;
    int exponent;
    word radicand = unpack(x, &exponent);
    /* Make the unbiased exponent even, which puts the radicand in [1, 4). */
    radicand >>= exponent & 1;
    word root = integer_root(radicand >> (WIDTH - 32));
    uint32_t reciprocal = reciprocal_of(root);
    for (int places = 15; places < PLACES; places += BITS) {
        uint32_t leading = root_remainder(radicand, root, places) >> (places - 13);
        root = (root << BITS) + next_digit(leading, reciprocal, BITS);
    }
    word remainder = root_remainder(radicand, root, PLACES);
    if (remainder > 2 * root) {
        remainder -= 2 * root + 1;
        root++;
    }
    word significand = root << (LEADING - PLACES) | (remainder != 0);
    return round_in_range(0, (exponent + BIAS) >> 1, significand, OWN_FORMAT);
}

INLINE bool unordered(word a, word b) { return is_nan(a) || is_nan(b); }
INLINE bool equal(word a, word b) { return a == b ? !is_nan(a) : is_zero(a | b); }

/* Numbers of one sign are ordered as their bits are; negative ones in reverse. */
INLINE bool less(word a, word b) {
    if ((signed_word)(a | b) >= 0)
        return a < b && b <= INFINITE;
    return a > b && a <= (SIGN | INFINITE) && !is_nan(b) && !is_zero(a | b);
}
