/* kernel saxpy
 * check grid=2,1,1 block=256,1,1 n=500
 * arg n i32 n
 * arg a f32 2.5
 * arg x in f32[n] uniform(-1,1)
 * arg y inout f32[n] uniform(-1,1)
 */

// A GPU kernel: y = a*x + y, one element for each thread. The comment above says how to launch it.
//
//     minicc -target gpu -S examples/saxpy.c -o -     shows the assembly
//     minicc -target gpu --run examples/saxpy.c       runs it in the simulator

__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
}

// The product is rounded before it is added, unless a flag allows fusing the two.
// RUN: minicc -target gpu -S %s -o - | FileCheck %s
// RUN: minicc -target gpu -ffp-contract=fast -S %s -o - | FileCheck %s -check-prefix=FUSED
// CHECK: v_mul_f32
// CHECK: v_add_f32
// FUSED: {{v_fma_f32|v_fmac_f32}}
