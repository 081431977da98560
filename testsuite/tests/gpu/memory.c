// RUN: minicc -target gpu -S -verify-each %s -o - | FileCheck %s
// RUN: not minicc -target gpu -DTOO_MUCH -S %s 2>&1 | FileCheck %s -check-prefix=ERROR

__constant__ float weights[4] = {1, 2, 3, 4};

// CHECK-LABEL: spaces:
// CHECK-DAG: weights@rel32@lo+4
// CHECK-DAG: global_load_dword
// CHECK: s_waitcnt vmcnt(0)
// CHECK: ds_write_b32
// CHECK: s_waitcnt lgkmcnt(0)
// CHECK-NEXT: s_barrier
// CHECK: ds_read_b32
// CHECK: flat_store_dword
// CHECK: .amdhsa_group_segment_fixed_size 256
__global__ void spaces(int which, float *x) {
    __shared__ float tile[64];
    tile[threadIdx.x] = weights[which] * x[threadIdx.x];
    __syncthreads();
    float *either = which ? x : tile;
    either[threadIdx.x] = tile[63 - threadIdx.x];
}

#ifdef TOO_MUCH
// ERROR: memory.c:[[@LINE+1]]:17: error: this needs 80000 bytes of shared memory, and a block has 65536
__global__ void too_much(void) {
    __shared__ int large[20000];
    large[threadIdx.x] = 1;
}
#endif
