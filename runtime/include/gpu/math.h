/* Mathematics for kernels.

   Everything is built from exactly rounded operations, never from the hardware's estimates, so a
   function gives the same bits on every GPU and under every flag. The common functions work in
   float. The others work in double and round once, which is simpler and nearly exact.
   docs/cuda.md lists the error of each. */
#ifndef __MINICC_MATH_H
#define __MINICC_MATH_H
#pragma float_control(precise, on, push)

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VALF INFINITY
#define HUGE_VAL __builtin_inf()
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)

#include <minicc/bits.h>

/* Horner's rule, from the highest power down. The float coefficients are minimax fits. */
#define __POLY2(fma, x, a, b) fma(a, x, b)
#define __POLY3(fma, x, a, b, ...) __POLY2(fma, x, fma(a, x, b), __VA_ARGS__)
#define __POLY4(fma, x, a, b, ...) __POLY3(fma, x, fma(a, x, b), __VA_ARGS__)
#define __POLY5(fma, x, a, b, ...) __POLY4(fma, x, fma(a, x, b), __VA_ARGS__)
#define __POLY6(fma, x, a, b, ...) __POLY5(fma, x, fma(a, x, b), __VA_ARGS__)
#define __POLY7(fma, x, a, b, ...) __POLY6(fma, x, fma(a, x, b), __VA_ARGS__)
#define __F __builtin_fmaf
#define __D __builtin_fma

/* Rounding to an integer. At 2^23 (2^52) the last place is 1, so adding that rounds. */
#define __ROUNDING(T, f, whole) \
    static inline T rint##f(T x) { \
        T size = __builtin_fabs##f(x); \
        return size < whole ? __builtin_copysign##f(size + whole - whole, x) : x; \
    } \
    static inline T nearbyint##f(T x) { return rint##f(x); } \
    static inline T floor##f(T x) { T near = rint##f(x); return near > x ? near - 1 : near; } \
    static inline T ceil##f(T x) { return -floor##f(-x); } \
    static inline T trunc##f(T x) { return __builtin_copysign##f(floor##f(__builtin_fabs##f(x)), x); } \
    static inline T round##f(T x) { \
        T size = __builtin_fabs##f(x), below = floor##f(size); \
        return __builtin_copysign##f(size - below >= 0.5f ? below + 1 : below, x); \
    } \
    static inline long lrint##f(T x) { return rint##f(x); } \
    static inline long lround##f(T x) { return round##f(x); }
__ROUNDING(float, f, 0x1p23f)
__ROUNDING(double, , 0x1p52)

/* Exponentials: x is n ln 2 + r, and e^x is 2^n e^r. */

static inline float __power_of_twof(int n) { return __uint_as_float((n + 127u) << 23); }
static inline double __power_of_two(int n) { return __longlong_as_double((n + 1023ull) << 52); }

/* Adding this leaves the nearest integer in a float's low bits. */
#define __SHIFTER 0x1.8p23f

/* In two steps, so that the result may overflow or be subnormal. */
static inline float __scaled_expf(float r, float shifted) {
    int n = __float_as_uint(shifted) - __float_as_uint(__SHIFTER);
    float p = __POLY5(__F, r, 0.0013814558f, 0.008368736f, 0.04166839f, 0.16666521f, 0.49999994f);
    return (__F(p, r * r, r) + 1) * __power_of_twof(n >> 1) * __power_of_twof(n - (n >> 1));
}

static inline float expf(float x) {
    x = x < -105 ? -105 : x > 89 ? 89 : x;
    float shifted = __F(x, (float)M_LOG2E, __SHIFTER), n = shifted - __SHIFTER;
    return __scaled_expf(__F(n, 0x1.05c61p-29f, __F(n, -0x1.62e43p-1f, x)), shifted);
}

static inline float exp2f(float x) {
    x = x < -151 ? -151 : x > 128 ? 128 : x;
    float shifted = x + __SHIFTER;
    return __scaled_expf((x - (shifted - __SHIFTER)) * (float)M_LN2, shifted);
}

/* Taylor's series of e^r - 1, for |r| up to ln 2 / 2. */
static inline double __small_expm1(double r) {
    double p = __POLY6(__D, r, 1. / 6227020800, 1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320);
    return __D(__POLY7(__D, r, p, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 0.5), r * r, r);
}

#define __LN2_REST 0x1.abc9e3b39803fp-56

static inline double exp(double x) {
    if (!(x > -746 && x < 710))
        return x < 0 ? 0 : x * HUGE_VAL;
    double whole = rint(x * M_LOG2E), r = __D(whole, -__LN2_REST, __D(whole, -M_LN2, x));
    int n = whole;
    return (__small_expm1(r) + 1) * __power_of_two(n >> 1) * __power_of_two(n - (n >> 1));
}

static inline double __expm1(double x) { return __builtin_fabs(x) < 0.34 ? __small_expm1(x) : exp(x) - 1; }
static inline float expm1f(float x) { return __builtin_copysignf(__expm1(x), x); }
static inline float exp10f(float x) { return exp(x * M_LN10); }

