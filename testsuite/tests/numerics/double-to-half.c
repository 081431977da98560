// RUN: run-arm %s
// double converts to _Float16 with one rounding. Going through float, or dropping the low
// word, turns a near tie into a tie.
#include "check.h"

#define narrow(x) ((_Float16)(x))
NOINLINE static _Float16 run_narrow(volatile double vx) {
  double x = vx;
  return narrow(x);
}

#define from_float(x) ((_Float16)(x))
NOINLINE static _Float16 run_from_float(volatile float vx) {
  float x = vx;
  return from_float(x);
}

int main(void) {
  BOTH(val_h, 0x7c00, narrow, 0x1.ffep+15);
  BOTH(val_h, 0x7bff, narrow, 0x1.ffdffffffffffp+15);
  BOTH(val_h, 0x0000, narrow, 0x1p-25);
  BOTH(val_h, 0x0001, narrow, 0x1.0000000000001p-25);
  BOTH(val_h, 0x0000, narrow, 0x1.56e1fc2f8f359p-997);
  BOTH(val_h, 0xfc00, narrow, -0x1.7e43c8800759cp+996);
  BOTH(val_h, 0x8000, narrow, -0.0);
  BOTH(val_h, 0x7e00, narrow, as_d(0x7ff0000000000001));
  BOTH(val_h, 0x308b, narrow, 0x1.22dffffffffffp-3);
  BOTH(val_h, 0x6a0b, narrow, 0x1.82a0000000001p+11);
  BOTH(val_h, 0x006b, narrow, 0x1.aa00000000001p-18);
  BOTH(val_h, 0x0031, narrow, 0x1.8bfffffffffffp-19);
  BOTH(val_h, 0x8003, narrow, -0x1.4000000000001p-23);
  BOTH(val_h, 0x8425, narrow, -0x1.0920000000001p-14);
  BOTH(val_h, 0x6800, from_float, 0x1.002p+11f);
  BOTH(val_h, 0x6802, from_float, 0x1.006p+11f);
  BOTH(val_h, 0x7c00, from_float, 0x1.ffep+15f);
  BOTH(val_h, 0x7bff, from_float, 0x1.ffdffep+15f);
  BOTH(val_h, 0x0000, from_float, 0x1p-25f);
  BOTH(val_h, 0x0001, from_float, 0x1.000002p-25f);
  BOTH(val_h, 0x0400, from_float, 0x1.ffcp-15f);
  BOTH(val_h, 0x7e00, from_float, as_f(0x7f800001));
  BOTH(val_h, 0x7e00, from_float, as_f(0xffffffff));
  return failures != 0;
}
