/* kernel spmv
 * check grid=2,1,1 block=128,1,1 rows=250 each=9
 * time grid=16384,1,1 block=256,1,1 rows=4194304 each=16
 * arg rows i32 rows
 * arg start in i32[rows+1] steps(each)
 * arg column in i32[rows*each+each] range(0,rows)
 * arg value in f32[rows*each+each] uniform(-1,1)
 * arg x in f32[rows] uniform(-1,1)
 * arg y out f32[rows]
 * strict exact
 * fast abs=1e-5 rel=1e-5
 */

// A sparse matrix in compressed rows times a vector, one thread a row.
__global__ void spmv(int rows, const int *__restrict__ start, const int *__restrict__ column,
                     const float *__restrict__ value, const float *__restrict__ x,
                     float *__restrict__ y)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int k = start[row]; k < start[row + 1]; k++)
        sum += value[k] * x[column[k]];
    y[row] = sum;
}
