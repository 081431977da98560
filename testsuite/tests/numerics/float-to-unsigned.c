// RUN: run-arm %s
// Conversion to an integer truncates toward zero and covers the whole unsigned range, above
// the signed maximum too. Every operand here is in range.
#include "check.h"

#define f_u32(x) ((uint32_t)(x))
NOINLINE static uint32_t run_f_u32(volatile float vx) {
  float x = vx;
  return f_u32(x);
}

#define d_u32(x) ((uint32_t)(x))
NOINLINE static uint32_t run_d_u32(volatile double vx) {
  double x = vx;
  return d_u32(x);
}

#define f_u64(x) ((uint64_t)(x))
NOINLINE static uint64_t run_f_u64(volatile float vx) {
  float x = vx;
  return f_u64(x);
}

#define d_u64(x) ((uint64_t)(x))
NOINLINE static uint64_t run_d_u64(volatile double vx) {
  double x = vx;
  return d_u64(x);
}

#define d_s64(x) ((int64_t)(x))
NOINLINE static int64_t run_d_s64(volatile double vx) {
  double x = vx;
  return d_s64(x);
}

#define h_u16(x) ((uint16_t)(x))
NOINLINE static uint16_t run_h_u16(volatile _Float16 vx) {
  _Float16 x = vx;
  return h_u16(x);
}

#define h_s64(x) ((int64_t)(x))
NOINLINE static int64_t run_h_s64(volatile _Float16 vx) {
  _Float16 x = vx;
  return h_s64(x);
}

int main(void) {
  BOTH((uint32_t), 0x80000000, f_u32, 0x1p+31f);
  BOTH((uint32_t), 0xffffff00, f_u32, 0x1.fffffep+31f);
  BOTH((uint32_t), 0x00000000, f_u32, -0x1.8p-1f);
  BOTH((uint32_t), 0x00000000, f_u32, 0x1.ff7ceep-1f);
  BOTH((uint32_t), 0xffffffff, d_u32, 0x1.ffffffffccccdp+31);
  BOTH((uint32_t), 0x80000000, d_u32, 0x1.00000001p+31);
  BOTH((uint32_t), 0x7fffffff, d_u32, 0x1.fffffffff5c29p+30);
  BOTH((uint32_t), 0x00000000, d_u32, -0x1.ff7ced916872bp-1);
  BOTH((uint64_t), 0x8000000000000000, f_u64, 0x1p+63f);
  BOTH((uint64_t), 0xffffff0000000000, f_u64, 0x1.fffffep+63f);
  BOTH((uint64_t), 0x0000000100000000, f_u64, 0x1p+32f);
  BOTH((uint64_t), 0x0000000000003039, f_u64, 0x1.81cd6cp+13f);
  BOTH((uint64_t), 0x8000000000000800, d_u64, 0x1.0000000000001p+63);
  BOTH((uint64_t), 0xfffffffffffff800, d_u64, 0x1.fffffffffffffp+63);
  BOTH((uint64_t), 0x00000000ffffffff, d_u64, 0x1.ffffffff8p+31);
  BOTH((uint64_t), 0x0010000000000001, d_u64, 0x1.0000000000001p+52);
  BOTH((uint64_t), 0x0000000000000000, d_u64, -0x1p-1);
  BOTH((uint64_t), 0x8000000000000000, d_s64, -0x1p+63);
  BOTH((uint64_t), 0xffffffff00000000, d_s64, -0x1.000000008p+32);
  BOTH((uint64_t), 0x0000000000000000, d_s64, -0x1p-1);
  BOTH((uint64_t), 0xffffffffffffffff, d_s64, -0x1.8p+0);
  BOTH((uint32_t), 0x0000ffe0, h_u16, 0x1.ffcp+15f16);
  BOTH((uint32_t), 0x00008000, h_u16, 0x1p+15f16);
  BOTH((uint32_t), 0x00000000, h_u16, -0x1p-1f16);
  BOTH((uint64_t), 0xffffffffffff0020, h_s64, -0x1.ffcp+15f16);
  BOTH((uint64_t), 0x0000000000000002, h_s64, 0x1.4p+1f16);
  return failures != 0;
}
