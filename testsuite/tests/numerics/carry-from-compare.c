// RUN: run-arm %s
// A comparison added to an integer may become a carry. Zero extension adds 1 and sign
// extension subtracts 1; subtraction swaps the two.
#include "check.h"

#define add_zext(x, a, b) ((uint32_t)(x + (a > b)))
NOINLINE static uint32_t run_add_zext(volatile uint32_t vx, volatile uint32_t va, volatile uint32_t vb) {
  uint32_t x = vx; uint32_t a = va; uint32_t b = vb;
  return add_zext(x, a, b);
}

#define add_sext(x, a, b) ((uint32_t)(x + (a > b ? -1 : 0)))
NOINLINE static uint32_t run_add_sext(volatile uint32_t vx, volatile uint32_t va, volatile uint32_t vb) {
  uint32_t x = vx; uint32_t a = va; uint32_t b = vb;
  return add_sext(x, a, b);
}

#define sub_zext(x, a, b) ((uint32_t)(x - (a < b)))
NOINLINE static uint32_t run_sub_zext(volatile uint32_t vx, volatile int32_t va, volatile int32_t vb) {
  uint32_t x = vx; int32_t a = va; int32_t b = vb;
  return sub_zext(x, a, b);
}

#define sub_sext(x, a, b) ((uint32_t)(x - -(a <= b)))
NOINLINE static uint32_t run_sub_sext(volatile uint32_t vx, volatile int32_t va, volatile int32_t vb) {
  uint32_t x = vx; int32_t a = va; int32_t b = vb;
  return sub_sext(x, a, b);
}

#define add_float(x, a, b) ((uint32_t)(x + !(a >= b)))
NOINLINE static uint32_t run_add_float(volatile uint32_t vx, volatile float va, volatile float vb) {
  uint32_t x = vx; float a = va; float b = vb;
  return add_float(x, a, b);
}

#define wide_zext(x, a, b) ((uint64_t)(x + (a != b)))
NOINLINE static uint64_t run_wide_zext(volatile uint64_t vx, volatile uint32_t va, volatile uint32_t vb) {
  uint64_t x = vx; uint32_t a = va; uint32_t b = vb;
  return wide_zext(x, a, b);
}

#define wide_sext(x, a, b) ((uint64_t)(x + -(a == b)))
NOINLINE static uint64_t run_wide_sext(volatile uint64_t vx, volatile uint32_t va, volatile uint32_t vb) {
  uint64_t x = vx; uint32_t a = va; uint32_t b = vb;
  return wide_sext(x, a, b);
}

#define mask32(x, a, b) ((uint64_t)(x + (uint32_t)-(a < b)))
NOINLINE static uint64_t run_mask32(volatile uint64_t vx, volatile uint32_t va, volatile uint32_t vb) {
  uint64_t x = vx; uint32_t a = va; uint32_t b = vb;
  return mask32(x, a, b);
}

int main(void) {
  BOTH((uint32_t), 0x0000000b, add_zext, 0xau, 0x2u, 0x1u);
  BOTH((uint32_t), 0x0000000a, add_zext, 0xau, 0x1u, 0x2u);
  BOTH((uint32_t), 0x00000000, add_zext, 0xffffffffu, 0x80000000u, 0x1u);
  BOTH((uint32_t), 0x00000000, add_zext, 0x0u, 0x7u, 0x7u);
  BOTH((uint32_t), 0x00000009, add_sext, 0xau, 0x2u, 0x1u);
  BOTH((uint32_t), 0x0000000a, add_sext, 0xau, 0x1u, 0x2u);
  BOTH((uint32_t), 0xffffffff, add_sext, 0x0u, 0x1u, 0x0u);
  BOTH((uint32_t), 0x0000000a, sub_zext, 0xau, 2, 1);
  BOTH((uint32_t), 0x00000009, sub_zext, 0xau, 1, 2);
  BOTH((uint32_t), 0xfffffffe, sub_zext, 0xffffffffu, INT32_MIN, 1);
  BOTH((uint32_t), 0x00000000, sub_zext, 0x0u, 7, 7);
  BOTH((uint32_t), 0x0000000a, sub_sext, 0xau, 2, 1);
  BOTH((uint32_t), 0x0000000b, sub_sext, 0xau, 1, 2);
  BOTH((uint32_t), 0x00000000, sub_sext, 0xffffffffu, INT32_MIN, 1);
  BOTH((uint32_t), 0x00000001, sub_sext, 0x0u, 7, 7);
  BOTH((uint32_t), 0x00000002, add_float, 0x1u, as_f(0x7fc00003), 0.0f);
  BOTH((uint32_t), 0x00000001, add_float, 0x1u, 0.0f, 0.0f);
  BOTH((uint32_t), 0x00000002, add_float, 0x1u, -0x1p+0f, 0.0f);
  BOTH((uint64_t), 0x0000000100000000, wide_zext, 0xffffffffull, 0x1u, 0x0u);
  BOTH((uint64_t), 0x00000000ffffffff, wide_zext, 0xffffffffull, 0x1u, 0x1u);
  BOTH((uint64_t), 0x00000000ffffffff, wide_sext, 0x100000000ull, 0x1u, 0x1u);
  BOTH((uint64_t), 0x0000000100000000, wide_sext, 0x100000000ull, 0x1u, 0x0u);
  BOTH((uint64_t), 0x0000000100000000, mask32, 0x1ull, 0x0u, 0x1u);
  BOTH((uint64_t), 0x0000000000000001, mask32, 0x1ull, 0x1u, 0x0u);
  return failures != 0;
}
