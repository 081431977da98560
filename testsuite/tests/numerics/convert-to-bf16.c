// RUN: run-arm %s
// Integers and doubles convert to __bf16 with one rounding (through float is two), and a NaN
// never narrows to an infinity or a zero.
#include "check.h"

#define from_i32(n) ((__bf16)(n))
NOINLINE static __bf16 run_from_i32(volatile int32_t vn) {
  int32_t n = vn;
  return from_i32(n);
}

#define from_u64(n) ((__bf16)(n))
NOINLINE static __bf16 run_from_u64(volatile uint64_t vn) {
  uint64_t n = vn;
  return from_u64(n);
}

#define from_double(x) ((__bf16)(x))
NOINLINE static __bf16 run_from_double(volatile double vx) {
  double x = vx;
  return from_double(x);
}

#define from_float(x) ((__bf16)(x))
NOINLINE static __bf16 run_from_float(volatile float vx) {
  float x = vx;
  return from_float(x);
}

int main(void) {
  BOTH(bits_b, 0x4380, from_i32, 257);
  BOTH(bits_b, 0x4382, from_i32, 259);
  BOTH(bits_b, 0xcf00, from_i32, INT32_MIN);
  BOTH(bits_b, 0xcc63, from_i32, -59637759);
  BOTH(bits_b, 0x4c13, from_i32, 38404097);
  BOTH(bits_b, 0xcd75, from_i32, -257425407);
  BOTH(bits_b, 0x5f80, from_u64, 0xffffffffffffffffull);
  BOTH(bits_b, 0x5dc9, from_u64, 0x1910000000000001ull);
  BOTH(bits_b, 0x5b1d, from_u64, 0x9d7fffffffffffull);
  BOTH(bits_b, 0x5bfd, from_u64, 0x1f9000000000001ull);
  BOTH(bits_b, 0xc66b, from_double, -0x1.d6fffffffffffp+13);
  BOTH(bits_b, 0x453b, from_double, 0x1.7500000000001p+11);
  BOTH(bits_b, 0xb92b, from_double, -0x1.5500000000001p-13);
  BOTH(val_b, 0x7fc0, from_float, as_f(0x7f800001));
  BOTH(val_b, 0x7fc0, from_float, as_f(0x7fffffff));
  BOTH(val_b, 0x7fc0, from_float, as_f(0xffffffff));
  BOTH(val_b, 0x7f80, from_float, 0x1.fffffep+127f);
  BOTH(val_b, 0x0002, from_float, 0x1.8p-133f);
  BOTH(val_b, 0x0000, from_float, 0x1p-134f);
  BOTH(val_b, 0x3f81, from_float, 0x1.010002p+0f);
  return failures != 0;
}
