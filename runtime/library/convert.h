/* Conversions between the format of format.h and narrower formats or integers. Each rounds once. */

/* Reads only the bits that the narrow format has. */
INLINE word widen(uint32_t x, FORMAT) {
    int sign_at = exponent_bits + fraction_bits, rebias = BIAS - bias(exponent_bits);
    uint32_t rest = x & ((1u << sign_at) - 1);
    word sign = (word)(x >> sign_at) << (WIDTH - 1);
    int field = rest >> fraction_bits;
    /* With the same exponent range, even subnormals keep their layout. */
    if (rebias != 0 && RARELY((unsigned)(field - 1) >= (unsigned)max_field(exponent_bits) - 1)) {
        if (rest == 0)
            return sign;
        if (field != 0) {
            rebias = MAX_FIELD - field;
        } else {
            int shift = __builtin_clz(rest) - (31 - fraction_bits);
            rest <<= shift;
            rebias -= shift;
        }
    }
    return sign + ((word)rest << (FRACTION_BITS - fraction_bits)) + ((word)rebias << FRACTION_BITS);
}

INLINE uint32_t narrow(word x, FORMAT) {
    int rebias = BIAS - bias(exponent_bits), dropped = FRACTION_BITS - fraction_bits;
    word sign = sign_in(x, THAT_FORMAT);
    int exponent = exponent_field(x);
    if (RARELY((unsigned)(exponent - rebias - 1) >= (unsigned)max_field(exponent_bits) - 1)) {
        if (is_nan(x))
            return sign | infinity(THAT_FORMAT) | BIT(fraction_bits - 1);
        /* Only a format with our exponent range tells one of our subnormals from zero. */
        if (rebias != 0)
            return round_to(sign, exponent - rebias, top_significand(x) >> 1, THAT_FORMAT);
    }
    return sign | shift_right_rounding(magnitude(x) - ((word)rebias << FRACTION_BITS), dropped);
}

/* `size` is the integer's width, 32 or 64. The format must be able to hold 2^64. */
INLINE word from_magnitude(bool negative, uint64_t n, int size, FORMAT) {
    if (n == 0)
        return 0;
    int zeros = size == 32 ? __builtin_clz((uint32_t)n) : __builtin_clzll(n);
    uint64_t top = size == 32 ? (uint64_t)((uint32_t)n << zeros) << 32 : n << zeros;
    word significand = top >> (63 - LEADING) | (top << (LEADING + 1) != 0);
    word sign = (word)negative << (exponent_bits + fraction_bits);
    return round_in_range(sign, bias(exponent_bits) + size - 1 - zeros, significand, THAT_FORMAT);
}

INLINE word from_int32(int32_t n, FORMAT) {
    return from_magnitude(n < 0, n < 0 ? -(uint32_t)n : (uint32_t)n, 32, THAT_FORMAT);
}

INLINE word from_int64(int64_t n, FORMAT) {
    return from_magnitude(n < 0, n < 0 ? -(uint64_t)n : (uint64_t)n, 64, THAT_FORMAT);
}

/* The integer part of |x|, which is at least 1 and fits in `size` bits. */
INLINE uint64_t integer_part(word x, int size) {
    uint64_t top = (uint64_t)top_significand(x) << (64 - WIDTH);
    int shift = BIAS + size - 1 - exponent_field(x);
    return size == 32 ? (uint32_t)(top >> 32) >> shift : top >> shift;
}

/* Both conversions to integers truncate, saturate, and give 0 for a NaN. */
INLINE uint64_t to_signed(word x, int size) {
    int exponent = exponent_field(x) - BIAS;
    uint64_t negative = -(uint64_t)(x >> (WIDTH - 1));
    if (RARELY((unsigned)exponent >= (unsigned)size - 1))
        return exponent < 0 || is_nan(x) ? 0 : UINT64_MAX >> (65 - size) ^ negative;
    return (integer_part(x, size) ^ negative) - negative;
}

INLINE uint64_t to_unsigned(word x, int size) {
    /* A negative x looks like one with a huge exponent. */
    int exponent = (int)(x >> FRACTION_BITS) - BIAS;
    if (RARELY((unsigned)exponent >= (unsigned)size))
        return exponent < 0 || x > INFINITE ? 0 : UINT64_MAX;
    return integer_part(x, size);
}
