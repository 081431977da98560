// RUN: run-arm %s -ffp-contract=fast
// A pragma that turns contraction off wins over the command line. Fusing needs the permission
// on both the multiplication and the addition.
#include "check.h"

static inline float stdc(float a, float b, float c) {
#pragma STDC FP_CONTRACT OFF
  return a * b + c;
}
NOINLINE static float run_stdc(volatile float va, volatile float vb, volatile float vc) {
  float a = va; float b = vb; float c = vc;
  return stdc(a, b, c);
}

static inline double product_only(double a, double b, double c) {
  double p;
  {
#pragma clang fp contract(off)
    p = a * b;
  }
  return p + c;
}
NOINLINE static double run_product_only(volatile double va, volatile double vb, volatile double vc) {
  double a = va; double b = vb; double c = vc;
  return product_only(a, b, c);
}

static inline double sum_only(double a, double b, double c) {
  double p = a * b;
  {
#pragma clang fp contract(off)
    return p - c;
  }
}
NOINLINE static double run_sum_only(volatile double va, volatile double vb, volatile double vc) {
  double a = va; double b = vb; double c = vc;
  return sum_only(a, b, c);
}

int main(void) {
  BOTH(bits_f, 0xc11376fb, stdc, 0x1.6dbde2p+1f, -0x1.b1a97cp+1f, 0x1.db4654p-2f);
  BOTH(bits_f, 0x3f8dbcc4, stdc, 0x1.4fe944p-2f, 0x1.9e49f2p+0f, 0x1.2724ecp-1f);
  BOTH(bits_d, 0x3fe11f7364ba3e90, product_only, 0x1.75871ff371d07p-1, 0x1.13ff243bc9b7ep-2, 0x1.5a9435b27df67p-2);
  BOTH(bits_d, 0x3fecabbd2004bdcc, product_only, 0x1.da09d73a54959p-2, -0x1.25319622a148dp+2, 0x1.82237f1cff7ccp+1);
  BOTH(bits_d, 0xc0333fdd6c367310, sum_only, 0x1.b93f3940c3d4dp+1, -0x1.ccb17275d1693p+2, -0x1.64278eb2c33bap+2);
  BOTH(bits_d, 0x403022dc5206956d, sum_only, 0x1.4b8380e2c03adp+2, 0x1.68c1c8f92711ep+1, -0x1.897d54e339b2fp+0);
  return failures != 0;
}
