// RUN: run-arm %s
// The same operation appears once with every fast-math flag and once with none. When the two
// are merged, only the flags common to both may remain.
#include "check.h"

static volatile float sink;

static inline int32_t is_nan(float a, float b) {
  float loose;
  {
#pragma float_control(precise, off)
    loose = a * b;
  }
  sink = loose;
  float exact = a * b;
  return exact != exact;
}
NOINLINE static int32_t run_is_nan(volatile float va, volatile float vb) {
  float a = va; float b = vb;
  return is_nan(a, b);
}

static inline int32_t is_inf(float a, float b) {
  float loose;
  {
#pragma float_control(precise, off)
    loose = a + b;
  }
  sink = loose;
  return __builtin_isinf(a + b) != 0;
}
NOINLINE static int32_t run_is_inf(volatile float va, volatile float vb) {
  float a = va; float b = vb;
  return is_inf(a, b);
}

static inline float plus(float a, float b) {
  float loose;
  {
#pragma float_control(precise, off)
    loose = a + b;
  }
  sink = loose;
  return a + b;
}
NOINLINE static float run_plus(volatile float va, volatile float vb) {
  float a = va; float b = vb;
  return plus(a, b);
}

static inline float over(float a, float b) {
  float loose;
  {
#pragma float_control(precise, off)
    loose = a / b;
  }
  sink = loose;
  return a / b;
}
NOINLINE static float run_over(volatile float va, volatile float vb) {
  float a = va; float b = vb;
  return over(a, b);
}

// One operand becomes constant only after inlining.
NOINLINE static float plus_zero(volatile float a) { return plus(a, 0.0f); }

int main(void) {
  BOTH((uint32_t), 0x00000001, is_nan, as_f(0x7f800000), 0.0f);
  BOTH((uint32_t), 0x00000000, is_nan, 0x1p+1f, 0x1.8p+1f);
  BOTH((uint32_t), 0x00000001, is_inf, 0x1.fffffep+127f, 0x1.fffffep+127f);
  BOTH((uint32_t), 0x00000000, is_inf, 0x1p+0f, 0x1p+0f);
  BOTH(bits_f, 0x00000000, plus, -0.0f, 0.0f);
  BOTH(bits_f, 0xc0f5f713, over, -0x1.ae7062p+5f, 0x1.cp+2f);
  BOTH(bits_f, 0x3fe555c0, over, 0x1.91561p+3f, 0x1.cp+2f);
  CHECK(bits_f(plus_zero(-0.0f)), 0);
  return failures != 0;
}
