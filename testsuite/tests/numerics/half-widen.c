// RUN: run-arm %s
// Widening reads exactly 16 bits, whatever the rest of the register holds, and happens exactly
// once. The sweep covers every _Float16 encoding.
#include "check.h"

#define low(w) ((float)as_h((uint16_t)(w)))
NOINLINE static float run_low(volatile uint32_t w) { return low(w); }
#define high(w) ((double)as_h((uint16_t)((int32_t)(w) >> 16)))
NOINLINE static double run_high(volatile uint32_t w) { return high(w); }
static volatile uint32_t count = 65536;

int main(void) {
  BOTH(bits_f, 0x3f800000, low, 0xdead3c00u);
  BOTH(bits_d, 0x3ff0000000000000, high, 0x3c00deadu);
  BOTH(bits_f, 0x33800000, low, 0xffff0001u);
  BOTH(bits_d, 0x3e70000000000000, high, 0x0001ffffu);
  BOTH(bits_f, 0x80000000, low, 0x00018000u);
  BOTH(bits_d, 0x8000000000000000, high, 0x80000001u);
  BOTH(bits_f, 0x387fc000, low, 0x7fff03ffu);
  BOTH(bits_d, 0x3f0ff80000000000, high, 0x03ff7fffu);
  BOTH(bits_f, 0xc77fe000, low, 0x8000fbffu);
  BOTH(bits_d, 0xc0effc0000000000, high, 0xfbff8000u);
  BOTH(bits_f, 0x00000000, low, 0x12340000u);
  BOTH(bits_d, 0x0000000000000000, high, 0x00001234u);
  uint32_t as_float = 2166136261u, as_double = 2166136261u, changed = 0;
  for (uint32_t i = 0, n = count; i < n; i++) {
    volatile float f = as_h((uint16_t)i);
    as_float = as_float * 31 + val_f(f);
    as_double = as_double * 31 + (uint32_t)(val_d(as_h((uint16_t)i)) >> 32);
    changed += val_h((_Float16)f) != val_h(as_h((uint16_t)i));
  }
  CHECK(as_float, 0x897c9dc5);
  CHECK(as_double, 0x97dc9dc5);
  CHECK(changed, 0);
  return failures != 0;
}
