// RUN: run-arm %s
// With a NaN every comparison but != is false, so negating a comparison does not give the
// opposite comparison. Each result packs one bit per predicate.
#include "check.h"

#define cmp_h(a, b) ((uint32_t)((uint32_t)(a < b) << 0 | (uint32_t)(a <= b) << 1 | (uint32_t)(a > b) << 2 | (uint32_t)(a >= b) << 3 | (uint32_t)(a == b) << 4 | (uint32_t)(a != b) << 5 | (uint32_t)(!(a < b)) << 6 | (uint32_t)(!(a <= b)) << 7 | (uint32_t)(!(a > b)) << 8 | (uint32_t)(!(a >= b)) << 9 | (uint32_t)(a < b || a > b) << 10 | (uint32_t)(__builtin_isunordered(a, b)) << 11 | (uint32_t)(a == a) << 12 | (uint32_t)((_Bool)a) << 13))
NOINLINE static uint32_t run_cmp_h(volatile _Float16 va, volatile _Float16 vb) {
  _Float16 a = va; _Float16 b = vb;
  return cmp_h(a, b);
}

#define cmp_f(a, b) ((uint32_t)((uint32_t)(a < b) << 0 | (uint32_t)(a <= b) << 1 | (uint32_t)(a > b) << 2 | (uint32_t)(a >= b) << 3 | (uint32_t)(a == b) << 4 | (uint32_t)(a != b) << 5 | (uint32_t)(!(a < b)) << 6 | (uint32_t)(!(a <= b)) << 7 | (uint32_t)(!(a > b)) << 8 | (uint32_t)(!(a >= b)) << 9 | (uint32_t)(a < b || a > b) << 10 | (uint32_t)(__builtin_isunordered(a, b)) << 11 | (uint32_t)(a == a) << 12 | (uint32_t)((_Bool)a) << 13))
NOINLINE static uint32_t run_cmp_f(volatile float va, volatile float vb) {
  float a = va; float b = vb;
  return cmp_f(a, b);
}

#define cmp_d(a, b) ((uint32_t)((uint32_t)(a < b) << 0 | (uint32_t)(a <= b) << 1 | (uint32_t)(a > b) << 2 | (uint32_t)(a >= b) << 3 | (uint32_t)(a == b) << 4 | (uint32_t)(a != b) << 5 | (uint32_t)(!(a < b)) << 6 | (uint32_t)(!(a <= b)) << 7 | (uint32_t)(!(a > b)) << 8 | (uint32_t)(!(a >= b)) << 9 | (uint32_t)(a < b || a > b) << 10 | (uint32_t)(__builtin_isunordered(a, b)) << 11 | (uint32_t)(a == a) << 12 | (uint32_t)((_Bool)a) << 13))
NOINLINE static uint32_t run_cmp_d(volatile double va, volatile double vb) {
  double a = va; double b = vb;
  return cmp_d(a, b);
}

int main(void) {
  BOTH((uint32_t), 0x00002be0, cmp_h, as_h(0x7e03), 0x1p+0f16);
  BOTH((uint32_t), 0x00003be0, cmp_h, 0x1p+0f16, as_h(0xfe03));
  BOTH((uint32_t), 0x00002be0, cmp_h, as_h(0x7c05), as_h(0x7c05));
  BOTH((uint32_t), 0x0000115a, cmp_h, -0.0f16, 0.0f16);
  BOTH((uint32_t), 0x00003723, cmp_h, -0x1p+1f16, -0x1p+0f16);
  BOTH((uint32_t), 0x000034ec, cmp_h, 0x1p-24f16, 0.0f16);
  BOTH((uint32_t), 0x0000315a, cmp_h, as_h(0x7c00), as_h(0x7c00));
  BOTH((uint32_t), 0x00002be0, cmp_f, as_f(0x7fc00003), 0x1p+0f);
  BOTH((uint32_t), 0x00003be0, cmp_f, 0x1p+0f, as_f(0xffc00003));
  BOTH((uint32_t), 0x00002be0, cmp_f, as_f(0x7f800005), as_f(0x7f800005));
  BOTH((uint32_t), 0x0000115a, cmp_f, -0.0f, 0.0f);
  BOTH((uint32_t), 0x00003723, cmp_f, -0x1p+1f, -0x1p+0f);
  BOTH((uint32_t), 0x000034ec, cmp_f, 0x1p-149f, 0.0f);
  BOTH((uint32_t), 0x0000315a, cmp_f, as_f(0x7f800000), as_f(0x7f800000));
  BOTH((uint32_t), 0x00002be0, cmp_d, as_d(0x7ff8000000000003), 0x1p+0);
  BOTH((uint32_t), 0x00003be0, cmp_d, 0x1p+0, as_d(0xfff8000000000003));
  BOTH((uint32_t), 0x00002be0, cmp_d, as_d(0x7ff0000000000005), as_d(0x7ff0000000000005));
  BOTH((uint32_t), 0x0000115a, cmp_d, -0.0, 0.0);
  BOTH((uint32_t), 0x00003723, cmp_d, -0x1p+1, -0x1p+0);
  BOTH((uint32_t), 0x000034ec, cmp_d, 0x0.0000000000001p-1022, 0.0);
  BOTH((uint32_t), 0x0000315a, cmp_d, as_d(0x7ff0000000000000), as_d(0x7ff0000000000000));
  return failures != 0;
}
