// RUN: minicc -target gpu -S -Rpass-analysis=kernel-resource-usage %s 2>&1 | FileCheck %s
// RUN: minicc -target gpu -mcpu=gfx1100 -S -Rpass-analysis %s 2>&1 | FileCheck --check-prefix=RDNA %s
// RUN: minicc -target nvptx -S -Rpass-analysis=kernel-resource-usage %s 2>&1 | FileCheck --check-prefix=PTX %s
// RUN: test -z "$(minicc -target gpu -S -Rpass-analysis=other %s 2>&1)"

// CHECK: resource-usage.c:[[@LINE+2]]:17: remark: small uses {{[1-4]}} VGPRs, {{[0-9]+}} SGPRs, 0 bytes of LDS and 0 bytes of scratch a lane; its occupancy is 8 of 8 waves a SIMD, limited by the hardware [-Rpass-analysis=kernel-resource-usage]
// RDNA: small {{.*}} 16 of 16 waves
__global__ void small(int *x) { x[threadIdx.x] = 1; }

// CHECK: tiled {{.*}} 32768 bytes of LDS {{.*}} 2 of 8 waves a SIMD, limited by LDS, in blocks of 256 threads
// RDNA: tiled {{.*}} 8 of 16 waves a SIMD, limited by LDS
// PTX: remark: tiled uses 32768 bytes of shared memory; ptxas chooses its registers
__global__ __launch_bounds__(256) void tiled(int *x) {
    __shared__ int tile[8192];
    tile[x[0]] = 1;
    x[1] = tile[x[2]];
}

// CHECK: crowded uses {{8[1-9]|9[0-6]}} VGPRs, {{.*}} 5 of 8 waves a SIMD, limited by VGPRs
__global__ void crowded(volatile int *x) {
    int one[41], other[41];
#pragma unroll
    for (int k = 0; k < 41; k++) one[k] = x[threadIdx.x], other[k] = x[threadIdx.x];
#pragma unroll
    for (int k = 0; k < 41; k++) x[threadIdx.x] = one[k], x[threadIdx.x] = other[k];
}

// CHECK-NOT: remark: depth
// CHECK: recursive {{.*}} at least {{[0-9]+}} bytes of scratch
__device__ int depth(int *x) { return *x ? 3 * depth(x + *x) ^ *x : 0; }
__global__ void recursive(int *x) { *x = depth(x); }
