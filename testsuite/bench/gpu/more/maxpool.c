/* kernel maxpool
 * check grid=3,1,1 block=128,1,1 planes=3 side=11
 * time grid=65536,1,1 block=256,1,1 planes=4096 side=64
 * arg planes i32 planes
 * arg side i32 side
 * arg x in f32[4*planes*side*side] uniform(-1,1)
 * arg y out f32[planes*side*side]
 * strict exact
 * fast exact
 */

// The largest of each 2 by 2 square, with the coordinates found by division.
__global__ void maxpool(int planes, int side, const float *__restrict__ x, float *__restrict__ y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= planes * side * side)
        return;
    int column = i % side, row = i / side % side, plane = i / (side * side);
    const float *top = x + ((size_t)plane * 2 * side + 2 * row) * 2 * side + 2 * column;
    const float *bottom = top + 2 * side;
    y[i] = fmaxf(fmaxf(top[0], top[1]), fmaxf(bottom[0], bottom[1]));
}
