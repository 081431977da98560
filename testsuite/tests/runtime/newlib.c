// On bare metal the library links beside newlib and libgcc, and it is ours that gets used.
// REQUIRES: arm-none-eabi-gcc

// RUN: minicc -target thumbv7m-none-eabi -O2 %s -lm --specs=nosys.specs -Wl,-y,__aeabi_dsub,-y,__aeabi_dmul 2>&1 \
// RUN:   | grep definition | FileCheck %s --implicit-check-not=libgcc
// CHECK-DAG: libminicc.a(fast-double.o): definition of __aeabi_dsub
// CHECK-DAG: libminicc.a(fast-double.o): definition of __aeabi_dmul

#include <math.h>
#include <stdio.h>

int main(int argc, char **argv) { return printf("%f\n", sin(argc) - 1); }
