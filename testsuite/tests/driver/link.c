// One program from every kind of input.
// REQUIRES: arm

// RUN: for part in a b c d e; do echo "int $part(void) { return '$part'; }" > $part.c; done
// RUN: minicc -E a.c -o a.i && minicc -emit-ir b.c -o b.ir && minicc -S c.c && minicc -c d.c e.c
// RUN: mkdir lib && arm-linux-gnueabi-ar rcs lib/libe.a e.o
// RUN: minicc %s a.i b.ir c.s d.o -L lib -le -static -Wl,--gc-sections,-Map=map && grep -q libminicc.a map
// RUN: (qemu-arm a.out one || echo "status $?") | FileCheck %s
// RUN: (minicc --run %s a.c b.c c.c d.c lib/libe.a -- one || echo "status $?") | FileCheck %s
// CHECK: abcde one
// CHECK-NEXT: status 2

// A failed link says why, and keeps the earlier program.
// RUN: cp a.out earlier && not minicc %s 2>&1 | grep 'undefined reference' && cmp a.out earlier
// RUN: not minicc %s a.c b.c c.c d.o e.o -o d.o 2>&1 | grep 'would overwrite'

#include <stdio.h>

int a(void), b(void), c(void), d(void), e(void);

int main(int argc, char **argv) {
    printf("%c%c%c%c%c %s\n", a(), b(), c(), d(), e(), argv[1]);
    return argc;
}
