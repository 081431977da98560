// The instructions that make AMDGCN code short. The seeded kernels check that they are right.
// RUN: minicc -target gpu -S -verify-each %s -o - | FileCheck %s -check-prefixes=CHECK,CDNA
// RUN: minicc -target gpu -mcpu=gfx1100 -S -verify-each %s -o - | FileCheck %s -check-prefixes=CHECK,RDNA

// CHECK-LABEL: scalar_base:
// CHECK: {{global_load_(dwordx4|b128) v\[[0-9:]+\], v[0-9]+, s\[}}
// CDNA-COUNT-2: v_pk_mul_f32
// RDNA-COUNT-2: v_dual_mul_f32
// CHECK: {{global_store_(dwordx4|b128) v[0-9]+, v\[[0-9:]+\], s\[}}
__global__ void scalar_base(float a, float *x) {
    for (int k = 0; k < 4; k++) x[4 * threadIdx.x + k] *= a;
}

// CHECK-LABEL: uniform_load:
// CHECK-NOT: global_load
// CHECK: s_mul_i32
// CHECK: global_store
__global__ void uniform_load(const int *__restrict__ x, int *__restrict__ y) {
    y[threadIdx.x] = x[blockIdx.x] * x[0];
}

// CHECK-LABEL: without_lds:
// CHECK-NOT: ds_
// CDNA: v_add_f32{{.*}} quad_perm:[1,0,3,2]
// RDNA: v_add_f32{{.*}} row_xmask:1
// CHECK-NOT: ds_
// CHECK: s_endpgm
__global__ void without_lds(float *x) {
    float v = x[threadIdx.x];
    x[threadIdx.x] = v + __shfl_xor(v, 1, 32);
}

// CHECK-LABEL: packed_halves:
// CHECK: v_pk_fma_f16
__global__ void packed_halves(half2 *x) {
    x += threadIdx.x;
    x[0] = __hfma2(x[0], x[64], x[128]);
}

// CHECK-LABEL: mixed:
// CHECK-NOT: v_cvt
// CHECK: v_fma_mixlo_f16 {{.*}}, -{{[vs]}}
__global__ void mixed(float a, float b, half *x) { x[threadIdx.x] = fmaf(x[threadIdx.x], a, -b); }

// CHECK-LABEL: quotient:
// CHECK: v_rcp_f32
// CHECK-COUNT-2: v_fma_mix_f32
// CHECK: v_fma_mixlo_f16
// CHECK: v_div_fixup_f16
__global__ void quotient(half *x) { x[threadIdx.x] /= x[threadIdx.x + 64]; }

// Each wait lets the later loads stay in flight.
// CHECK-LABEL: overlapped:
// CHECK-COUNT-4: global_load
// CHECK: s_waitcnt vmcnt(3)
// CHECK: s_waitcnt vmcnt(2)
__global__ void overlapped(int n, const float *__restrict__ x, float *__restrict__ y) {
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += x[i];
    y[threadIdx.x] = sum;
}

// CHECK-LABEL: one_atomic:
// CHECK-NOT: s_cbranch
// CHECK: global_atomic_add
// CHECK-NEXT: s_endpgm
__global__ void one_atomic(int *total) { atomicAdd(total, threadIdx.x); }
