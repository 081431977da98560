// RUN: run-arm %s
// __fp16 is a storage format: operands become float, only a store or a cast rounds to 16 bits,
// and a variadic call passes a double.
#include <stdarg.h>
#include "check.h"

static inline uint16_t stored(const __fp16 *p) { uint16_t u; __builtin_memcpy(&u, p, 2); return u; }
NOINLINE static double first(int n, ...) { va_list ap; va_start(ap, n); double d = va_arg(ap, double); va_end(ap); return d; }

#define ALL(Q) do { \
  Q __fp16 big = 2048, one = 1, three = 3; Q double near_tie = -0x1.9520000000001p+2; __fp16 r; \
  r = big + one + one; CHECK(stored(&r), 0x6801); \
  r = big; r += one; r += one; CHECK(stored(&r), 0x6800); \
  r = big * big / big; CHECK(stored(&r), 0x6800); \
  r = near_tie; CHECK(stored(&r), 0xc655); \
  CHECK(bits_f(one / three), 0x3eaaaaab); \
  CHECK(bits_d(first(1, three)), 0x4008000000000000); \
  CHECK(sizeof(one + one), 4); \
} while (0)

int main(void) {
  ALL(const);
  ALL(volatile);
  return failures != 0;
}
