/* kernel scan
 * check grid=3,1,1 block=256,1,1 n=700
 * time grid=262144,1,1 block=256,1,1 n=67108864
 * arg n i32 n
 * arg x in i32[n] range(0,100)
 * arg y out i32[n]
 * strict exact
 * fast exact
 */

// The running sum within each block: by shuffles in groups of 32, and then across the groups.
static __device__ int group_scan(int v, int lane)
{
    for (int d = 1; d < 32; d *= 2) {
        int below = __shfl_up(v, d, 32);
        if (lane >= d)
            v += below;
    }
    return v;
}

__global__ void scan(int n, const int *__restrict__ x, int *__restrict__ y)
{
    __shared__ int totals[32];
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32, group = threadIdx.x / 32;
    int v = group_scan(i < n ? x[i] : 0, lane);
    if (lane == 31)
        totals[group] = v;
    __syncthreads();
    for (int g = 0; g < group; g++)
        v += totals[g];
    if (i < n)
        y[i] = v;
}
