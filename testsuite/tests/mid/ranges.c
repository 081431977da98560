// RUN: minicc -O2 -emit-ir -verify-each %s | FileCheck %s
// RUN: run-arm %s
#include <limits.h>
#define APART __attribute__((noinline))

// CHECK-LABEL: function @counts_up
// CHECK-NOT: {{div|rem|i32 31}}
// CHECK-LABEL: function @tested
APART int counts_up(void) {
    int sum = 0;
    for (int i = 0; i < 1000; i++) sum += i / 8 + i % 2 + i % 10;
    return sum;
}

// CHECK-NOT: {{div|rem|i32 31}}
// CHECK-LABEL: function @stays_small
APART int tested(int x, volatile int *seen) {
    if (x >= 0 && x < 500) return *seen = x / 4 + x / 7;
    return -1;
}

// CHECK-NOT: {{div|rem}}
// CHECK-LABEL: function @wraps
APART int stays_small(const unsigned char *bytes, int n) {
    unsigned short sum = 0;
    while (n--) sum = (sum + *bytes++) % 255;
    return sum;
}

// With a step of 2, the counter can pass its bound and come round negative.
APART int wraps(int bound) {
    int last = 0, rounds = 0;
    for (int i = INT_MAX - 3; i < bound && rounds < 4; i += 2, rounds++) last = i / 4 + i % 3;
    return last;
}

APART int crosses_zero(void) {
    int hash = 0;
    for (int i = 40; i > -41; i--) hash = hash * 3 % 1009 + i / 4 + i % 5;
    return hash;
}

APART int failed_test(int x, volatile int *seen) {
    if ((unsigned)x + 3 > 9) return *seen = x / 2;
    return x % 4;
}

int main(void) {
    volatile int seen, four = 4, five = 5, hash = 0;
    for (int i = 40; i > -41; i--) hash = hash * 3 % 1009 + i / four + i % five;
    return !(counts_up() == 67000 && tested(499, &seen) == 195 && tested(-9, &seen) == -1 &&
             stays_small((unsigned char[]){254, 255, 3}, 3) == 2 && wraps(INT_MAX) == (INT_MIN + 2) / 4 + (INT_MIN + 2) % 3 &&
             crosses_zero() == hash && failed_test(-5, &seen) == -2 && failed_test(-3, &seen) == -3);
}
