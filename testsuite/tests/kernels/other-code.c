// `--code` runs another compiler's assembly, and finds the source line from its `.loc` directives.
// RUN: clang -x hip --cuda-device-only -nogpuinc -nogpulib -include %S/../../bench/gpu/hip_prelude.h \
// RUN:   --offload-arch=gfx942 -O2 -g -S %s -o k.s
// RUN: minicc -target gpu --run %s --code k.s | FileCheck %s
// RUN: not minicc -target gpu --run %s --code k.s --launch wide 2>&1 | FileCheck --check-prefix=WIDE %s

/* kernel squares
 * check grid=1,1,1 block=4,1,1
 * wide grid=1,1,1 block=5,1,1
 * arg y out i32[4]
 */
template <class T> __device__ T square(T x) { return x * x; }

// CHECK: y: i32[4] = 0 1 4 9
__global__ void squares(int *y)
{
    // WIDE: other-code.c:[[@LINE+1]]:5: error: 4-byte write out of bounds
    y[threadIdx.x] = square(threadIdx.x);
    // WIDE: note: at line {{[0-9]+}} of the assembly: global_store_dword
}
