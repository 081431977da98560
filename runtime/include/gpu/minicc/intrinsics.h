/* CUDA's functions on one integer or float. */
#ifndef __MINICC_INTRINSICS_H
#define __MINICC_INTRINSICS_H

#include <math.h>

#define __INLINE static __forceinline__
#define __noinline__ __attribute__((noinline))
#define __ldg(address) (*(address))

__INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
__INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__INLINE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__INLINE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__INLINE int __ffs(int x) { return __builtin_ffs(x); }
__INLINE int __ffsll(long long x) { return __builtin_ffsll(x); }
__INLINE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
__INLINE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
__INLINE int __mul24(int a, int b) { return (unsigned)(a << 8 >> 8) * (b << 8 >> 8); }
__INLINE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }

__INLINE unsigned __brev(unsigned x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    return __builtin_bswap32((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
}

__INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned result = 0;
#pragma unroll
    for (int i = 0; i < 4; i++)
        result |= (bytes >> (selectors >> 4 * i & 7) * 8 & 0xff) << 8 * i;
    return result;
}

/* These promise one rounding, so no flag may fuse or approximate them. */
#pragma float_control(precise, on, push)
__INLINE float __fadd_rn(float a, float b) { return a + b; }
__INLINE float __fsub_rn(float a, float b) { return a - b; }
__INLINE float __fmul_rn(float a, float b) { return a * b; }
__INLINE float __fdiv_rn(float a, float b) { return a / b; }
__INLINE float __frcp_rn(float x) { return 1 / x; }
__INLINE float __fsqrt_rn(float x) { return __builtin_sqrtf(x); }
__INLINE float __fmaf_rn(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
__INLINE float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
__INLINE float __int2float_rn(int x) { return x; }
__INLINE float __uint2float_rn(unsigned x) { return x; }

/* Unlike a cast, these saturate, and give 0 for a NaN. */
__INLINE int __float2int_rz(float x) {
    return x != x ? 0 : x >= 0x1p31f ? 0x7fffffff : x <= -0x1p31f ? -0x7fffffff - 1 : (int)x;
}
__INLINE unsigned __float2uint_rz(float x) { return x >= 0x1p32f ? ~0u : x > 0 ? (unsigned)x : 0; }
__INLINE int __float2int_rn(float x) { return __float2int_rz(rintf(x)); }
__INLINE int __float2int_rd(float x) { return __float2int_rz(floorf(x)); }
__INLINE int __float2int_ru(float x) { return __float2int_rz(ceilf(x)); }
__INLINE unsigned __float2uint_rn(float x) { return __float2uint_rz(rintf(x)); }
#pragma float_control(pop)

/* Functions that may be rough. Those that the hardware does not estimate are the careful ones. */
__INLINE float __log2f(float x) { return __builtin_gpu_log2(x); }
__INLINE float __log10f(float x) { return __log2f(x) * (float)(M_LN2 * M_LOG10E); }
__INLINE float __exp10f(float x) { return __builtin_gpu_exp2(x * (float)(M_LN10 * M_LOG2E)); }
__INLINE float __powf(float x, float y) { return __builtin_gpu_exp2(y * __log2f(x)); }
__INLINE float __fdividef(float a, float b) { return a / b; }
__INLINE float __sinf(float x) { return sinf(x); }
__INLINE float __cosf(float x) { return cosf(x); }
__INLINE void __sincosf(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
__INLINE double rsqrt(double x) { return 1 / __builtin_sqrt(x); }

#undef __INLINE
#endif
