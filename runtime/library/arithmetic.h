/* Correctly rounded arithmetic and comparison, for the format of format.h.
 *
 * Each operation tests once for operands that are not normal numbers. Behind that test it answers
 * for zeros, infinities and NaNs, and normalizes subnormals, which then rejoin the common path. */

INLINE word add(word a, word b) {
    if (a << 1 < b << 1) {
        word larger = b;
        b = a;
        a = larger;
    }
    int exponent = exponent_field(a), b_exponent = exponent_field(b);
    word a_top = top_significand(a), b_top = top_significand(b);
    if (RARELY(b_exponent == 0 || exponent == MAX_FIELD)) {
        if (exponent == MAX_FIELD)
            return (a ^ b) == SIGN ? QUIET_NAN : a;
        if (is_zero(b))
            return is_zero(a) ? a & b : a;
        normalize(a, &exponent, &a_top);
        normalize(b, &b_exponent, &b_top);
    }
    /* Less than a quarter of a's last place cannot move it, even down from a power of two. */
    int distance = exponent - b_exponent;
    if (distance > FRACTION_BITS + 2)
        return a;
    word aligned = shift_right_sticky(b_top, distance + 2);
    word sum = (a ^ b) & SIGN ? (a_top >> 2) - aligned : (a_top >> 2) + aligned;
    if (sum == 0)
        return 0;
    exponent += 1 - shift_to_leading(&sum);
    return round_to(a & SIGN, exponent, sum, OWN_FORMAT);
}

INLINE bool is_finite_nonzero(word x) { return (x << 1) - 1 < (INFINITE << 1) - 1; }

/* The product, when an operand is a zero, an infinity or a NaN. */
INLINE word special_product(word a, word b) {
    word sign = (a ^ b) & SIGN;
    if (exponent_field(a) != MAX_FIELD && exponent_field(b) != MAX_FIELD)
        return sign;
    return is_nan(a) || is_nan(b) || is_zero(a) || is_zero(b) ? QUIET_NAN : sign | INFINITE;
}

INLINE word multiply(word a, word b) {
    int a_exponent = exponent_field(a), b_exponent = exponent_field(b);
    word a_top = top_significand(a), b_top = top_significand(b);
    if (RARELY(!is_normal_field(a_exponent) || !is_normal_field(b_exponent))) {
        if (!is_finite_nonzero(a) || !is_finite_nonzero(b))
            return special_product(a, b);
        normalize(a, &a_exponent, &a_top);
        normalize(b, &b_exponent, &b_top);
    }
    word low, product = multiply_wide(a_top, b_top >> 1, &low);
    product |= low != 0;
    int exponent = a_exponent + b_exponent - BIAS + 1;
    if (!(product & BIT(LEADING))) {
        product <<= 1;
        exponent--;
    }
    return round_to((a ^ b) & SIGN, exponent, product, OWN_FORMAT);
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
    int a_exponent = exponent_field(a), b_exponent = exponent_field(b);
    word a_top = top_significand(a), b_top = top_significand(b);
    if (RARELY(!is_normal_field(a_exponent) || !is_normal_field(b_exponent))) {
        if (!is_finite_nonzero(a) || !is_finite_nonzero(b)) {
            /* Zero and infinity are each other's reciprocals. */
            bool inverts = is_zero(b) || magnitude(b) == INFINITE;
            return special_product(a, inverts ? b ^ INFINITE : b);
        }
        normalize(a, &a_exponent, &a_top);
        normalize(b, &b_exponent, &b_top);
    }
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
    return round_to((a ^ b) & SIGN, exponent, significand, OWN_FORMAT);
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
    int exponent = x >> FRACTION_BITS;
    word radicand = top_significand(x);
    if (RARELY(!is_normal_field(exponent))) {
        if (is_zero(x) || x == INFINITE)
            return x;
        if (exponent != 0)
            return QUIET_NAN;
        normalize(x, &exponent, &radicand);
    }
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

INLINE bool less_or_equal(word a, word b) {
    if ((signed_word)(a | b) >= 0)
        return a <= b && b <= INFINITE;
    return a >= b ? a <= (SIGN | INFINITE) && !is_nan(b) : is_zero(a | b);
}
