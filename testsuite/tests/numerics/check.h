// What the tests of the floating-point contract share. Their expected bits come from exact arithmetic.
#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static int failures;

NOINLINE static void check(const char *what, int at, uint64_t got, uint64_t want) {
  if (got == want) return;
  printf("%s @%d: got 0x%llx, want 0x%llx\n", what, at, (unsigned long long)got, (unsigned long long)want);
  failures++;
}

#define CHECK(got, want) check(#got, __LINE__, got, want)

// One check with constant operands, one with operands known only at run time.
#define BOTH(view, want, op, ...) \
  (check(#op " folded", __LINE__, view(op(__VA_ARGS__)), want), \
   check(#op " run", __LINE__, view(run_##op(__VA_ARGS__)), want))

// as_* makes a number from bits, and bits_* is its inverse. val_* is bits_*, except that all NaNs
// count as one, since arithmetic may return any.
#define VIEWS(letter, type, bits, infinity, nan) \
  static inline type as_##letter(bits u) { union { type x; bits u; } p; p.u = u; return p.x; } \
  static inline bits bits_##letter(type x) { union { type x; bits u; } p; p.x = x; return p.u; } \
  static inline bits val_##letter(type x) { \
    bits u = bits_##letter(x); \
    return (u & (bits)-1 >> 1) > infinity ? nan : u; \
  }
VIEWS(h, _Float16, uint16_t, 0x7c00, 0x7e00)
VIEWS(b, __bf16, uint16_t, 0x7f80, 0x7fc0)
VIEWS(f, float, uint32_t, 0x7f800000, 0x7fc00000)
VIEWS(d, double, uint64_t, 0x7ff0000000000000, 0x7ff8000000000000)
