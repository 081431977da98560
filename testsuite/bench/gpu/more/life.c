/* kernel life
 * check grid=2,3,1 block=32,4,1 width=64 height=12
 * time grid=512,4096,1 block=32,4,1 width=16384 height=16384
 * arg width i32 width
 * arg height i32 height
 * arg cells in u8[width*height] range(0,2)
 * arg next out u8[width*height]
 * strict exact
 * fast exact
 */

// One step of Conway's Life on a torus.
__global__ void life(int width, int height, const unsigned char *__restrict__ cells,
                     unsigned char *__restrict__ next)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int left = x == 0 ? width - 1 : x - 1, right = x == width - 1 ? 0 : x + 1;
    int up = (y == 0 ? height - 1 : y - 1) * width, down = (y == height - 1 ? 0 : y + 1) * width;
    int here = y * width;
    int around = cells[up + left] + cells[up + x] + cells[up + right] + cells[here + left] +
                 cells[here + right] + cells[down + left] + cells[down + x] + cells[down + right];
    next[here + x] = around == 3 || (around == 2 && cells[here + x]);
}
