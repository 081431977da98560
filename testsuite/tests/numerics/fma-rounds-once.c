// RUN: run-arm %s
// A fused multiply-add rounds once. Computing the _Float16 one in float, or the float one in
// double, rounds twice.
#include "check.h"

#define fma_h(a, b, c) ((_Float16)(__builtin_fmaf16(a, b, c)))
NOINLINE static _Float16 run_fma_h(volatile _Float16 va, volatile _Float16 vb, volatile _Float16 vc) {
  _Float16 a = va; _Float16 b = vb; _Float16 c = vc;
  return fma_h(a, b, c);
}

#define fma_f(a, b, c) ((float)(__builtin_fmaf(a, b, c)))
NOINLINE static float run_fma_f(volatile float va, volatile float vb, volatile float vc) {
  float a = va; float b = vb; float c = vc;
  return fma_f(a, b, c);
}

#define residual(a, b) ((double)(__builtin_fma(a, b, -(a * b))))
NOINLINE static double run_residual(volatile double va, volatile double vb) {
  double a = va; double b = vb;
  return residual(a, b);
}

int main(void) {
  BOTH(bits_h, 0x5000, fma_h, 0x1p+8f16, 0x1p+8f16, -0x1.ffcp+15f16);
  BOTH(bits_h, 0x8000, fma_h, -0.0f16, 0x1p+0f16, -0.0f16);
  BOTH(bits_h, 0xe8e1, fma_h, 0x1.98p+5f16, -0x1.88p+5f16, 0x1.8p-22f16);
  BOTH(bits_h, 0xf291, fma_h, -0x1.c8p+6f16, 0x1.d8p+6f16, 0x1.8p-23f16);
  BOTH(bits_h, 0x6e47, fma_h, 0x1.98p+5f16, 0x1.f8p+6f16, 0x1p-23f16);
  BOTH(bits_h, 0x715d, fma_h, -0x1.68p+6f16, -0x1.e8p+6f16, 0x1p-23f16);
  BOTH(bits_f, 0x7f7fffff, fma_f, 0x1.fffffep+127f, 0x1p+1f, -0x1.fffffep+127f);
  BOTH(bits_f, 0xc1266a81, fma_f, -0x1.8f7p+0f, 0x1.aaap+2f, 0x1.e501b6p-70f);
  BOTH(bits_f, 0xc2144887, fma_f, -0x1.7c7p+4f, 0x1.8f2p+0f, 0x1.70071ap-78f);
  BOTH(bits_f, 0xc3830c6b, fma_f, 0x1.9d1p+3f, -0x1.44ep+4f, 0x1.0b2c36p-73f);
  BOTH(bits_d, 0x3cc1bd2c968b5310, residual, 0x1.23b14099e6157p+3, -0x1.8056d5ff83e92p+1);
  BOTH(bits_d, 0xbd078943653709a8, residual, -0x1.c9e72fb542026p+4, 0x1.cdc36cd53c297p+3);
  return failures != 0;
}
