/* kernel transpose
 * check grid=2,2,1 block=32,8,1 rows=50 cols=60
 * time grid=256,256,1 block=32,8,1 rows=8192 cols=8192
 * arg rows i32 rows
 * arg cols i32 cols
 * arg a in f32[rows*cols] uniform(-1,1)
 * arg b out f32[rows*cols]
 * strict exact
 * fast exact
 */

// Transposes a matrix through a padded tile of shared memory.
__global__ void transpose(int rows, int cols, const float *__restrict__ a, float *__restrict__ b)
{
    __shared__ float tile[32][33];
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        if (x < cols && y + j < rows)
            tile[threadIdx.y + j][threadIdx.x] = a[(size_t)(y + j) * cols + x];
    __syncthreads();
    x = blockIdx.y * 32 + threadIdx.x;
    y = blockIdx.x * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        if (x < rows && y + j < cols)
            b[(size_t)(y + j) * rows + x] = tile[threadIdx.x][threadIdx.y + j];
}
