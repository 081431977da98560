// Optimized code reaches the same bits with one call, unless it is told to go through float.
// RUN: minicc -O2 -S %s -o - | FileCheck %s -implicit-check-not=h2f
// RUN: minicc -O2 -mhalf=promote -S %s -o - | FileCheck %s -check-prefix=PROMOTE -implicit-check-not=__minicc
// RUN: run-arm %s -mhalf=promote

// CHECK-LABEL: step:
// CHECK: bl __minicc_hmul
// CHECK: bl __minicc_hadd
// PROMOTE-LABEL: step:
// PROMOTE: bl __aeabi_fmul
// PROMOTE: bl __gnu_f2h_ieee
// PROMOTE: bl __aeabi_fadd
__attribute__((noinline)) half step(half a, half b) { return a * b + a; }

// CHECK-LABEL: less:
// CHECK-NOT: bl
// CHECK: .size
__attribute__((noinline)) int less(half a, half b) { return a < b; }

int main(void) { return !(step(2048, 0x1p-11f16) == 2048 && less(-1, 0) && !less(-0.0f16, 0)); }
