// The simulator finds a programmer's mistakes in compiled code, and then writes no results.
// RUN: minicc -target gpu --run %s
// RUN: for fault in BOUNDS RACE BARRIER UNSET INPUT ENDLESS; do \
// RUN:   not minicc -target gpu -D$fault --step-limit 10000 --run %s --dump out 2>&1 | \
// RUN:   FileCheck --check-prefixes=$fault,CHECK %s || exit 1; done; test ! -e out

/* kernel mirror
 * check grid=1,1,1 block=128,1,1
 * arg x in i32[128] range(1,100)
 * arg y out i32[128]
 */
__global__ void mirror(int *x, int *y)
{
    __shared__ int tile[128];
    int i = threadIdx.x;
#ifdef UNSET
    // UNSET: error: an undefined value reaches memory: {{.*}} held no defined value
    if (i != 9)
#endif
        tile[i] = x[i];
#ifdef BARRIER
    // BARRIER: error: wave 1 never reaches this barrier
    if (i < 64)
#endif
#ifndef RACE
        // RACE: error: race on LDS
        __syncthreads();
#endif
#ifdef BARRIER
    return;
#endif
    y[i] = tile[i < 64 ? i : 127 - i];
#if defined BOUNDS
    // BOUNDS: mistakes.c:[[@LINE+1]]:{{[0-9]+}}: error: 4-byte write out of bounds: offset 512 in the buffer 'y' of 512 bytes, in lane 62, in wave 1 of block 0,0,0
    y[i + 2] = 0;
#elif defined INPUT
    // INPUT: mistakes.c:[[@LINE+1]]:{{[0-9]+}}: error: 4-byte write to the buffer 'x', which is read-only
    x[i] = 0;
#elif defined ENDLESS
    // ENDLESS: error: still running at the limit of 10000 steps
    while (*(volatile int *)x) {}
#endif
}
// CHECK: note: at line {{[0-9]+}} of the assembly: {{[a-z]+_}}
