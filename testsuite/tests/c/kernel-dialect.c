// The dialect's names lie outside the file's scope, so a program may take or declare them.
// RUN: minicc -target gpu -emit-ir %s | FileCheck %s
_Static_assert(sizeof(long) == 8 && (char)-1 < 0 && _Alignof(float4) == 16, "");

// CHECK-LABEL: @min(
// CHECK: fmin
float min(float a, float b) { return fminf(a, b); }

static_assert(max(1.5f, 1) == 1.5f && sizeof max(1, sizeof 1) == 8 && max(-1, 2) == 2);

extern "C" {
int blockDim, atomicAdd;
float sqrtf(float);
}

// CHECK-LABEL: @kernel(
// CHECK-NOT: call
// CHECK: fsqrt
extern "C" __global__ void kernel(float *x) { x[threadIdx.x + blockDim + atomicAdd] = sqrtf(*x); }