/* Logarithms: x is 2^n (1 + u) with a small u, and ln x is n ln 2 + ln(1 + u). */

/* Gives ln(1 + u). For a zero, an infinity, a negative number or a NaN, n is the whole answer. */
static inline float __log_partsf(float x, float *n) {
    int is_tiny = x < 0x1p-126f;
    unsigned bits = __float_as_uint(is_tiny ? x * 0x1p23f : x);
    int exponent = (int)(bits - __float_as_uint(2.f / 3)) >> 23;
    float u = __uint_as_float(bits - ((unsigned)exponent << 23)) - 1;
    *n = x > 0 && x < INFINITY ? exponent - 23 * is_tiny : x == 0 ? -INFINITY : x > 0 ? x : NAN;
    float p = __POLY5(__F, u, -0.12948824f, 0.14004764f, -0.12167188f, 0.1400116f, -0.16682303f);
    return __F(__POLY5(__F, u, p, 0.20010747f, -0.24999717f, 0.3333321f, -0.5f), u * u, u);
}

static inline float logf(float x) { float n, rest = __log_partsf(x, &n); return __F(n, (float)M_LN2, rest); }
static inline float log2f(float x) { float n, rest = __log_partsf(x, &n); return __F(rest, (float)M_LOG2E, n); }

/* With s = u / (2 + u), ln(1 + u) is 2 atanh s, and 2s is u - su. */
static inline double log(double x) {
    if (!(x > 0 && x < HUGE_VAL))
        return x == 0 ? -HUGE_VAL : x > 0 ? x : NAN;
    int is_tiny = x < 0x1p-1022;
    long long bits = __double_as_longlong(is_tiny ? x * 0x1p52 : x);
    int exponent = (bits - __double_as_longlong(M_SQRT1_2)) >> 52;
    double n = exponent - 52 * is_tiny, u = __longlong_as_double(bits - exponent * (1ll << 52)) - 1;
    double s = u / (2 + u), z = s * s, p = __POLY5(__D, z, 2. / 21, 2. / 19, 2. / 17, 2. / 15, 2. / 13);
    p = __POLY6(__D, z, p, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3);
    return __D(n, M_LN2, __D(n, __LN2_REST, __D(s, __D(p, z, -u), u)));
}

static inline float log10f(float x) { return log(x) * M_LOG10E; }
static inline float log1pf(float x) { return __builtin_fabsf(x) < 0x1p-29f ? x : log(1.0 + x); }

/* Powers. */

static inline float powf(float x, float y) {
    float size = __builtin_fabsf(x);
    int is_whole = rintf(y) == y, is_odd = is_whole && rintf(y / 2) != y / 2;
    if (y == 0 || x == 1 || (size == 1 && isinf(y)))
        return 1;
    if (x < 0 && size < INFINITY && !is_whole)
        return NAN;
    float power = exp(y * log(size));
    return is_odd ? __builtin_copysignf(power, x) : power;
}

static inline float cbrtf(float x) { return __builtin_copysignf(exp(log(__builtin_fabsf(x)) * (1. / 3)), x); }

static inline float hypotf(float x, float y) {
    return isinf(x) || isinf(y) ? INFINITY : __builtin_sqrt(__D(x, x, (double)y * y));
}

static inline float ldexpf(float x, int n) { return x * __power_of_two(n < -300 ? -300 : n > 300 ? 300 : n); }
static inline float scalbnf(float x, int n) { return ldexpf(x, n); }

static inline int __exponent(double x) { return (__double_as_longlong(x) >> 52 & 0x7ff) - 1023; }

static inline float frexpf(float x, int *exponent) {
    *exponent = x == 0 || !isfinite(x) ? 0 : __exponent(x) + 1;
    return ldexpf(x, -*exponent);
}

/* Long division, 24 bits of the quotient at a time, so that every step is exact. */
static inline float fmodf(float x, float y) {
    double rest = __builtin_fabsf(x), divisor = __builtin_fabsf(y);
    if (!(rest < INFINITY && divisor > 0))
        return NAN;
    while (rest >= divisor) {
        int excess = __exponent(rest) - __exponent(divisor) - 24;
        double step = excess > 0 ? divisor * __power_of_two(excess) : divisor;
        rest = __D(-floor(rest / step), step, rest);
    }
    return __builtin_copysignf(rest, x);
}

/* Trigonometry: x is n π/2 + r. */

/* Payne and Hanek: of the bits of 2/π, only 96 affect a large number's quadrant and fraction. */
static __attribute__((noinline)) unsigned long long __quarter_turns(float size) {
    static const unsigned two_over_pi[] = {0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};
    unsigned bits = __float_as_uint(size), start = (bits >> 23) - 120, window[3];
    unsigned long long significand = (bits & 0x7fffff) | 0x800000;
#pragma unroll
    for (int i = 0; i < 3; i++) {
        const unsigned *pair = &two_over_pi[start / 32 + i];
        window[i] = ((unsigned long long)pair[0] << 32 | pair[1]) << start % 32 >> 32;
    }
    return (significand * window[0] << 32) + significand * window[1] + (significand * window[2] >> 32);
}

