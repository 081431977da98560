/* kernel sample
 * check grid=BLOCKS,1,1 block=256,1,1 n=256*BLOCKS
 * arg words in u32[4*n] range(0,4294967296)
 * arg samples out f64[3*n]
 */

// Gives x, y and the function's value for each thread. The test fills in the words in capitals.
#include <math.h>
#pragma float_control(precise, on)

__constant__ float special[16] = {
    0.0f, -0.0f, 1, -1, 0.5f, -2.5f, 2, -3, INFINITY, -INFINITY, NAN, 0x1p-149f, 0x1.fffffep127f,
    0.49999997f, -8388609, 0x1.47d0fep34f, // The last is very near a multiple of π/2.
};

// Any bits at all, or a number of the size that programs use.
static REAL draw(const unsigned *words, int kind)
{
    long long wide = (unsigned long long)words[0] << 32 | words[1];
    if (kind == 0)
        return sizeof(REAL) == 4 ? __uint_as_float(words[0]) : __longlong_as_double(wide);
    return wide * 0x1p-63 * (kind == 1 ? 1.25 : kind == 2 ? 8 : sizeof(REAL) == 4 ? 160 : 750);
}

__global__ void sample(const unsigned *words, double *samples)
{
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    REAL x = i < 256 ? special[i % 16] : draw(words + 4 * i, i % 4);
    REAL y = i < 256 ? special[i / 16] : draw(words + 4 * i + 2, i / 4 % 4);
    samples[3 * i] = x;
    samples[3 * i + 1] = y;
    samples[3 * i + 2] = CALL;
}
