// A file with many float operations has only those inline that the most loops surround.
// RUN: minicc -target arm -O2 -S %s -o - | FileCheck %s
// RUN: run-arm %s
#define FOUR(step) step step step step
#define SHALLOW(name)                                                  \
    __attribute__((noinline)) float name(float x, int n) {             \
        for (int i = 0; i < n; i++) { FOUR(FOUR(FOUR(x = x * x;))) }   \
        return x;                                                      \
    }
SHALLOW(first) SHALLOW(second) SHALLOW(third)

// CHECK-LABEL: last:
// CHECK-NOT: umull
// CHECK-LABEL: callee:
SHALLOW(last)

// CHECK: umull
// CHECK-LABEL: main:
__attribute__((noinline)) float callee(float x, float y) { return x * y; }

int main(void) {
    volatile int rounds = 2;
    float x = first(1, 1) + second(-1, 1) + third(0.5f, 1) + last(1, 2);
    for (int i = 0; i < rounds; i++)
        for (int j = 0; j < rounds; j++) x = callee(x, 2);
    return x != 48;
}
