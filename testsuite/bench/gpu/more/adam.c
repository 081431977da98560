/* kernel adam
 * check grid=2,1,1 block=128,1,1 n=1100
 * time grid=2048,1,1 block=256,1,1 n=33554432
 * arg n i32 n
 * arg rate f32 1e-3
 * arg gradient in f16[n] uniform(-1,1)
 * arg mean inout f32[n] uniform(-1,1)
 * arg variance inout f32[n] uniform(0.1,1)
 * arg weight inout f32[n] uniform(-1,1)
 * strict exact
 * fast abs=1e-6 rel=1e-5
 */

// One step of the Adam optimizer, in a grid-stride loop.
__global__ void adam(int n, float rate, const half *__restrict__ gradient, float *__restrict__ mean,
                     float *__restrict__ variance, float *__restrict__ weight)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float g = __half2float(gradient[i]);
        float m = 0.9f * mean[i] + 0.1f * g, v = 0.999f * variance[i] + 0.001f * g * g;
        mean[i] = m;
        variance[i] = v;
        weight[i] -= rate * m / (sqrtf(v) + 1e-8f);
    }
}
