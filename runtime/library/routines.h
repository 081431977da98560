/* The routines that float and double both have in C, under their EABI and GNU names.
 *
 * Besides what format.h needs, the including file defines LETTER and MODE, which stand for its
 * format in those names, and TYPE, which does in ours. */

#define EABI(operation) JOIN(__aeabi_, LETTER, operation)
#define EABI_FROM(integer) JOIN(__aeabi_, integer, LETTER)
#define GNU(before, after) JOIN(before, MODE, after)
#define MINICC(operation) JOIN(__minicc_, operation, TYPE)

#include "format.h"

#include "arithmetic.h"
#include "convert.h"

/* The assembly falls back on these. */
ROUTINE word MINICC(add_)(word a, word b) { return add(a, b); }
ROUTINE word MINICC(mul_)(word a, word b) { return multiply(a, b); }
ROUTINE word MINICC(div_)(word a, word b) { return divide(a, b); }

ROUTINE word EABI(neg)(word x) { return x ^ SIGN; }
ALSO_NAMED(GNU(__neg, 2), EABI(neg));

#include "fma.h"

ROUTINE word MINICC(fma_)(word a, word b, word c) { return fused_multiply_add(a, b, c, OWN_FORMAT); }
ROUTINE word MINICC(sqrt_)(word x) { return square_root(x); }

ROUTINE int EABI(cmpeq)(word a, word b) { return equal(a, b); }
ROUTINE int EABI(cmpun)(word a, word b) { return unordered(a, b); }
ALSO_NAMED(GNU(__unord, 2), EABI(cmpun));

/* These give -1, 0 or 1, and for a NaN whichever makes the comparison with 0 false. */
ROUTINE int GNU(__cmp, 2)(word a, word b) { return less(a, b) ? -1 : !equal(a, b); }
ROUTINE int GNU(__ge, 2)(word a, word b) { return -GNU(__cmp, 2)(b, a); }
ALSO_NAMED(GNU(__eq, 2), GNU(__cmp, 2));
ALSO_NAMED(GNU(__ne, 2), GNU(__cmp, 2));
ALSO_NAMED(GNU(__lt, 2), GNU(__cmp, 2));
ALSO_NAMED(GNU(__le, 2), GNU(__cmp, 2));
ALSO_NAMED(GNU(__gt, 2), GNU(__ge, 2));

ROUTINE int64_t EABI(2lz)(word x) { return to_signed(x, 64); }
ROUTINE uint32_t EABI(2uiz)(word x) { return to_unsigned(x, 32); }
ROUTINE uint64_t EABI(2ulz)(word x) { return to_unsigned(x, 64); }
ALSO_NAMED(GNU(__fix, di), EABI(2lz));
ALSO_NAMED(GNU(__fixuns, si), EABI(2uiz));
ALSO_NAMED(GNU(__fixuns, di), EABI(2ulz));

ROUTINE word EABI_FROM(l2)(int64_t n) { return from_int64(n, OWN_FORMAT); }
ROUTINE word EABI_FROM(ul2)(uint64_t n) { return from_magnitude(false, n, 64, OWN_FORMAT); }
ALSO_NAMED(GNU(__floatdi, ), EABI_FROM(l2));
ALSO_NAMED(GNU(__floatundi, ), EABI_FROM(ul2));

ROUTINE uint32_t GNU(__trunc, bf2)(word x) { return narrow(x, BFLOAT); }
