// RUN: run-arm %s -fno-signed-zeros -freciprocal-math -fno-trapping-math
// None of these flags says that NaNs or infinities are absent, so tests for them still work
// and x - x is not 0.
#include "check.h"

#define classify(x) ((int32_t)(!!__builtin_isnan(x) + 2 * !!__builtin_isinf(x) + 4 * !!__builtin_isfinite(x) + 8 * (x != x)))
NOINLINE static int32_t run_classify(volatile float vx) {
  float x = vx;
  return classify(x);
}

#define self_minus(x) ((double)(x - x + 1.0))
NOINLINE static double run_self_minus(volatile double vx) {
  double x = vx;
  return self_minus(x);
}

#define times_zero(x) ((float)(x * 0.0f + 1.0f))
NOINLINE static float run_times_zero(volatile float vx) {
  float x = vx;
  return times_zero(x);
}

#define not_less(a, b) ((int32_t)(!(a < b)))
NOINLINE static int32_t run_not_less(volatile double va, volatile double vb) {
  double a = va; double b = vb;
  return not_less(a, b);
}

int main(void) {
  BOTH((uint32_t), 0x00000009, classify, as_f(0x7fc00003));
  BOTH((uint32_t), 0x00000009, classify, as_f(0xff800005));
  BOTH((uint32_t), 0x00000002, classify, as_f(0xff800000));
  BOTH((uint32_t), 0x00000004, classify, 0x1p+0f);
  BOTH(val_d, 0x7ff8000000000000, self_minus, as_d(0x7ff0000000000000));
  BOTH(val_d, 0x7ff8000000000000, self_minus, as_d(0x7ff8000000000003));
  BOTH(val_d, 0x3ff0000000000000, self_minus, 0x1.4p+2);
  BOTH(val_f, 0x7fc00000, times_zero, as_f(0x7f800000));
  BOTH(val_f, 0x7fc00000, times_zero, as_f(0x7fc00003));
  BOTH(val_f, 0x3f800000, times_zero, 0x1.4p+2f);
  BOTH((uint32_t), 0x00000001, not_less, as_d(0x7ff8000000000003), 0x1p+0);
  BOTH((uint32_t), 0x00000000, not_less, 0.0, 0x1p+0);
  return failures != 0;
}
