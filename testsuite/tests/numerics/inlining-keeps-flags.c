// RUN: run-arm %s
// Flags belong to instructions. Exact code inlined into a fast function stays exact, and an
// exact function stays exact after it inlines fast code.
#include "check.h"

static inline float lost(float a, float b) { float s = a + b; return b - (s - a); }
static inline int unordered(float x) { return x != x; }
static inline float twice(float x) {
#pragma float_control(precise, off)
  return x * 2.0f;
}
static inline float fast_caller(float a, float b) {
#pragma float_control(precise, off)
  return lost(a, b) * 4.0f;
}
static inline int fast_tester(uint32_t u) {
#pragma float_control(precise, off)
  return unordered(as_f(u));
}
static inline float exact_caller(float a, float b) { return (twice(a) + b) - b; }
NOINLINE static float run_fast_caller(volatile float a, volatile float b) { return fast_caller(a, b); }
NOINLINE static int run_fast_tester(volatile uint32_t u) { return fast_tester(u); }
NOINLINE static float run_exact_caller(volatile float a, volatile float b) { return exact_caller(a, b); }

int main(void) {
  BOTH(bits_f, 0x3aead000, fast_caller, -0x1.e0e53p+13f, -0x1.b062a6p+0f);
  BOTH(bits_f, 0xc0583000, exact_caller, -0x1.b062a6p+0f, -0x1.e0e53p+13f);
  BOTH(bits_f, 0xb9800000, fast_caller, 0x1.97f26ap+12f, 0x1.3e7cp+0f);
  BOTH(bits_f, 0x401f4000, exact_caller, 0x1.3e7cp+0f, 0x1.97f26ap+12f);
  BOTH((uint32_t), 1, fast_tester, 0x7fc00000);
  BOTH((uint32_t), 0, fast_tester, 0x3f800000);
  return failures != 0;
}
