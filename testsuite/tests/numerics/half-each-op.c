// RUN: run-arm %s
// _Float16 is rounded after every operation, overflow and underflow included. A value promoted
// to float must not stay wide between two operations.
#include "check.h"

#define sum3(a, b, c) ((_Float16)(a + b + c))
NOINLINE static _Float16 run_sum3(volatile _Float16 va, volatile _Float16 vb, volatile _Float16 vc) {
  _Float16 a = va; _Float16 b = vb; _Float16 c = vc;
  return sum3(a, b, c);
}

#define muldiv(a, b, c) ((_Float16)(a * b / c))
NOINLINE static _Float16 run_muldiv(volatile _Float16 va, volatile _Float16 vb, volatile _Float16 vc) {
  _Float16 a = va; _Float16 b = vb; _Float16 c = vc;
  return muldiv(a, b, c);
}

#define widened(a, b) ((float)(a / b))
NOINLINE static float run_widened(volatile _Float16 va, volatile _Float16 vb) {
  _Float16 a = va; _Float16 b = vb;
  return widened(a, b);
}

#define absorbed(a, b) ((int32_t)(a + b == a))
NOINLINE static int32_t run_absorbed(volatile _Float16 va, volatile _Float16 vb) {
  _Float16 a = va; _Float16 b = vb;
  return absorbed(a, b);
}

#define with_int(a, n) ((_Float16)(a + n))
NOINLINE static _Float16 run_with_int(volatile _Float16 va, volatile int32_t vn) {
  _Float16 a = va; int32_t n = vn;
  return with_int(a, n);
}

int main(void) {
  BOTH(bits_h, 0x6800, sum3, 0x1p+11f16, 0x1p+0f16, 0x1p+0f16);
  BOTH(bits_h, 0x7c00, sum3, 0x1.ffcp+15f16, 0x1.ffcp+15f16, -0x1.ffcp+15f16);
  BOTH(bits_h, 0x4666, sum3, 0x1.e34p+2f16, -0x1.a1cp+0f16, 0x1.ed8p-2f16);
  BOTH(bits_h, 0xcfb8, sum3, -0x1.648p+0f16, -0x1.bb8p+3f16, -0x1.f44p+3f16);
  BOTH(bits_h, 0x7c00, muldiv, 0x1.2cp+8f16, 0x1.2cp+8f16, 0x1.2cp+8f16);
  BOTH(bits_h, 0x0000, muldiv, 0x1p-24f16, 0x1p-2f16, 0x1p-2f16);
  BOTH(bits_h, 0xd02b, muldiv, 0x1.5b8p-1f16, -0x1.f0cp+2f16, 0x1.43cp-3f16);
  BOTH(bits_h, 0xd9c7, muldiv, 0x1.6f8p+4f16, -0x1.b98p+1f16, 0x1.b7p-2f16);
  BOTH(bits_f, 0x3eaaa000, widened, 0x1p+0f16, 0x1.8p+1f16);
  BOTH(bits_f, 0x00000000, widened, 0x1p-24f16, 0x1p+1f16);
  BOTH(bits_f, 0x34000000, widened, 0x1.8p-23f16, 0x1p+1f16);
  BOTH((uint32_t), 0x00000001, absorbed, 0x1p+10f16, 0x1p-1f16);
  BOTH((uint32_t), 0x00000000, absorbed, 0x1.004p+10f16, 0x1p-1f16);
  BOTH(bits_h, 0x6800, with_int, 0x1p-1f16, 2049);
  BOTH(bits_h, 0x7c00, with_int, -0x1.d4cp+15f16, 70000);
  return failures != 0;
}
