// RUN: run-arm %s
// A 64-bit integer converts with one rounding: not through double, not as two separately
// rounded words, and not as a signed value when unsigned.
#include "check.h"

#define s_to_f(n) ((float)(n))
NOINLINE static float run_s_to_f(volatile int64_t vn) {
  int64_t n = vn;
  return s_to_f(n);
}

#define u_to_f(n) ((float)(n))
NOINLINE static float run_u_to_f(volatile uint64_t vn) {
  uint64_t n = vn;
  return u_to_f(n);
}

#define u_to_d(n) ((double)(n))
NOINLINE static double run_u_to_d(volatile uint64_t vn) {
  uint64_t n = vn;
  return u_to_d(n);
}

#define u32_to_f(n) ((float)(n))
NOINLINE static float run_u32_to_f(volatile uint32_t vn) {
  uint32_t n = vn;
  return u32_to_f(n);
}

#define s_to_h(n) ((_Float16)(n))
NOINLINE static _Float16 run_s_to_h(volatile int64_t vn) {
  int64_t n = vn;
  return s_to_h(n);
}

int main(void) {
  BOTH(bits_f, 0xdf000000, s_to_f, INT64_MIN);
  BOTH(bits_f, 0x5f000000, s_to_f, 9223372036854775807ll);
  BOTH(bits_f, 0x00000000, s_to_f, 0ll);
  BOTH(bits_f, 0x5b9819bf, s_to_f, 85625013473902591ll);
  BOTH(bits_f, 0xdcd866bf, s_to_f, -487292506774437889ll);
  BOTH(bits_f, 0x5be7ddb5, s_to_f, 130528982452928511ll);
  BOTH(bits_f, 0x5f800000, u_to_f, 0xffffffffffffffffull);
  BOTH(bits_f, 0x5f000000, u_to_f, 0x8000008000000000ull);
  BOTH(bits_f, 0x5f000001, u_to_f, 0x8000008000000001ull);
  BOTH(bits_f, 0x5e9ae229, u_to_f, 0x4d7114bfffffffffull);
  BOTH(bits_f, 0x5b3157c1, u_to_f, 0xb157c17fffffffull);
  BOTH(bits_f, 0x5b0ae00d, u_to_f, 0x8ae00d7fffffffull);
  BOTH(bits_d, 0x43e0000000000000, u_to_d, 0x8000000000000400ull);
  BOTH(bits_d, 0x43e0000000000001, u_to_d, 0x8000000000000401ull);
  BOTH(bits_d, 0x4340000000000000, u_to_d, 0x20000000000001ull);
  BOTH(bits_d, 0x4340000000000002, u_to_d, 0x20000000000003ull);
  BOTH(bits_d, 0x43f0000000000000, u_to_d, 0xffffffffffffffffull);
  BOTH(bits_f, 0x4f000000, u32_to_f, 0x80000080u);
  BOTH(bits_f, 0x4f000001, u32_to_f, 0x80000081u);
  BOTH(bits_f, 0x4f800000, u32_to_f, 0xffffffffu);
  BOTH(bits_h, 0x6800, s_to_h, 2049ll);
  BOTH(bits_h, 0x7bff, s_to_h, 65519ll);
  BOTH(bits_h, 0x7c00, s_to_h, 65520ll);
  BOTH(bits_h, 0xfc00, s_to_h, -4294967297ll);
  BOTH(bits_h, 0x7c00, s_to_h, 4294967296ll);
  return failures != 0;
}
