// Line tables, on every target. They change no instruction, and nor does the rest of -g, except
// that at -O0 on ARM it keeps variables in memory.
// REQUIRES: arm, arm-none-eabi-gcc, llvm-mc

// RUN: mkdir 'odd "dir' && cp %s 'odd "dir/lines.c' && echo 'extern int outside; static inline int get(void) { return outside; }' > get.h
// RUN: for target in arm 'arm -fPIC -ffunction-sections' thumbv7m-none-eabi gpu 'gpu -mcpu=gfx1100'; do \
// RUN:   for options in '-O0 -g1' '-O1 -g' '-O2 -g' '-Os -g'; do \
// RUN:     minicc -target $target $options -I. -c odd*/lines.c -o with.o && \
// RUN:     minicc -target $target $options -g0 -I. -c odd*/lines.c -o without.o && \
// RUN:     diff <(llvm-readelf -x .text -x .text.sum with.o 2>&1 | grep 0x) <(llvm-readelf -x .text -x .text.sum without.o 2>&1 | grep 0x) && \
// RUN:     llvm-dwarfdump --verify with.o && llvm-dwarfdump --debug-line with.o | FileCheck %s || exit; \
// RUN:   done; \
// RUN: done
// RUN: llvm-readelf -S without.o | not grep debug

// CHECK-DAG: name: "lines.c"
// CHECK-DAG: name: "get.h"
#include "get.h"

int sum(const int *values, int count) {
    int total = get();
    for (int i = 0; i < count; i++)
        // CHECK-DAG: 0x{{[0-9a-f]+}} [[@LINE+1]] {{[0-9]+}} 1 {{.*}}is_stmt
        total += values[i];
    return total;
}

// Paths can be made the same wherever the build is.
// RUN: echo 'const char *file = __FILE__;' > file.c
// RUN: minicc -g -S $PWD/file.c -ffile-prefix-map=$PWD=/source && not grep -F "$PWD" file.s && grep -c /source/file.c file.s | grep 3

// IR text and assembly have lines too.
// RUN: minicc -I. -emit-ir %s -o sum.ir && minicc -g -S sum.ir -o - | grep '\.file.*1 "sum.ir"'
// RUN: printf '\n\nnop\n' > nop.S && minicc -g -c nop.S && llvm-dwarfdump --debug-line nop.o | grep nop.S

// Keeping variables in memory loses no warning, and is not done for the interpreter.
// RUN: echo 'int main(void) { for (;;) break; }' | minicc -g --interpret -
// RUN: echo 'int f(void) { int x; return x; }' | minicc -g -Wall -S - 2>&1 | grep 'is uninitialized'
