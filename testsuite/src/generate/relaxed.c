/* Runs each loop of loops.h with fast-math, and checks it against a bound worked out in double. */
#include <stdio.h>

#if defined HALF
typedef _Float16 real;
static const double epsilon = 0x1p-10, least = 0x1p-24, most = 0x1p14;
#elif defined BFLOAT
typedef __bf16 real;
static const double epsilon = 0x1p-7, least = 0x1p-133, most = 0x1p126;
#else
typedef float real;
static const double epsilon = 0x1p-23, least = 0x1p-149, most = 0x1p126;
#endif

enum { INPUTS = 4, MAX_TRIPS = 3, CASES = 400 };
static int wholes[INPUTS + MAX_TRIPS];

#define LOOP(index, ...)                                                              \
    __attribute__((noinline)) void NAME(index)(const real *in, int trips, T *out) {   \
        T v0 = INPUT(0), v1 = INPUT(1);                                               \
        for (; trips; trips--, in += INPUTS) { __VA_ARGS__ }                          \
        out[0] = v0, out[1] = v1;                                                     \
    }

#define T real
#define NAME(index) fast##index
#define INPUT(index) in[index]
#define WHOLE(index) (real)wholes[trips + index]
#define NUMBER(text) (real)(text)
#define NEGATE(a) (-a)
#define ADD(a, b) (a + b)
#define SUBTRACT(a, b) (a - b)
#define MULTIPLY(a, b) (a * b)
#pragma float_control(precise, off, push)
#include "loops.h"
#pragma float_control(pop)

typedef struct { double value, error; } bounded;
static int may_overflow;

static bounded rounded(double value, double error) {
    double size = __builtin_fabs(value) + error;
    may_overflow |= !(size < most);
    return (bounded){value, error + size * epsilon + least};
}

static bounded negate(bounded a) { return (bounded){-a.value, a.error}; }
static bounded add(bounded a, bounded b) { return rounded(a.value + b.value, a.error + b.error); }

static bounded multiply(bounded a, bounded b) {
    double error = __builtin_fabs(a.value) * b.error + __builtin_fabs(b.value) * a.error;
    return rounded(a.value * b.value, error + a.error * b.error);
}

#undef T
#undef NAME
#undef INPUT
#undef WHOLE
#undef NUMBER
#undef NEGATE
#undef ADD
#undef SUBTRACT
#undef MULTIPLY
#define T bounded
#define NAME(index) exact##index
#define INPUT(index) ((bounded){in[index], 0})
#define WHOLE(index) rounded(wholes[trips + index], 0)
#define NUMBER(text) ((bounded){(real)(text), 0})
#define NEGATE negate
#define ADD add
#define SUBTRACT(a, b) add(a, negate(b))
#define MULTIPLY multiply
#include "loops.h"

static unsigned random_bits(void) {
    static unsigned long long state = SEED;
    state = state * 6364136223846793005 + 1442695040888963407;
    return state >> 33;
}

/* Mostly near 1, so that sums cancel; but also zeros, powers of two, and numbers of any size. */
static real random_real(void) {
    double value = random_bits() % 4 ? 1 + random_bits() * 0x1p-31 : 1;
    switch (random_bits() % 8) {
    case 0: value = 0; break;
    case 1: value *= least * (1 << random_bits() % 12); break;
    case 2: value *= most / 4 / (1 << random_bits() % 12); break;
    default: value /= 1 << random_bits() % 3;
    }
    return random_bits() % 2 ? value : -value;
}

static int check(int index, void (*fast)(const real *, int, real *), void (*exact)(const real *, int, bounded *)) {
    int checked = 0;
    for (int round = 0; round < CASES; round++) {
        real in[INPUTS * MAX_TRIPS], got[2];
        bounded wanted[2];
        for (int i = 0; i < INPUTS * MAX_TRIPS; i++)
            in[i] = random_real();
        for (int i = 0; i < INPUTS + MAX_TRIPS; i++)
            wholes[i] = (int)(random_bits() << 1) >> random_bits() % 16 >> (most < 1e9 ? 24 : random_bits() % 16);
        may_overflow = 0;
        exact(in, 1 + round % MAX_TRIPS, wanted);
        fast(in, 1 + round % MAX_TRIPS, got);
        for (int i = 0; i < 2 && !may_overflow; i++, checked++)
            if (!(__builtin_fabs(got[i] - wanted[i].value) <= wanted[i].error)) {
                fprintf(stderr, "loop %d, case %d: %a, not %a within %a\n", index, round, (double)got[i],
                        wanted[i].value, wanted[i].error);
                return 1;
            }
    }
    return checked == 0;
}

int main(void) {
#undef LOOP
#define LOOP(index, ...) | check(index, fast##index, exact##index)
    return 0
#include "loops.h"
        ;
}
