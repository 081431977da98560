// RUN: run-arm %s
// 64-bit shifts, comparisons, multiplication and division built from 32-bit words.
#include "check.h"

#define shl(x, n) ((uint64_t)(x << n))
NOINLINE static uint64_t run_shl(volatile uint64_t vx, volatile int32_t vn) {
  uint64_t x = vx; int32_t n = vn;
  return shl(x, n);
}

#define lshr(x, n) ((uint64_t)(x >> n))
NOINLINE static uint64_t run_lshr(volatile uint64_t vx, volatile int32_t vn) {
  uint64_t x = vx; int32_t n = vn;
  return lshr(x, n);
}

#define ashr(x, n) ((int64_t)(x >> n))
NOINLINE static int64_t run_ashr(volatile int64_t vx, volatile int32_t vn) {
  int64_t x = vx; int32_t n = vn;
  return ashr(x, n);
}

#define scmp(a, b) ((int32_t)((a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a == b)))
NOINLINE static int32_t run_scmp(volatile int64_t va, volatile int64_t vb) {
  int64_t a = va; int64_t b = vb;
  return scmp(a, b);
}

#define ucmp(a, b) ((int32_t)((a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a == b)))
NOINLINE static int32_t run_ucmp(volatile uint64_t va, volatile uint64_t vb) {
  uint64_t a = va; uint64_t b = vb;
  return ucmp(a, b);
}

#define mul(a, b) ((uint64_t)(a * b))
NOINLINE static uint64_t run_mul(volatile uint64_t va, volatile uint64_t vb) {
  uint64_t a = va; uint64_t b = vb;
  return mul(a, b);
}

#define sdiv(a, b) ((int64_t)(a / b))
NOINLINE static int64_t run_sdiv(volatile int64_t va, volatile int64_t vb) {
  int64_t a = va; int64_t b = vb;
  return sdiv(a, b);
}

#define srem(a, b) ((int64_t)(a % b))
NOINLINE static int64_t run_srem(volatile int64_t va, volatile int64_t vb) {
  int64_t a = va; int64_t b = vb;
  return srem(a, b);
}

#define udiv(a, b) ((uint64_t)(a / b))
NOINLINE static uint64_t run_udiv(volatile uint64_t va, volatile uint64_t vb) {
  uint64_t a = va; uint64_t b = vb;
  return udiv(a, b);
}

#define urem(a, b) ((uint64_t)(a % b))
NOINLINE static uint64_t run_urem(volatile uint64_t va, volatile uint64_t vb) {
  uint64_t a = va; uint64_t b = vb;
  return urem(a, b);
}