/* Gives r, for x that is not negative. */
static inline double __reduce_angle(float x, int *n) {
    if (x < 0x1p30f) {
        double whole = rint(x * M_2_PI);
        *n = whole;
        return __D(whole, -0x1.1a62633145c07p-54, __D(whole, -M_PI_2, x));
    }
    unsigned long long turns = __quarter_turns(x);
    *n = (turns + (1ull << 61)) >> 62;
    return x < INFINITY ? (long long)(turns << 2) * (M_PI_2 * 0x1p-64) : NAN;
}

static inline float __sine(float r, int n) {
    float z = r * r, sine = __F(__POLY3(__F, z, -0.00019514785f, 0.0083321575f, -0.16666655f) * z, r, r);
    float either = n & 1 ? __POLY5(__F, z, 2.4389827e-05f, -0.0013886758f, 0.041666623f, -0.5f, 1) : sine;
    return n & 2 ? -either : either;
}

static inline void sincosf(float x, float *sine, float *cosine) {
    int n;
    float r = __reduce_angle(__builtin_fabsf(x), &n);
    *sine = __sine(r, signbit(x) ? n + 2 : n);
    *cosine = __sine(r, n + 1);
}

static inline float sinf(float x) { float sine, cosine; sincosf(x, &sine, &cosine); return sine; }
static inline float cosf(float x) { float sine, cosine; sincosf(x, &sine, &cosine); return cosine; }

/* Lambert's continued fraction. */
static inline float tanf(float x) {
    int n;
    double r = __reduce_angle(__builtin_fabsf(x), &n), z = r * r;
    double above = r * __POLY4(__D, z, -1, 378, -17325, 135135), below = __POLY4(__D, z, -28, 3150, -62370, 135135);
    float tangent = (n & 1 ? -below : above) / (n & 1 ? above : below);
    return signbit(x) ? -tangent : tangent;
}

/* Gregory's series, after symmetry has brought the ratio below tan(π/8). */
static inline double __angle(double y, double x) {
    double a = __builtin_fabs(x), b = __builtin_fabs(y);
    double t = a == b ? a > 0 : (a < b ? a : b) / (a < b ? b : a), base = 0;
    if (t > M_SQRT2 - 1)
        t = (t - 1) / (t + 1), base = M_PI_4;
    double z = t * t, p = __POLY6(__D, z, -1. / 23, 1. / 21, -1. / 19, 1. / 17, -1. / 15, 1. / 13);
    double angle = __D(__POLY7(__D, z, p, -1. / 11, 1. / 9, -1. / 7, 1. / 5, -1. / 3, 1), t, base);
    angle = a < b ? M_PI_2 - angle : angle;
    return __builtin_copysign(signbit(x) ? M_PI - angle : angle, y);
}

static inline float atan2f(float y, float x) { return __angle(y, x); }
static inline float atanf(float x) { return __angle(x, 1); }
static inline float asinf(float x) { return __angle(x, __builtin_sqrt(__D(x, -x, 1))); }
static inline float acosf(float x) { return __angle(__builtin_sqrt(__D(x, -x, 1)), x); }

/* Hyperbolic functions, and the error function. */

static inline float sinhf(float x) {
    double grown = __expm1(__builtin_fabsf(x) > 100 ? 100 : __builtin_fabsf(x));
    return __builtin_copysignf((grown + grown / (grown + 1)) / 2, x);
}

static inline float coshf(float x) {
    double grown = exp(__builtin_fabsf(x));
    return (grown + 1 / grown) / 2;
}

static inline float tanhf(float x) {
    float size = __builtin_fabsf(x), z = x * x;
    float p = __POLY5(__F, z, -0.0057049906f, 0.020639092f, -0.053739715f, 0.13331442f, -0.3333328f);
    return __builtin_copysignf(size < 0.625f ? __F(p * z, size, size) : 1 - 2 / (expf(2 * size) + 1), x);
}

/* From 1 up, the polynomial is the logarithm of 1 - erf x. */
static inline float erff(float x) {
    float size = __builtin_fabsf(x);
    if (size < 1) {
        float p = __POLY7(__F, x * x, 7.8540164e-05f, -0.00080102443f, 0.0051883343f, -0.026853817f, 0.112835854f, -0.37612626f, 0.12837917f);
        return __F(p, x, x);
    }
    float t = size > 4 ? 3 : size - 1, p = __POLY4(__F, t, -1.9402494e-05f, 0.00027738608f, -0.0019883194f, 0.010025147f);
    return __builtin_copysignf(1 - expf(__POLY5(__F, t, p, -0.04155431f, -0.84310883f, -2.6389675f, -1.8496056f)), x);
}

#undef __F
#undef __D
#pragma float_control(pop)
#endif
