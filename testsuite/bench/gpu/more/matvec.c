/* kernel matvec
 * check grid=2,1,1 block=32,4,1 rows=7 pairs=200
 * time grid=4096,1,1 block=32,4,1 rows=16384 pairs=4096
 * arg rows i32 rows
 * arg pairs i32 pairs
 * arg a in f16[2*rows*pairs] uniform(-1,1)
 * arg x in f16[2*pairs] uniform(-1,1)
 * arg y out f32[rows]
 * strict exact
 * fast abs=1e-4 rel=1e-4
 */

// A half matrix times a vector with float accumulation, 32 threads a row.
__global__ void matvec(int rows, int pairs, const half2 *__restrict__ a, const half2 *__restrict__ x,
                       float *__restrict__ y)
{
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    float sum = 0.0f, odd = 0.0f;
    if (row < rows)
        for (int k = threadIdx.x; k < pairs; k += 32) {
            float2 p = __half22float2(a[(size_t)row * pairs + k]), q = __half22float2(x[k]);
            sum = fmaf(p.x, q.x, sum);
            odd = fmaf(p.y, q.y, odd);
        }
    sum += odd;
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_down(sum, d, 32);
    if (row < rows && threadIdx.x == 0)
        y[row] = sum;
}
