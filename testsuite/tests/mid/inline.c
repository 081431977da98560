// RUN: minicc -O2 -emit-ir -verify-each %s | FileCheck %s -implicit-check-not=@small -implicit-check-not=@forced
// RUN: minicc -O0 -emit-ir -verify-each %s | FileCheck %s -check-prefix=O0 -implicit-check-not=@forced
// RUN: run-arm %s

struct pair { int a, b; };

// It changes its own copy of the argument.
static int small(struct pair p) { return p.a += p.b; }
static inline __attribute__((always_inline)) int forced(int x) { return x + 1; }
__attribute__((noinline)) static int refused(int x) { return x + 2; }
__attribute__((weak)) int replaceable(int x) { return x + 3; }
static int recursive(int n) { return n ? n + recursive(n - 1) : 0; }

// CHECK-LABEL: function @main
// CHECK-DAG: call @refused
// CHECK-DAG: call @replaceable
// CHECK-DAG: call @recursive
// O0-LABEL: function @main
// O0: call @small
int main(void) {
    struct pair p = {1, 2};
    int sum = small(p) + small(p) + forced(0) + refused(0) + replaceable(0) + recursive(3);
    return sum != 18 || p.a != 1;
}
