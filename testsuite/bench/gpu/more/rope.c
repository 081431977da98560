/* kernel rope
 * check grid=3,1,1 block=128,1,1 tokens=11 pairs=32
 * time grid=131072,1,1 block=256,1,1 tokens=524288 pairs=64
 * arg tokens i32 tokens
 * arg pairs i32 pairs
 * arg turns in f32[2*tokens*pairs] uniform(-1,1)
 * arg position in i32[tokens] range(0,tokens)
 * arg x inout f16[2*tokens*pairs] uniform(-2,2)
 * strict exact
 * fast abs=2e-3 rel=2e-3
 */

// Rotates each pair of halves by an angle that depends on its token's position.
__global__ void rope(int tokens, int pairs, const float2 *__restrict__ turns,
                     const int *__restrict__ position, half2 *__restrict__ x)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, token = i / pairs;
    if (token >= tokens)
        return;
    float2 turn = turns[position[token] * pairs + i % pairs], v = __half22float2(x[i]);
    x[i] = __floats2half2_rn(v.x * turn.x - v.y * turn.y, v.x * turn.y + v.y * turn.x);
}
