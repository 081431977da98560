/* kernel dropout
 * check grid=2,1,1 block=128,1,1 quads=240
 * time grid=65536,1,1 block=256,1,1 quads=16777216
 * arg quads i32 quads
 * arg seed u32 12345
 * arg keep f32 0.9
 * arg x inout f32[4*quads] uniform(-1,1)
 * strict exact
 * fast abs=1e-6 rel=1e-6
 */

// Zeroes elements at random, with ten rounds of the Philox generator for each four.
__global__ void dropout(int quads, unsigned seed, float keep, float4 *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= quads)
        return;
    unsigned a = i, b = 0, c = 0, d = 0, low = seed, high = 0;
    for (int round = 0; round < 10; round++) {
        unsigned long long p = 0xD2511F53ull * a, q = 0xCD9E8D57ull * c;
        a = (unsigned)(q >> 32) ^ b ^ low;
        b = (unsigned)q;
        c = (unsigned)(p >> 32) ^ d ^ high;
        d = (unsigned)p;
        low += 0x9E3779B9;
        high += 0xBB67AE85;
    }
    float4 v = x[i];
    float scale = 1.0f / keep, limit = keep * 16777216.0f;
    x[i] = make_float4((a >> 8) < limit ? v.x * scale : 0.0f, (b >> 8) < limit ? v.y * scale : 0.0f,
                       (c >> 8) < limit ? v.z * scale : 0.0f, (d >> 8) < limit ? v.w * scale : 0.0f);
}
