// RUN: minicc -target gpu -O0 --interpret %s | FileCheck %s
// RUN: minicc -target gpu -O2 --interpret %s | FileCheck %s
// RUN: for fault in BARRIER SHUFFLE SHARED ENDLESS; do \
// RUN:   not minicc -target gpu -O0 -D$fault --step-limit 100000 --interpret %s 2>&1 | \
// RUN:   FileCheck --check-prefix=$fault %s || exit 1; done

/* kernel meet
 * check grid=1,2,1 block=32,2,1
 * arg reversed out i32[128]
 * arg shifted out i32[128]
 */
// CHECK: reversed: i32[128] = 63 62 61 60 ...; min 0, max 127, sum 8128
// CHECK: shifted: i32[128] = 9 8 11 10 ...; min 8, max 63, sum 5312
__global__ void meet(int *reversed, int *shifted)
{
    __shared__ int tile[64];
    int own = threadIdx.y * blockDim.x + threadIdx.x, place = blockIdx.y * 64 + own;
#if defined BARRIER
    if (own == 33)
        return;
#elif defined SHUFFLE
    if (own != 5)
        // SHUFFLE: threads.c:[[@LINE+1]]:{{.*}} waits at this shuffle for a lane that never reaches it
        own = __shfl_xor(own, 1, 32);
#elif defined SHARED
    // SHARED: threads.c:[[@LINE+1]]:{{.*}} offset 256 in the variable '{{.*}}tile{{.*}}' of 256 bytes, in thread 31,1,0 of block 0,0,0
    tile[own + 1] = 0;
#elif defined ENDLESS
    // ENDLESS: error: still running at the limit of 100000 steps
    while (own == 7) {}
#endif
    tile[own] = place;
    // BARRIER: threads.c:[[@LINE+1]]:{{.*}} thread 1,1,0 of block 0,0,0 never reaches this barrier
    __syncthreads();
    reversed[place] = tile[63 - own];

    // Half of each group shuffles on its own, while the other half already waits at the next one.
    int value = own;
    if (own % 32 < 16)
        value = __shfl_down(value, 8, 16);
    shifted[place] = __shfl_xor(value, 1, 32) | (own % 32 >= 16 ? 32 : 0);
}
