// RUN: for how in '-O0 --interpret' '-O0 --run' '--run' '-mcpu=gfx1100 --run'; do \
// RUN:   minicc -target gpu -verify-each $how %s | FileCheck --match-full-lines --strict-whitespace %s || exit 1; done
// RUN: minicc -target gpu -S %s -o - | FileCheck --check-prefix=METADATA %s
// METADATA: amdhsa.printf:
// METADATA: .value_kind: hidden_printf_buffer

/* kernel hello
 * check grid=2,1,1 block=3,1,1
 * arg x in f16[1] uniform(1.5,1.5)
 */
#include <stdio.h>

__global__ void hello(const half *x)
{
    char name[] = "lane ?";
    name[5] = '0' + threadIdx.x;
    if (threadIdx.x != 1)
        printf("%s of block %u\n", name, blockIdx.x);
    __syncthreads();
    if (blockIdx.x == 1 && threadIdx.x == 0)
        printf("[%5.2f|%-3c|%%|%hhd|%lld|%*d|%zx|%.3s|%s|%e]\n", (double)*x, 'c', 255, -1ll << 40, 4, -7,
               (size_t)1 << 36, "exactly8", "", 1e300);
}
// CHECK:lane 0 of block 0
// CHECK-NEXT:lane 2 of block 0
// CHECK-NEXT:lane 0 of block 1
// CHECK-NEXT:lane 2 of block 1
// CHECK-NEXT:[ 1.50|c  |%|-1|-1099511627776|  -7|1000000000|exa||1.000000e+300]
