// RUN: minicc -target gpu -S -verify-each %s -o - | FileCheck %s
// RUN: minicc -target gpu -mcpu=gfx1100 -S -verify-each %s -o - | FileCheck %s -check-prefix=WAVE32

// All lanes agree, so this is an ordinary branch.
// CHECK-LABEL: uniform:
// CHECK-NOT: exec
// CHECK: s_cbranch_scc
// CHECK-NOT: exec
// CHECK: .size
__global__ void uniform(int n, int *out) {
    if (n > 3) out[threadIdx.x] = n;
}

// The lanes meet again after the `if`, under the mask that was saved before it.
// CHECK-LABEL: divergent:
// CHECK: s_and_saveexec_b64 [[SAVED:s\[[0-9:]+\]]]
// CHECK-NEXT: s_cbranch_execz
// CHECK: s_mov_b64 exec, [[SAVED]]
// CHECK: global_store
// WAVE32-LABEL: divergent:
// WAVE32: s_and_saveexec_b32 [[SAVED:s[0-9]+]]
// WAVE32: s_mov_b32 exec_lo, [[SAVED]]
__global__ void divergent(int *out) {
    if (threadIdx.x < 5) out[threadIdx.x] = 1;
    out[threadIdx.x + 64] = 2;
}

// The counter is the same for all lanes still in the loop, but each keeps the value that it left with.
// CHECK-LABEL: leaves_at_different_times:
// CHECK: s_add_u32 [[COUNT:s[0-9]+]], [[COUNT]], 1
// CHECK: v_mov_b32 {{v[0-9]+}}, [[COUNT]]
// CHECK: s_cbranch_execnz
__global__ void leaves_at_different_times(float *x, int *out) {
    int steps = 0;
    float value = x[threadIdx.x];
    do steps++;
    while ((value *= 3) < 100);
    out[threadIdx.x] = steps;
}
