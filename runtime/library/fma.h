/* a * b + c with one rounding, for the format of format.h and for narrower ones.
 *
 * The product is kept exactly, in two words. Doing it in a wider floating type instead would round
 * the sum twice. */

typedef struct {
    word high, low;
} two_words;

INLINE void shift_both_right_sticky(two_words *x, int n) {
    if (n >= WIDTH) {
        word rest = n < 2 * WIDTH ? shift_right_sticky(x->high, n - WIDTH) : 1;
        x->low = rest | (x->low != 0);
        x->high = 0;
    } else if (n > 0) {
        x->low = x->high << (WIDTH - n) | shift_right_sticky(x->low, n);
        x->high >>= n;
    }
}

INLINE void negate_both(two_words *x) {
    x->high = -x->high - (x->low != 0);
    x->low = -x->low;
}

/* The operands are in our own format, and must fit the result's. */
INLINE word fused_multiply_add(word a, word b, word c, FORMAT) {
    bool special = is_special(a) || is_special(b);
    if (RARELY(special || exponent_field(c) == MAX_FIELD)) {
        word exact = special ? MINICC(add_)(special_product(a, b), c) : c;
        return fraction_bits == FRACTION_BITS ? exact : narrow(exact, THAT_FORMAT);
    }

    int a_exponent, b_exponent;
    word a_top = unpack(a, &a_exponent), b_top = unpack(b, &b_exponent);
    /* Each term has its leading one below bit LEADING, and `exponent` is that of the bit under it. */
    int exponent = a_exponent + b_exponent - BIAS + 1;
    word sign = a ^ b;
    two_words sum;
    sum.high = multiply_wide(a_top >> 1, b_top >> 1, &sum.low);

    if (!is_zero(c)) {
        int c_exponent;
        two_words addend = {unpack(c, &c_exponent) >> 2, 0};
        if (c_exponent > exponent) {
            shift_both_right_sticky(&sum, c_exponent - exponent);
            exponent = c_exponent;
        } else {
            shift_both_right_sticky(&addend, exponent - c_exponent);
        }
        if ((sign ^ c) & SIGN)
            negate_both(&addend);
        sum.low += addend.low;
        sum.high += addend.high + (sum.low < addend.low);
        if (sum.high & SIGN) {
            negate_both(&sum);
            sign = ~sign;
        }
    }

    if (sum.high == 0) {
        if (sum.low == 0)
            return 0;
        /* Only a sum that lost no bits cancels this far, and its last bit is clear. */
        sum.high = sum.low >> 1;
        sum.low = 0;
        exponent -= WIDTH - 1;
    }
    int shift = shift_to_leading(&sum.high);
    word significand = sum.high | sum.low >> 1 >> (WIDTH - 1 - shift) | (sum.low << shift != 0);
    exponent += 1 - shift - BIAS + bias(exponent_bits);
    return round_to(sign_in(sign, THAT_FORMAT), exponent, significand, THAT_FORMAT);
}
