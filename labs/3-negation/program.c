// What lab 3 expands. Results are printed as bits, so that every sign and payload shows.
int printf(const char *, ...);

#define OPERATIONS(T, BITS, abs, copysign)                                            \
    T negate_##T(T x) { return -x; }                                                  \
    T magnitude_##T(T x) { return abs(x); }                                           \
    T with_sign_##T(T x, T y) { return copysign(x, y); }                              \
    static void show_##T(BITS bits) {                                                 \
        union { BITS bits; T value; } x = {bits}, results[3];                         \
        results[0].value = negate_##T(x.value);                                       \
        results[1].value = magnitude_##T(x.value);                                    \
        results[2].value = with_sign_##T(3, x.value);                                 \
        printf(#T " %#llx: negate %#llx, magnitude %#llx, 3 with its sign %#llx\n",   \
               bits + 0ull, results[0].bits + 0ull, results[1].bits + 0ull,           \
               results[2].bits + 0ull);                                               \
    }

OPERATIONS(half, unsigned short, __builtin_fabsf16, __builtin_copysignf16)
OPERATIONS(float, unsigned, __builtin_fabsf, __builtin_copysignf)
OPERATIONS(double, unsigned long long, __builtin_fabs, __builtin_copysign)

int main(void) {
    // Each row is zero, one, and a signalling NaN.
    unsigned short halves[] = {0, 0x3c00, 0x7c01};
    unsigned floats[] = {0, 0x3f800000, 0x7f800001};
    unsigned long long doubles[] = {0, 0x3ff0000000000000, 0x7ff0000000000001};
    for (unsigned i = 0; i < 6; i++) {
        show_half(halves[i / 2] | i % 2 << 15);
        show_float(floats[i / 2] | i % 2 << 31);
        show_double(doubles[i / 2] | (i % 2 + 0ull) << 63);
    }
    return 0;
}
