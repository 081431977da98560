/* kernel swiglu
 * check grid=3,1,1 block=128,1,1 n=350
 * time grid=131072,1,1 block=256,1,1 n=33554432
 * arg n i32 n
 * arg gate in f16[2*n] uniform(-4,4)
 * arg up in f16[2*n] uniform(-2,2)
 * arg y out f16[2*n]
 * strict abs=1e-4 rel=2e-3
 * fast abs=1e-4 rel=2e-3
 */

// The gated activation of a transformer, on pairs of halves.
__global__ void swiglu(int n, const half2 *__restrict__ gate, const half2 *__restrict__ up,
                       half2 *__restrict__ y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float2 g = __half22float2(gate[i]);
        half2 active = __floats2half2_rn(g.x / (1.0f + __expf(-g.x)), g.y / (1.0f + __expf(-g.y)));
        y[i] = __hmul2(active, up[i]);
    }
}
