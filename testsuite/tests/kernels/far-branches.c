// A loop whose body is longer than a branch reaches, entered by only some lanes.
// RUN: minicc -target gpu -O0 --interpret %s --dump want
// RUN: for chip in gfx942 gfx1100; do minicc -target gpu -mcpu=$chip -S %s -o k.s && FileCheck %s < k.s && \
// RUN:   minicc -target gpu --run %s --code k.s --dump got && cmp want/x.bin got/x.bin && \
// RUN:   llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=$chip -filetype=obj k.s -o k.o || exit 1; done
// CHECK: s_setpc_b64

/* kernel far
 * check grid=1,1,1 block=4,1,1
 * arg x inout u32[4] steps(1)
 */
#define TEN(x) x x x x x x x x x x
__global__ void far(unsigned *x)
{
    unsigned v = x[threadIdx.x];
    for (unsigned i = 0; i < threadIdx.x % 3; i++) {
        TEN(TEN(TEN(TEN(v = (v ^ v >> 7) + 0x12345;))))
    }
    x[threadIdx.x] = v;
}
