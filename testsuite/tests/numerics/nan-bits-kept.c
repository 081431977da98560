// RUN: run-arm %s
// Negation, absolute value, copysign, selection, calls and constants are bit operations: sign,
// payload and the signalling bit all survive. Some of these NaNs are the small negative
// integers that GPUs encode inline.
#include "check.h"

#define neg_h(x) ((_Float16)(-x))
NOINLINE static _Float16 run_neg_h(volatile _Float16 vx) {
  _Float16 x = vx;
  return neg_h(x);
}

#define abs_h(x) ((_Float16)(__builtin_fabsf16(x)))
NOINLINE static _Float16 run_abs_h(volatile _Float16 vx) {
  _Float16 x = vx;
  return abs_h(x);
}

#define sign_h(x, y) ((_Float16)(__builtin_copysignf16(x, y)))
NOINLINE static _Float16 run_sign_h(volatile _Float16 vx, volatile _Float16 vy) {
  _Float16 x = vx; _Float16 y = vy;
  return sign_h(x, y);
}

#define pick_h(c, x, y) ((_Float16)(c ? x : y))
NOINLINE static _Float16 run_pick_h(volatile int32_t vc, volatile _Float16 vx, volatile _Float16 vy) {
  int32_t c = vc; _Float16 x = vx; _Float16 y = vy;
  return pick_h(c, x, y);
}

#define neg_f(x) ((float)(-x))
NOINLINE static float run_neg_f(volatile float vx) {
  float x = vx;
  return neg_f(x);
}

#define abs_f(x) ((float)(__builtin_fabsf(x)))
NOINLINE static float run_abs_f(volatile float vx) {
  float x = vx;
  return abs_f(x);
}

#define sign_f(x, y) ((float)(__builtin_copysignf(x, y)))
NOINLINE static float run_sign_f(volatile float vx, volatile float vy) {
  float x = vx; float y = vy;
  return sign_f(x, y);
}

#define pick_f(c, x, y) ((float)(c ? x : y))
NOINLINE static float run_pick_f(volatile int32_t vc, volatile float vx, volatile float vy) {
  int32_t c = vc; float x = vx; float y = vy;
  return pick_f(c, x, y);
}

#define neg_d(x) ((double)(-x))
NOINLINE static double run_neg_d(volatile double vx) {
  double x = vx;
  return neg_d(x);
}

#define abs_d(x) ((double)(__builtin_fabs(x)))
NOINLINE static double run_abs_d(volatile double vx) {
  double x = vx;
  return abs_d(x);
}

#define sign_d(x, y) ((double)(__builtin_copysign(x, y)))
NOINLINE static double run_sign_d(volatile double vx, volatile double vy) {
  double x = vx; double y = vy;
  return sign_d(x, y);
}

#define pick_d(c, x, y) ((double)(c ? x : y))
NOINLINE static double run_pick_d(volatile int32_t vc, volatile double vx, volatile double vy) {
  int32_t c = vc; double x = vx; double y = vy;
  return pick_d(c, x, y);
}

int main(void) {
  BOTH(bits_h, 0xfc05, neg_h, as_h(0x7c05));
  BOTH(bits_h, 0x7c05, neg_h, as_h(0xfc05));
  BOTH(bits_h, 0x7ffe, neg_h, as_h(0xfffe));
  BOTH(bits_h, 0x7c05, abs_h, as_h(0xfc05));
  BOTH(bits_h, 0x7ff0, abs_h, as_h(0xfff0));
  BOTH(bits_h, 0xfc05, sign_h, as_h(0x7c05), -0.0f16);
  BOTH(bits_h, 0xbe00, sign_h, 0x1.8p+0f16, as_h(0xfc05));
  BOTH(bits_h, 0x7c05, pick_h, 1, as_h(0x7c05), 0x1p+0f16);
  BOTH(bits_h, 0xfc05, pick_h, 0, 0x1p+0f16, as_h(0xfc05));
  BOTH(bits_h, 0xffff, pick_h, 1, as_h(0xffff), 0x1p+1f16);
  BOTH(bits_f, 0xff800005, neg_f, as_f(0x7f800005));
  BOTH(bits_f, 0x7f800005, neg_f, as_f(0xff800005));
  BOTH(bits_f, 0x7ffffffe, neg_f, as_f(0xfffffffe));
  BOTH(bits_f, 0x7f800005, abs_f, as_f(0xff800005));
  BOTH(bits_f, 0x7ffffff0, abs_f, as_f(0xfffffff0));
  BOTH(bits_f, 0xff800005, sign_f, as_f(0x7f800005), -0.0f);
  BOTH(bits_f, 0xbfc00000, sign_f, 0x1.8p+0f, as_f(0xff800005));
  BOTH(bits_f, 0x7f800005, pick_f, 1, as_f(0x7f800005), 0x1p+0f);
  BOTH(bits_f, 0xff800005, pick_f, 0, 0x1p+0f, as_f(0xff800005));
  BOTH(bits_f, 0xffffffff, pick_f, 1, as_f(0xffffffff), 0x1p+1f);
  BOTH(bits_d, 0xfff0000000000005, neg_d, as_d(0x7ff0000000000005));
  BOTH(bits_d, 0x7ff0000000000005, neg_d, as_d(0xfff0000000000005));
  BOTH(bits_d, 0x7ffffffffffffffe, neg_d, as_d(0xfffffffffffffffe));
  BOTH(bits_d, 0x7ff0000000000005, abs_d, as_d(0xfff0000000000005));
  BOTH(bits_d, 0x7ffffffffffffff0, abs_d, as_d(0xfffffffffffffff0));
  BOTH(bits_d, 0xfff0000000000005, sign_d, as_d(0x7ff0000000000005), -0.0);
  BOTH(bits_d, 0xbff8000000000000, sign_d, 0x1.8p+0, as_d(0xfff0000000000005));
  BOTH(bits_d, 0x7ff0000000000005, pick_d, 1, as_d(0x7ff0000000000005), 0x1p+0);
  BOTH(bits_d, 0xfff0000000000005, pick_d, 0, 0x1p+0, as_d(0xfff0000000000005));
  BOTH(bits_d, 0xffffffffffffffff, pick_d, 1, as_d(0xffffffffffffffff), 0x1p+1);
  CHECK(bits_f(__builtin_nansf("0x1234")), 0x7f801234);
  CHECK(bits_d(-__builtin_nans("0x1")), 0xfff0000000000001);
  return failures != 0;
}
