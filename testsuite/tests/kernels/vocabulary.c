// The everyday CUDA and HIP names. A failed assertion traps, and so fails the run.
// RUN: for how in '-O0 --interpret' '--interpret' '-O0 --run' '--run' '-mcpu=gfx1100 -O0 --run' \
// RUN:   '-mcpu=gfx1100 --run'; do minicc -target gpu -Wall -Werror -verify-each $how %s | FileCheck %s || exit 1; done
// RUN: not minicc -target gpu --run --launch cramped %s 2>&1 | FileCheck --check-prefix=CRAMPED %s
// RUN: not minicc -target gpu --interpret --launch cramped %s 2>&1 | FileCheck --check-prefix=CRAMPED %s

/* kernel everyday
 * check grid=1,1,1 block=96,1,1 shared=4*96
 * cramped grid=1,1,1 block=96,1,1 shared=4*95
 * arg one i32 1
 * arg counts inout u32[5] zero
 * arg sum inout f64[1] zero
 */
// CHECK: counts: u32[5] = 6 4 95 96 ...
// CHECK: sum: f64[1] = 48.0
// CRAMPED: out of bounds
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <hip/hip_runtime.h>
#include <math.h>

_Static_assert(sizeof(uchar4) == 4 && _Alignof(uchar4) == 4 && _Alignof(int2) == 8, "");
_Static_assert(sizeof(float3) == 12 && _Alignof(float3) == 4 && _Alignof(double4) == 16, "");

static __device__ void warps(unsigned id, int one)
{
    unsigned lane = id % warpSize, first = id - lane;
    assert(__shfl(id, 5) == first + 5 && __shfl_sync(~0u, id, one, 8) == (id & ~7) + 1);
    assert(__shfl_xor_sync(~0u, id * 0x100000001ll, 3) == (id ^ 3) * 0x100000001ll);
    assert(__shfl_up_sync(~0u, id + 0.5, 1) == (lane ? id - 0.5 : id + 0.5));
    assert(__shfl_down_sync(~0u, (half)id, 30) == (lane < 2 ? id + 30 : id));
    assert(__ballot(id < 36) == (id < 32 ? ~0u : id < 64 ? 15 : 0));
    assert(__ballot_sync(0xff, id & one) == 0xaa);
    assert(__any_sync(~0u, id == 40) == (first == 32) && __all_sync(~0u, id != 40) == (first != 32));
    if (lane % 4 == 1)
        assert(__activemask() == 0x22222222 && __all(lane & 1) && !__any(lane == 0));
    assert(__activemask() == ~0u);
}

static __device__ void block(unsigned id)
{
    extern __shared__ unsigned dynamic[];
    dynamic[id] = id;
    __syncwarp();
    assert(dynamic[id ^ 1] == (id ^ 1));
    assert(__syncthreads_count(id % 3 == 0) == 32);
    assert(dynamic[95 - id] == 95 - id);
    assert(__syncthreads_or(id == 70) && !__syncthreads_and(id != 70));
}

static __device__ void numbers(int one)
{
    assert(__popc(one * 0xf0f0) == 8 && __clz(one - 1) == 32 && __clzll(one) == 63 && __ffs(one * 8) == 4);
    assert(__brev(one * 0x12345678) == 0x1e6a2c48 && __umulhi(-one, 16) == 15 && __mulhi(-one, 16) == -1);
    assert(__byte_perm(0x33221100, 0x77665544, one * 0x0257) == 0x00225577 && __mul24(one * 0x1ffffff, 3) == -3);
    assert(__float_as_uint(one) == 0x3f800000 && __saturatef(one * NAN) == 0 && __saturatef(one * 7) == 1);
    assert(__float2int_rn(one * 2.5f) == 2 && __float2int_rd(one * -0.5f) == -1);
    assert(__float2int_rz(one * 1e20f) == 0x7fffffff && __float2uint_rz(-one) == 0);
    assert(powf(-2 * one, 3) == -8 && floorf(one * -0.5f) == -1 && __powf(2, 3 * one) == 8 && abs(-one) == 1);
    int3 from = make_int3(one, 2, 3), to;
    memset(&to, 0, one * sizeof to);
    memcpy(&to, &from, one * 8);
    assert(__ldg(&to.y) == 2 && to.z == 0);
}

static __device__ void halves(int one)
{
    __half h = __int2half_rn(2048 * one);
    assert(__heq(__hadd(h, 1), h) && __hlt(__hneg(h), __habs(h)) && !__hne(h, NAN));
    assert(__half_as_ushort(hsqrt(__hmul(h, __hdiv(h, 1024)))) == 0x5400 && hexp(__hsub(h, h)) == 1);
    __half2 pair = __hfma2(make_half2(one, 2), __hadd2(make_half2(1, 1), __half2half2(2)), make_half2(0.5, -1));
    assert(__low2float(pair) == 3.5f && __high2half(__hmax2(__lowhigh2highlow(pair), __hneg2(pair))) == 3.5f);

    // Through float or double this would round twice, to 0x4382.
    __nv_bfloat16 a = __ushort_as_bfloat16(0x40e0 * one), b = __ushort_as_bfloat16(0x4214);
    assert(__bfloat16_as_ushort(__hfma(a, b, __ushort_as_bfloat16(0xa180))) == 0x4381);
    float2 wide = __bfloat1622float2(__hmul2(__floats2bfloat162_rn(one * 257, 3), __bfloat162bfloat162(a)));
    assert(wide.x == 1792 && wide.y == 21);
}

extern "C" __global__ void everyday(int one, unsigned *counts, double *sum)
{
    unsigned id = threadIdx.x;
    warps(id, one);
    block(id);
    numbers(one);
    halves(one);
    atomicInc(&counts[0], 9);
    atomicDec(&counts[1], 9);
    atomicMax(&counts[2], id);
    atomicAdd(&counts[3], 1);
    atomicAdd(sum, 0.5);
}
