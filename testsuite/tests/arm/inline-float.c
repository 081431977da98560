// Where float operations are inline, and what fast-math may and may not do with the values that it unpacks.
// RUN: minicc -target arm -O2 -S %s -o - | FileCheck %s
// RUN: minicc -target arm -Os -S %s -o - | FileCheck %s -check-prefix=SMALL -implicit-check-not=clz
// RUN: minicc -target arm -Oz -S %s -o - | FileCheck %s -check-prefix=SMALL -implicit-check-not=clz
// RUN: minicc -target arm -O2 -ffast-math -S %s -o - | FileCheck %s -check-prefix=FAST
// RUN: run-arm %s
// RUN: run-arm %s -ffast-math
#include <stdint.h>
#define APART __attribute__((noinline))

// CHECK-LABEL: once:
// CHECK-NOT: umull
// CHECK: __aeabi_fmul
APART float once(float a, float b) { return a * b; }

// The calls for rare operands come after the return.
// CHECK-LABEL: dot:
// CHECK-NOT: __aeabi
// CHECK: umull
// CHECK-NOT: __aeabi
// CHECK: pop
// CHECK: bl __aeabi_f
// SMALL-LABEL: dot:
// SMALL: bl __aeabi_fmul
// SMALL: bl __aeabi_fadd
// FAST-LABEL: dot:
// FAST-NOT: __aeabi
// FAST-LABEL: squared:
APART float dot(float sum, const float *a, const float *b, int n) {
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}

// An unpacked exponent doubles each time round, and must not wrap.
APART float squared(float x, int times) {
    for (int i = 0; i < times; i++) x = x * x;
    return x;
}

static uint32_t bits(float x) { return (union { float x; uint32_t bits; }){x}.bits; }
static float number(uint32_t bits) { return (union { uint32_t bits; float x; }){bits}.x; }

// A value that no operation touches keeps every bit.
APART static int passes_through(uint32_t it) { return bits(dot(number(it), 0, 0, 0)) == it && bits(squared(number(it), 0)) == it; }

// CHECK-LABEL: main:
int main(void) {
    const float a[] = {1.5f, 0, 0x1p-140f, -2}, b[] = {2, 7, 0x1p+120f, 1.5f}, least = 0x1p-149f;
    return !(once(3, 0.5f) == 1.5f && dot(0, a, b, 4) == 0x1p-20f && bits(dot(least, &least, &b[0], 1)) == 3 &&
             bits(squared(0.5f, 100)) == 0 && bits(squared(0, 100)) == 0 && squared(-1, 100) == 1 &&
             passes_through(0x80000000) && passes_through(0x7f800001) && passes_through(0xff800000));
}
