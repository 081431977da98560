// RUN: run-arm %s
// Soft-float products and quotients in the subnormal range are rounded once, at the subnormal
// position, with every lower bit taken into account.
#include "check.h"

#define div_f(a, b) ((float)(a / b))
NOINLINE static float run_div_f(volatile float va, volatile float vb) {
  float a = va; float b = vb;
  return div_f(a, b);
}

#define mul_f(a, b) ((float)(a * b))
NOINLINE static float run_mul_f(volatile float va, volatile float vb) {
  float a = va; float b = vb;
  return mul_f(a, b);
}

#define div_d(a, b) ((double)(a / b))
NOINLINE static double run_div_d(volatile double va, volatile double vb) {
  double a = va; double b = vb;
  return div_d(a, b);
}

#define mul_d(a, b) ((double)(a * b))
NOINLINE static double run_mul_d(volatile double va, volatile double vb) {
  double a = va; double b = vb;
  return mul_d(a, b);
}

int main(void) {
  BOTH(bits_f, 0x8062ecd5, div_f, -0x1.50786cp-124f, 0x1.b35c9ap+2f);
  BOTH(bits_f, 0x80775c5d, div_f, -0x1.efd392p-124f, 0x1.09db5ep+3f);
  BOTH(bits_f, 0x8010a4d1, div_f, -0x1.cd97p-126f, 0x1.bbbc2p+3f);
  BOTH(bits_f, 0x00000000, div_f, 0x1p-149f, 0x1p+1f);
  BOTH(bits_f, 0x00000002, div_f, 0x1.8p-148f, 0x1p+1f);
  BOTH(bits_f, 0x00800000, div_f, 0x1.fffffep-126f, 0x1p+1f);
  BOTH(bits_f, 0x80000000, div_f, -0x1p-149f, 0x1.8p+1f);
  BOTH(bits_f, 0x3f36db6e, div_f, 0x1.4p-147f, 0x1.cp-147f);
  BOTH(bits_f, 0x7f800000, div_f, 0x1p+0f, 0x1p-149f);
  BOTH(bits_f, 0x001b9f6b, mul_f, 0x1.7b268cp-126f, 0x1.2a693ap-3f);
  BOTH(bits_f, 0x0031bdc7, mul_f, -0x1.8b1becp-124f, -0x1.01d4p-4f);
  BOTH(bits_f, 0x00649807, mul_f, -0x1.48838p-124f, -0x1.398edcp-3f);
  BOTH(bits_f, 0x00000000, mul_f, 0x1p-149f, 0x1p-1f);
  BOTH(bits_f, 0x00000002, mul_f, 0x1.8p-148f, 0x1p-1f);
  BOTH(bits_f, 0x00800000, mul_f, 0x1.fffffep-126f, 0x1p-1f);
  BOTH(bits_f, 0x80000000, mul_f, -0x1p-149f, 0x1.333334p-2f);
  BOTH(bits_f, 0x17118000, mul_f, 0x1.23p-141f, 0x1p+60f);
  BOTH(bits_d, 0x800b4c836cc319c5, div_d, -0x1.fe3e96a687ff8p-1021, 0x1.69455516c2db1p+2);
  BOTH(bits_d, 0x8005f33f3e67bff9, div_d, 0x1.874aea1b0082fp-1021, -0x1.070bb61c5d74cp+3);
  BOTH(bits_d, 0x000da52f2405076b, div_d, 0x1.63fc69ec8c074p-1020, 0x1.a16b0ed566f8dp+2);
  BOTH(bits_d, 0x0000000000000000, div_d, 0x0.0000000000001p-1022, 0x1p+1);
  BOTH(bits_d, 0x0000000000000002, div_d, 0x0.0000000000003p-1022, 0x1p+1);
  BOTH(bits_d, 0x0010000000000000, div_d, 0x1.fffffffffffffp-1022, 0x1p+1);
  BOTH(bits_d, 0x8000000000000000, div_d, -0x0.0000000000001p-1022, 0x1.8p+1);
  BOTH(bits_d, 0x3fe6db6db6db6db7, div_d, 0x0.0000000000005p-1022, 0x0.0000000000007p-1022);
  BOTH(bits_d, 0x7ff0000000000000, div_d, 0x1p+0, 0x0.0000000000001p-1022);
  BOTH(bits_d, 0x800975b720483757, mul_d, 0x1.49e223adfc6dfp-1021, -0x1.d5d502c11e25cp-3);
  BOTH(bits_d, 0x00095c8e6cbe59e9, mul_d, 0x1.e8446b7781f05p-1021, 0x1.3a2163e81aceap-3);
  BOTH(bits_d, 0x000b448630ac02ef, mul_d, 0x1.d558e79f6cb86p-1021, 0x1.89551facae0edp-3);
  BOTH(bits_d, 0x0000000000000000, mul_d, 0x0.0000000000001p-1022, 0x1p-1);
  BOTH(bits_d, 0x0000000000000002, mul_d, 0x0.0000000000003p-1022, 0x1p-1);
  BOTH(bits_d, 0x0010000000000000, mul_d, 0x1.fffffffffffffp-1022, 0x1p-1);
  BOTH(bits_d, 0x8000000000000000, mul_d, -0x0.0000000000001p-1022, 0x1.3333333333333p-2);
  BOTH(bits_d, 0x0112300000000000, mul_d, 0x0.0000000000123p-1022, 0x1p+60);
  return failures != 0;
}
