// Complex arithmetic, and the type-generic mathematics that chooses among its types.
// RUN: run-arm %s -lm
#include "inputs/check.h"
#include <tgmath.h>

static double complex known = (double complex)(1 + 2 * I) * (3 - I);
static float complex swapped(float complex z) { return CMPLXF(cimagf(z), crealf(z)); }
HAS_TYPE(float, sqrt(1.0f));
HAS_TYPE(double, pow(1.0f, 2));
HAS_TYPE(double complex, exp(known));
HAS_TYPE(double, fabs(known));

int main(void) {
    IS(1, known == 5 + 5 * I);
    double complex z = known;
    z *= z;
    IS(50, cimag(z));
    IS(1, z / known == known);
    IS(1, (1e300 * known) / (1e300 * known) == 1);
    IS(1, swapped(1 + 2 * I) == 2 + I);
    IS(1, ~known == conj(known));
    __imag__ z = 4;
    z += 3;
    IS(5, fabs(z));
    IS(3, (int)z++);
    IS(1, (_Bool)(z - 4));
    IS(1, !!signbit(cimag(CMPLX(1, -0.0) + 1.0)));
    _Complex int gaussian = 7 + 1i;
    IS(1, gaussian / (2 + 1i) == 3 - 1i);
    return failures;
}
