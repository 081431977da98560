/* kernel fir
 * check grid=3,1,1 block=128,1,1 n=384
 * time grid=262144,1,1 block=128,1,1 n=33554432
 * arg taps in f64[16] uniform(-1,1)
 * arg x in f64[n+16] uniform(-1,1)
 * arg y out f64[n]
 * strict exact
 * fast abs=1e-12 rel=1e-12
 */

// A filter of 16 taps in double, with each block's samples in shared memory.
__global__ void fir(const double *__restrict__ taps, const double *__restrict__ x, double *__restrict__ y)
{
    __shared__ double window[128 + 16];
    int tid = threadIdx.x, start = blockIdx.x * 128;
    window[tid] = x[start + tid];
    if (tid < 16)
        window[128 + tid] = x[start + 128 + tid];
    __syncthreads();
    double sum = 0.0;
    for (int k = 0; k < 16; k++)
        sum += taps[k] * window[tid + k];
    y[start + tid] = sum;
}
