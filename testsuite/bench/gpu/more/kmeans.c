/* kernel kmeans
 * check grid=2,1,1 block=128,1,1 n=230 k=13
 * time grid=16384,1,1 block=256,1,1 n=4194304 k=64
 * arg n i32 n
 * arg k i32 k
 * arg points in f32[4*n] uniform(-1,1)
 * arg centres in f32[4*k] uniform(-1,1)
 * arg nearest out i32[n]
 * arg sizes inout i32[k] zero
 * strict exact
 * fast abs=2 rel=0 outliers=0.001
 */

// Assigns each point to its nearest centre, and counts the points of each.
__global__ void kmeans(int n, int k, const float4 *__restrict__ points,
                       const float4 *__restrict__ centres, int *__restrict__ nearest, int *sizes)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float4 p = points[i];
    float least = 1e30f;
    int best = 0;
    for (int c = 0; c < k; c++) {
        float4 q = centres[c];
        float x = p.x - q.x, y = p.y - q.y, z = p.z - q.z, w = p.w - q.w;
        float distance = x * x + y * y + z * z + w * w;
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    nearest[i] = best;
    atomicAdd(&sizes[best], 1);
}