int main(void) {
  BOTH((uint64_t), 0x8badf00d9e3779b1, shl, 0x8badf00d9e3779b1ull, 0);
  BOTH((uint64_t), 0x175be01b3c6ef362, shl, 0x8badf00d9e3779b1ull, 1);
  BOTH((uint64_t), 0xcf1bbcd880000000, shl, 0x8badf00d9e3779b1ull, 31);
  BOTH((uint64_t), 0x9e3779b100000000, shl, 0x8badf00d9e3779b1ull, 32);
  BOTH((uint64_t), 0x3c6ef36200000000, shl, 0x8badf00d9e3779b1ull, 33);
  BOTH((uint64_t), 0x8000000000000000, shl, 0x8badf00d9e3779b1ull, 63);
  BOTH((uint64_t), 0x8badf00d9e3779b1, lshr, 0x8badf00d9e3779b1ull, 0);
  BOTH((uint64_t), 0x45d6f806cf1bbcd8, lshr, 0x8badf00d9e3779b1ull, 1);
  BOTH((uint64_t), 0x00000001175be01b, lshr, 0x8badf00d9e3779b1ull, 31);
  BOTH((uint64_t), 0x000000008badf00d, lshr, 0x8badf00d9e3779b1ull, 32);
  BOTH((uint64_t), 0x0000000045d6f806, lshr, 0x8badf00d9e3779b1ull, 33);
  BOTH((uint64_t), 0x0000000000000001, lshr, 0x8badf00d9e3779b1ull, 63);
  BOTH((uint64_t), 0x8badf00d9e3779b1, ashr, -8381779390186948175ll, 0);
  BOTH((uint64_t), 0xc5d6f806cf1bbcd8, ashr, -8381779390186948175ll, 1);
  BOTH((uint64_t), 0xffffffff175be01b, ashr, -8381779390186948175ll, 31);
  BOTH((uint64_t), 0xffffffff8badf00d, ashr, -8381779390186948175ll, 32);
  BOTH((uint64_t), 0xffffffffc5d6f806, ashr, -8381779390186948175ll, 33);
  BOTH((uint64_t), 0xffffffffffffffff, ashr, -8381779390186948175ll, 63);
  BOTH((uint32_t), 0x00000004, scmp, 2147483648ll, 1ll);
  BOTH((uint32_t), 0x00000004, scmp, 4294967296ll, 4294967295ll);
  BOTH((uint32_t), 0x00000003, scmp, -1ll, 0ll);
  BOTH((uint32_t), 0x00000003, scmp, INT64_MIN, 9223372036854775807ll);
  BOTH((uint32_t), 0x00000003, scmp, 21474836481ll, 25769803777ll);
  BOTH((uint32_t), 0x0000000a, scmp, -4294967296ll, -4294967296ll);
  BOTH((uint32_t), 0x00000004, ucmp, 0x80000000ull, 0x1ull);
  BOTH((uint32_t), 0x00000004, ucmp, 0x100000000ull, 0xffffffffull);
  BOTH((uint32_t), 0x00000004, ucmp, 0xffffffffffffffffull, 0x0ull);
  BOTH((uint32_t), 0x00000004, ucmp, 0x8000000000000000ull, 0x7fffffffffffffffull);
  BOTH((uint32_t), 0x00000003, ucmp, 0x500000001ull, 0x600000001ull);
  BOTH((uint32_t), 0x0000000a, ucmp, 0xffffffff00000000ull, 0xffffffff00000000ull);
  BOTH((uint64_t), 0xfffffffe00000001, mul, 0xffffffffull, 0xffffffffull);
  BOTH((uint64_t), 0x26d0c235ffe6cc61, mul, 0x8badf00d9e3779b1ull, 0x8badf00d9e3779b1ull);
  BOTH((uint64_t), 0xd939faaf34bd2891, sdiv, -8381779390186948175ll, 3ll);
  BOTH((uint64_t), 0xffffffff8badf00f, sdiv, -8381779390186948175ll, 4294967297ll);
  BOTH((uint64_t), 0x0000000000000000, sdiv, -7ll, 1099511627776ll);
  BOTH((uint64_t), 0xffffffff80000000, sdiv, 4611686018427387909ll, -2147483648ll);
  BOTH((uint64_t), 0x0000000000000001, sdiv, INT64_MIN, INT64_MIN);
  BOTH((uint64_t), 0xfffffffffffffffe, srem, -8381779390186948175ll, 3ll);
  BOTH((uint64_t), 0xffffffff128989a2, srem, -8381779390186948175ll, 4294967297ll);
  BOTH((uint64_t), 0xfffffffffffffff9, srem, -7ll, 1099511627776ll);
  BOTH((uint64_t), 0x0000000000000005, srem, 4611686018427387909ll, -2147483648ll);
  BOTH((uint64_t), 0x0000000000000000, srem, INT64_MIN, INT64_MIN);
  BOTH((uint64_t), 0x2e8f50048a127de5, udiv, 0x8badf00d9e3779b1ull, 0x3ull);
  BOTH((uint64_t), 0x000000008badf00d, udiv, 0x8badf00d9e3779b1ull, 0x100000001ull);
  BOTH((uint64_t), 0x0000000000ffffff, udiv, 0xfffffffffffffff9ull, 0x10000000000ull);
  BOTH((uint64_t), 0x0000000000000000, udiv, 0x4000000000000005ull, 0xffffffff80000000ull);
  BOTH((uint64_t), 0x0000000000000001, udiv, 0x8000000000000000ull, 0x8000000000000000ull);
  BOTH((uint64_t), 0x0000000000000002, urem, 0x8badf00d9e3779b1ull, 0x3ull);
  BOTH((uint64_t), 0x00000000128989a4, urem, 0x8badf00d9e3779b1ull, 0x100000001ull);
  BOTH((uint64_t), 0x000000fffffffff9, urem, 0xfffffffffffffff9ull, 0x10000000000ull);
  BOTH((uint64_t), 0x4000000000000005, urem, 0x4000000000000005ull, 0xffffffff80000000ull);
  BOTH((uint64_t), 0x0000000000000000, urem, 0x8000000000000000ull, 0x8000000000000000ull);
  return failures != 0;
}
