// The library can stand in for libgcc's routines under code from other compilers, beside glibc.
// libgcc's double subtraction misrounds when the exponents differ by 33, so the result tells whose ran.
// REQUIRES: arm

// RUN: arm-linux-gnueabi-gcc -O2 -mfp16-format=ieee -static %s "$(minicc -print-libgcc-file-name)" -lm -o by-gcc
// RUN: qemu-arm by-gcc | FileCheck %s
// RUN: clang -target arm-linux-gnueabi -mfloat-abi=soft -O2 -c %s -o by-clang.o
// RUN: minicc --run by-clang.o -lm | FileCheck %s
// RUN: run-arm %s | FileCheck %s

// Linking libgcc first takes its routines, and still gives no duplicate symbol.
// RUN: minicc by-clang.o -lm -lgcc -Wl,-u,__aeabi_d2h

// CHECK: 0x1.fffffffedcbaap-1 0x1.554p-2 1 -1234567890123 -2 0.479426

#include <math.h>
#include <stdio.h>

volatile double one = 1, tiny = 0x1.2345612345678p-33;
volatile float three = 3;
volatile long long big = -12345678901232, ten = 10;

int main(void) {
    _Float16 third = one / three;
    printf("%a %a %d %lld %lld %g\n", one - tiny, (double)third, tiny < three, big / ten, big % ten, sin(one / 2));
    return 0;
}
