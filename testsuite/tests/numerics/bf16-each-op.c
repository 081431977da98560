// RUN: run-arm %s
// __bf16 is rounded to nearest even after every operation: not truncated, not kept as float,
// and subnormals are not flushed.
#include "check.h"

#define sum3(a, b, c) ((__bf16)(a + b + c))
NOINLINE static __bf16 run_sum3(volatile __bf16 va, volatile __bf16 vb, volatile __bf16 vc) {
  __bf16 a = va; __bf16 b = vb; __bf16 c = vc;
  return sum3(a, b, c);
}

#define muldiv(a, b, c) ((__bf16)(a * b / c))
NOINLINE static __bf16 run_muldiv(volatile __bf16 va, volatile __bf16 vb, volatile __bf16 vc) {
  __bf16 a = va; __bf16 b = vb; __bf16 c = vc;
  return muldiv(a, b, c);
}

#define widened(a, b) ((float)(a / b))
NOINLINE static float run_widened(volatile __bf16 va, volatile __bf16 vb) {
  __bf16 a = va; __bf16 b = vb;
  return widened(a, b);
}

int main(void) {
  BOTH(bits_b, 0x4380, sum3, (__bf16)0x1p+8f, (__bf16)0x1p+0f, (__bf16)0x1p+0f);
  BOTH(bits_b, 0x4382, sum3, (__bf16)0x1.02p+8f, (__bf16)0x1p+0f, (__bf16)0.0f);
  BOTH(bits_b, 0x402f, sum3, (__bf16)0x1.52p+2f, (__bf16)0x1.4ap-2f, (__bf16)-0x1.6ep+1f);
  BOTH(bits_b, 0x4011, sum3, (__bf16)0x1.74p+0f, (__bf16)0x1.e2p+0f, (__bf16)-0x1.14p+0f);
  BOTH(bits_b, 0xbfd7, sum3, (__bf16)-0x1.fap-1f, (__bf16)-0x1.84p-3f, (__bf16)-0x1.fep-2f);
  BOTH(bits_b, 0x0004, muldiv, (__bf16)0x1.8p-132f, (__bf16)0x1p-1f, (__bf16)0x1p-1f);
  BOTH(bits_b, 0x0040, muldiv, (__bf16)0x1.fcp-127f, (__bf16)0x1p+0f, (__bf16)0x1p+1f);
  BOTH(bits_b, 0x3fd4, muldiv, (__bf16)0x1.96p+4f, (__bf16)0x1.2cp-1f, (__bf16)0x1.2p+3f);
  BOTH(bits_b, 0xc00e, muldiv, (__bf16)0x1.cp+0f, (__bf16)0x1.dap+0f, (__bf16)-0x1.74p+0f);
  BOTH(bits_f, 0x3eab0000, widened, (__bf16)0x1p+0f, (__bf16)0x1.8p+1f);
  BOTH(bits_f, 0x3f2b0000, widened, (__bf16)0x1p+1f, (__bf16)0x1.8p+1f);
  return failures != 0;
}
