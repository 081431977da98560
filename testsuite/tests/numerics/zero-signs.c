// RUN: run-arm %s
// Identities that hold for real numbers and fail for a zero, an infinity or a NaN. Negation is
// not subtraction from zero.
#include "check.h"

#define negate(x) ((float)(-x))
NOINLINE static float run_negate(volatile float vx) {
  float x = vx;
  return negate(x);
}

#define negate_h(x) ((_Float16)(-x))
NOINLINE static _Float16 run_negate_h(volatile _Float16 vx) {
  _Float16 x = vx;
  return negate_h(x);
}

#define from_zero(x) ((double)(0.0 - x))
NOINLINE static double run_from_zero(volatile double vx) {
  double x = vx;
  return from_zero(x);
}

#define plus_zero(x) ((float)(x + 0.0f))
NOINLINE static float run_plus_zero(volatile float vx) {
  float x = vx;
  return plus_zero(x);
}

#define minus_negzero(x) ((double)(x - -0.0))
NOINLINE static double run_minus_negzero(volatile double vx) {
  double x = vx;
  return minus_negzero(x);
}

#define times_one(x) ((_Float16)(x * 1.0f16))
NOINLINE static _Float16 run_times_one(volatile _Float16 vx) {
  _Float16 x = vx;
  return times_one(x);
}

#define times_zero(x) ((float)(x * 0.0f))
NOINLINE static float run_times_zero(volatile float vx) {
  float x = vx;
  return times_zero(x);
}

#define self_minus(x) ((double)(x - x))
NOINLINE static double run_self_minus(volatile double vx) {
  double x = vx;
  return self_minus(x);
}

#define self_over(x) ((float)(x / x))
NOINLINE static float run_self_over(volatile float vx) {
  float x = vx;
  return self_over(x);
}

#define neg_diff(a, b) ((float)(-(a - b)))
NOINLINE static float run_neg_diff(volatile float va, volatile float vb) {
  float a = va; float b = vb;
  return neg_diff(a, b);
}

#define neg_sum(a, b) ((double)(-a - b))
NOINLINE static double run_neg_sum(volatile double va, volatile double vb) {
  double a = va; double b = vb;
  return neg_sum(a, b);
}

#define narrow_product(a, b) ((_Float16)(a * b))
NOINLINE static _Float16 run_narrow_product(volatile float va, volatile float vb) {
  float a = va; float b = vb;
  return narrow_product(a, b);
}

int main(void) {
  BOTH(bits_f, 0x80000000, negate, 0.0f);
  BOTH(bits_f, 0x00000000, negate, -0.0f);
  BOTH(bits_h, 0x8000, negate_h, 0.0f16);
  BOTH(bits_h, 0x0000, negate_h, -0.0f16);
  BOTH(bits_d, 0x0000000000000000, from_zero, 0.0);
  BOTH(bits_d, 0x0000000000000000, from_zero, -0.0);
  BOTH(bits_f, 0x00000000, plus_zero, 0.0f);
  BOTH(bits_f, 0x00000000, plus_zero, -0.0f);
  BOTH(bits_d, 0x0000000000000000, minus_negzero, 0.0);
  BOTH(bits_d, 0x0000000000000000, minus_negzero, -0.0);
  BOTH(val_h, 0x8000, times_one, -0.0f16);
  BOTH(val_h, 0x0001, times_one, 0x1p-24f16);
  BOTH(val_h, 0x7e00, times_one, as_h(0x7c05));
  BOTH(val_f, 0x80000000, times_zero, -0x1.8p+1f);
  BOTH(val_f, 0x7fc00000, times_zero, as_f(0x7f800000));
  BOTH(val_f, 0x7fc00000, times_zero, as_f(0x7fc00003));
  BOTH(val_d, 0x0000000000000000, self_minus, -0.0);
  BOTH(val_d, 0x7ff8000000000000, self_minus, as_d(0x7ff0000000000000));
  BOTH(val_f, 0x7fc00000, self_over, 0.0f);
  BOTH(val_f, 0x7fc00000, self_over, as_f(0x7f800000));
  BOTH(val_f, 0x3f800000, self_over, 0x1p-149f);
  BOTH(bits_f, 0x80000000, neg_diff, 0x1.4p+1f, 0x1.4p+1f);
  BOTH(bits_d, 0x0000000000000000, neg_sum, 0x1p+0, -0x1p+0);
  BOTH(bits_d, 0x8000000000000000, neg_sum, 0.0, 0.0);
  BOTH(bits_h, 0x8000, narrow_product, -0x1p+1f, 0.0f);
  BOTH(bits_h, 0x8000, narrow_product, -0x1.12e0bep-30f, 0x1.12e0bep-30f);
  return failures != 0;
}
