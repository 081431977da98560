/* kernel bitonic
 * check grid=2,1,1 block=128,1,1 n=256
 * time grid=262144,1,1 block=256,1,1 n=67108864
 * arg keys inout u32[n] range(0,1000000)
 * strict exact
 * fast exact
 */

// Sorts each block's keys in shared memory.
__global__ void bitonic(unsigned *keys)
{
    __shared__ unsigned tile[256];
    unsigned tid = threadIdx.x, i = blockIdx.x * blockDim.x + tid;
    tile[tid] = keys[i];
    __syncthreads();
    for (unsigned size = 2; size <= blockDim.x; size *= 2)
        for (unsigned gap = size / 2; gap > 0; gap /= 2) {
            unsigned other = tid ^ gap;
            if (other > tid) {
                unsigned a = tile[tid], b = tile[other];
                if ((a > b) == ((tid & size) == 0)) {
                    tile[tid] = b;
                    tile[other] = a;
                }
            }
            __syncthreads();
        }
    keys[i] = tile[tid];
}
