// RUN: minicc -O2 -emit-ir -verify-each %s | FileCheck %s -check-prefixes=CHECK,TYPES
// RUN: minicc -O2 -emit-ir -fno-strict-aliasing %s | FileCheck %s -check-prefixes=CHECK,PUNS
// RUN: for excuse in 'typedef int __attribute__((may_alias)) any;' '_Pragma("GCC optimize \"no-strict-aliasing\"")' \
// RUN:     '__attribute__((optimize("no-strict-aliasing"))) void other(void);'; do \
// RUN:   minicc -O2 -emit-ir "-DEXCUSE=$excuse" %s | FileCheck %s -check-prefixes=CHECK,PUNS || exit; done
// RUN: run-arm %s
#include <string.h>
#ifdef EXCUSE
EXCUSE
#endif
#define APART __attribute__((noinline))

// CHECK-LABEL: function @other_type
// TYPES: return i32 1
// PUNS: load
APART int other_type(int *p, float *q) { return *p = 1, *q = 2, *p; }

// CHECK-LABEL: function @restricted
// CHECK: return i32 1
APART int restricted(int *restrict p, int *q) { return *p = 1, *q = 2, *p; }

int *leaked;

// The second pointer is based on the first, by way of memory.
// CHECK-LABEL: function @restricted_and_leaked
// CHECK: load
APART int restricted_and_leaked(int *restrict p, int **where) { return leaked = p, *p = 1, **where = 2, *p; }

// CHECK-LABEL: function @other_sign
// CHECK: load
APART int other_sign(int *p, unsigned *q) { return *p = 1, *q = 2, *p; }

union word { int bits; float number; };

// CHECK-LABEL: function @through_unions
// CHECK: load
APART int through_unions(union word *p, union word *q) { return p->bits = 1, q->number = 2, p->bits; }

// CHECK-LABEL: function @through_bytes
// CHECK: load
APART int through_bytes(int *p, void *q) { return *p = 1, memcpy(q, &(float){2}, 4), *p; }

// The second store changes what the memory holds, so the first is not the last word.
APART void reused(int *p, float *q, int n) {
    for (int i = 0; i < n; i++) *q = i, *p = i;
}

// CHECK-LABEL: function @main
int main(void) {
    int x, y;
    float f;
    union word w;
    reused(&w.bits, &w.number, 4);
    return !(w.bits == 3 && other_type(&x, &f) == 1 && restricted(&x, &y) == 1 && restricted_and_leaked(&x, &leaked) == 2 &&
             other_sign(&x, (unsigned *)&x) == 2 && through_unions(&w, &w) == 0x40000000 && through_bytes(&x, &x) == 0x40000000);
}
