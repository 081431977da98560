// REQUIRES: ptxas
// RUN: minicc -target nvptx -S -verify-each %s && FileCheck %s < ptx.ptx
// RUN: minicc -target nvptx -S -ffp-contract=fast %s -o - | FileCheck --check-prefix=FUSED %s
// RUN: for cpu in sm_80 sm_90 sm_120; do minicc -target nvptx -mcpu=$cpu -c %s || exit 1; done
// RUN: for file in vocabulary printf; do for level in -O0 -O2; do \
// RUN:   minicc -target nvptx $level -c -Wa,-O0 %S/../kernels/$file.c || exit 1; done; done
// RUN: for fault in WIDE CYCLE SHARED; do \
// RUN:   not minicc -target nvptx -D$fault -S %s 2>&1 | FileCheck --check-prefix=$fault %s || exit 1; done
// RUN: not minicc -target nvptx %s 2>&1 | FileCheck --check-prefix=LINK %s
// LINK: error: {{.*}}-S

// CHECK: .target sm_80
__constant__ float weights[2] = {1, 2};
// CHECK: generic(weights)+4
const float *second = &weights[1];

// CHECK-LABEL: .entry strict(
// CHECK: mul.rn.f32
// CHECK: add.rn.f32
// FUSED-LABEL: .entry strict(
// FUSED: fma.rn.f32
__global__ void strict(float a, float *x) { x[0] = a * x[0] + 1; }

// CHECK-LABEL: .entry signs(
// CHECK-NOT: {{neg|abs}}.f
// CHECK-DAG: xor.b32
// CHECK-DAG: and.b32
// CHECK-NOT: {{neg|abs}}.f
// CHECK: ret
__global__ void signs(float a, float *x, float *y) { *x = -a, *y = fabsf(a); }

// CHECK-LABEL: .entry quotient(
// CHECK: rcp.approx.ftz.f32
// CHECK-COUNT-2: fma.rn.f32
// CHECK: cvt.rn.f16.f32
__global__ void quotient(half a, half b, half *x) { *x = a / b; }

// The pointers may be aligned to no more than 4 bytes.
// CHECK-LABEL: .entry checked(
// CHECK: and.b{{32|64}} {{.*}}, 15
// CHECK: ld.global.nc.v2.b64
// CHECK: st.global.v2.b64
__global__ void checked(const float *__restrict__ x, float *__restrict__ y) {
    for (int k = 0; k < 4; k++) y[4 * (size_t)threadIdx.x + k] = 2 * x[4 * (size_t)threadIdx.x + k];
}

// A type's alignment needs no test, even after a call.
// CHECK-LABEL: .entry aligned(
// CHECK-NOT: bra
// CHECK: add.rn.f16x2
// CHECK-NOT: bra
// CHECK: ret
__global__ void aligned(half2 *x) { x[0] = __hadd2(x[1], x[3]); }

// CHECK-LABEL: .entry overlapped(
// CHECK-COUNT-4: ld.global.nc.b32
// CHECK-COUNT-4: st.global.b32
__global__ void overlapped(int n, const float *__restrict__ x, float *__restrict__ y) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i] + 1;
}

// CHECK-LABEL: .entry masks(
// CHECK: vote.sync.ballot.b32 [[MASK:%r[0-9]+]],
// CHECK: shfl.sync.bfly.b32 {{.*}}, [[MASK]];
// CHECK: shfl.sync.down.b32 {{.*}}, {{-1|0xffffffff|4294967295}};
__global__ void masks(int *x) {
    int v = x[threadIdx.x];
    if (threadIdx.x < 16) v += __shfl_xor(v, 1, 16);
    x[threadIdx.x] = __shfl_down(v, 1, 32);
}

// CHECK-LABEL: .entry by_value(
// CHECK: .param .align 8 .b8 {{.*}}[16]
// CHECK: .maxntid 128
struct span { int length; int *start; };
__global__ __launch_bounds__(128) void by_value(struct span span) { span.start[0] = span.length; }

#if defined WIDE
// WIDE: ptx.c:[[@LINE+1]]:{{[0-9]+}}: error: a shuffle wider than 32 is not supported on this target
__global__ void wide(int *x) { *x = __shfl_xor(*x, 1, 64); }
#elif defined CYCLE
// CYCLE: ptx.c:[[@LINE+1]]:7: error: PTX cannot initialize a variable that leads back to its own address
void *self = &self;
#elif defined SHARED
// SHARED: ptx.c:[[@LINE+1]]:17: error: this needs 52000 bytes of shared memory, and a block has 49152
__global__ void too_much(void) {
    __shared__ volatile int large[13000];
    large[threadIdx.x] = 1;
}
#endif
