// RUN: run-arm %s
// fmin and fmax ignore one NaN, quiet or signalling, and order -0 below +0, whichever operand
// comes first.
#include "check.h"

#define min_f(a, b) ((float)(__builtin_fminf(a, b)))
NOINLINE static float run_min_f(volatile float va, volatile float vb) {
  float a = va; float b = vb;
  return min_f(a, b);
}

#define max_f(a, b) ((float)(__builtin_fmaxf(a, b)))
NOINLINE static float run_max_f(volatile float va, volatile float vb) {
  float a = va; float b = vb;
  return max_f(a, b);
}

#define min_d(a, b) ((double)(__builtin_fmin(a, b)))
NOINLINE static double run_min_d(volatile double va, volatile double vb) {
  double a = va; double b = vb;
  return min_d(a, b);
}

#define max_d(a, b) ((double)(__builtin_fmax(a, b)))
NOINLINE static double run_max_d(volatile double va, volatile double vb) {
  double a = va; double b = vb;
  return max_d(a, b);
}

int main(void) {
  BOTH(val_f, 0x80000000, min_f, 0.0f, -0.0f);
  BOTH(val_f, 0x80000000, min_f, -0.0f, 0.0f);
  BOTH(val_f, 0xc0000000, min_f, as_f(0x7fc00003), -0x1p+1f);
  BOTH(val_f, 0x40400000, min_f, 0x1.8p+1f, as_f(0xffc00003));
  BOTH(val_f, 0x3f800000, min_f, as_f(0x7f800005), 0x1p+0f);
  BOTH(val_f, 0x3f800000, min_f, 0x1p+0f, as_f(0x7f800005));
  BOTH(val_f, 0x7fc00000, min_f, as_f(0x7fc00003), as_f(0x7fc00003));
  BOTH(val_f, 0xff800000, min_f, -0x1p-149f, as_f(0xff800000));
  BOTH(val_f, 0x00000000, max_f, 0.0f, -0.0f);
  BOTH(val_f, 0x00000000, max_f, -0.0f, 0.0f);
  BOTH(val_f, 0xc0000000, max_f, as_f(0x7fc00003), -0x1p+1f);
  BOTH(val_f, 0x40400000, max_f, 0x1.8p+1f, as_f(0xffc00003));
  BOTH(val_f, 0x3f800000, max_f, as_f(0x7f800005), 0x1p+0f);
  BOTH(val_f, 0x3f800000, max_f, 0x1p+0f, as_f(0x7f800005));
  BOTH(val_f, 0x7fc00000, max_f, as_f(0x7fc00003), as_f(0x7fc00003));
  BOTH(val_f, 0x80000001, max_f, -0x1p-149f, as_f(0xff800000));
  BOTH(val_d, 0x8000000000000000, min_d, 0.0, -0.0);
  BOTH(val_d, 0x8000000000000000, min_d, -0.0, 0.0);
  BOTH(val_d, 0xc000000000000000, min_d, as_d(0x7ff8000000000003), -0x1p+1);
  BOTH(val_d, 0x4008000000000000, min_d, 0x1.8p+1, as_d(0xfff8000000000003));
  BOTH(val_d, 0x3ff0000000000000, min_d, as_d(0x7ff0000000000005), 0x1p+0);
  BOTH(val_d, 0x3ff0000000000000, min_d, 0x1p+0, as_d(0x7ff0000000000005));
  BOTH(val_d, 0x7ff8000000000000, min_d, as_d(0x7ff8000000000003), as_d(0x7ff8000000000003));
  BOTH(val_d, 0xfff0000000000000, min_d, -0x0.0000000000001p-1022, as_d(0xfff0000000000000));
  BOTH(val_d, 0x0000000000000000, max_d, 0.0, -0.0);
  BOTH(val_d, 0x0000000000000000, max_d, -0.0, 0.0);
  BOTH(val_d, 0xc000000000000000, max_d, as_d(0x7ff8000000000003), -0x1p+1);
  BOTH(val_d, 0x4008000000000000, max_d, 0x1.8p+1, as_d(0xfff8000000000003));
  BOTH(val_d, 0x3ff0000000000000, max_d, as_d(0x7ff0000000000005), 0x1p+0);
  BOTH(val_d, 0x3ff0000000000000, max_d, 0x1p+0, as_d(0x7ff0000000000005));
  BOTH(val_d, 0x7ff8000000000000, max_d, as_d(0x7ff8000000000003), as_d(0x7ff8000000000003));
  BOTH(val_d, 0x8000000000000001, max_d, -0x0.0000000000001p-1022, as_d(0xfff0000000000000));
  return failures != 0;
}
