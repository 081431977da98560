/* kernel argmax
 * check grid=3,1,1 block=32,1,1 rows=3 cols=333
 * time grid=65536,1,1 block=32,1,1 rows=65536 cols=1024
 * arg cols i32 cols
 * arg x in f32[rows*cols] uniform(-1,1)
 * arg best out i32[rows]
 * strict exact
 * fast exact
 */

// The place of each row's largest element, 32 threads a row.
__global__ void argmax(int cols, const float *__restrict__ x, int *__restrict__ best)
{
    const float *row = x + (size_t)blockIdx.x * cols;
    float most = -1e30f;
    int place = 0;
    for (int i = threadIdx.x; i < cols; i += 32)
        if (row[i] > most) {
            most = row[i];
            place = i;
        }
    for (int mask = 16; mask > 0; mask >>= 1) {
        float value = __shfl_xor(most, mask, 32);
        int other = __shfl_xor(place, mask, 32);
        if (value > most || (value == most && other < place)) {
            most = value;
            place = other;
        }
    }
    if (threadIdx.x == 0)
        best[blockIdx.x] = place;
}
