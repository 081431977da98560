// RUN: run-arm %s
// By default a product is rounded before it is added, in the constant folder as well as in
// generated code.
#include "check.h"

static inline float madd(float a, float b, float c) {
  return a * b + c;
}
NOINLINE static float run_madd(volatile float va, volatile float vb, volatile float vc) {
  float a = va; float b = vb; float c = vc;
  return madd(a, b, c);
}

static inline _Float16 madd_h(_Float16 a, _Float16 b, _Float16 c) {
  return a * b + c;
}
NOINLINE static _Float16 run_madd_h(volatile _Float16 va, volatile _Float16 vb, volatile _Float16 vc) {
  _Float16 a = va; _Float16 b = vb; _Float16 c = vc;
  return madd_h(a, b, c);
}

static inline double cross(double a, double b, double c, double d) {
  return a * b - c * d;
}
NOINLINE static double run_cross(volatile double va, volatile double vb, volatile double vc, volatile double vd) {
  double a = va; double b = vb; double c = vc; double d = vd;
  return cross(a, b, c, d);
}

static inline double staged(double a, double b, double c) {
  double p = a * b;
  return c - p;
}
NOINLINE static double run_staged(volatile double va, volatile double vb, volatile double vc) {
  double a = va; double b = vb; double c = vc;
  return staged(a, b, c);
}

int main(void) {
  BOTH(bits_f, 0x7f800000, madd, 0x1.fffffep+127f, 0x1p+1f, -0x1.fffffep+127f);
  BOTH(bits_f, 0x3e88b5d0, madd, -0x1.571036p+1f, -0x1.07aec8p+0f, -0x1.3f2e6cp+1f);
  BOTH(bits_f, 0xbe98e9d8, madd, 0x1.4c4ffap+0f, 0x1.f8c458p+0f, -0x1.6dd8ap+1f);
  BOTH(bits_h, 0xc0a3, madd_h, -0x1.bfcp+0f16, 0x1.2b8p+0f16, -0x1.158p-2f16);
  BOTH(bits_h, 0xb5b0, madd_h, -0x1.204p+1f16, 0x1.804p-1f16, 0x1.55cp+0f16);
  BOTH(bits_d, 0x0000000000000000, cross, 0x1.999999999999ap-4, 0x1.6666666666666p-1, 0x1.6666666666666p-1, 0x1.999999999999ap-4);
  BOTH(bits_d, 0x3ff3bfadec1287be, cross, -0x1.312467b5d2eeep+0, 0x1.383e3c0ded30bp+1, -0x1.f8a5644d6ede3p-1, 0x1.0cf2e8c11a92p+2);
  BOTH(bits_d, 0xbfcf76bf47c9d450, cross, -0x1.340e9288569a7p-2, -0x1.92d7982cd7f8ep+1, -0x1.5d827a2210637p+1, -0x1.bf3f580d94661p-2);
  BOTH(bits_d, 0xc0188f895ed811f4, staged, -0x1.7c5f5b523eacep+1, -0x1.b5e7760ccdca4p-1, -0x1.cc9dd3b01efa1p+1);
  BOTH(bits_d, 0x3fc93513ba73d050, staged, -0x1.6ca9acef51f68p+0, 0x1.6d6890766fccdp+1, -0x1.ef4dca8d2c031p+1);
  return failures != 0;
}
