/* kernel blur
 * check grid=3,3,1 block=16,8,1 width=45 height=22
 * time grid=512,1024,1 block=16,8,1 width=8192 height=8192
 * arg width i32 width
 * arg height i32 height
 * arg taps in f32[25] uniform(0,0.04)
 * arg image in u8[width*height] range(0,256)
 * arg result out u8[width*height]
 * strict exact
 * fast abs=1 rel=0
 */

// A 5 by 5 convolution of bytes, clamped at the edges.
__global__ void blur(int width, int height, const float *__restrict__ taps,
                     const unsigned char *__restrict__ image, unsigned char *__restrict__ result)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float sum = 0.0f;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++) {
            int row = min(max(y + dy, 0), height - 1), column = min(max(x + dx, 0), width - 1);
            sum += taps[(dy + 2) * 5 + dx + 2] * image[row * width + column];
        }
    result[y * width + x] = (unsigned char)fminf(sum + 0.5f, 255.0f);
}
