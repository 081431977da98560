/* The intrinsics of half and bfloat, and of pairs of them.

   CUDA gives both types the same function names, so here those are macros that take either. A `__half`
   is C's `_Float16`, and an `__nv_bfloat16` is `__bf16`: the operators work on them too. */
#ifndef __MINICC_HALVES_H
#define __MINICC_HALVES_H

#include <minicc/intrinsics.h>

typedef __bf16 __nv_bfloat16, nv_bfloat16, __hip_bfloat16;
typedef struct __align__(4) { __bf16 x, y; } __nv_bfloat162, nv_bfloat162, __hip_bfloat162;

#define __INLINE static __forceinline__

__REINTERPRET(__half_as_short, _Float16, short)
__REINTERPRET(__half_as_ushort, _Float16, unsigned short)
__REINTERPRET(__short_as_half, short, _Float16)
__REINTERPRET(__ushort_as_half, unsigned short, _Float16)
__REINTERPRET(__bfloat16_as_short, __bf16, short)
__REINTERPRET(__bfloat16_as_ushort, __bf16, unsigned short)
__REINTERPRET(__short_as_bfloat16, short, __bf16)
__REINTERPRET(__ushort_as_bfloat16, unsigned short, __bf16)

__INLINE _Float16 __float2half_rn(float x) { return x; }
__INLINE _Float16 __double2half(double x) { return x; }
__INLINE _Float16 __int2half_rn(int x) { return x; }
__INLINE int __half2int_rn(_Float16 x) { return __float2int_rn(x); }
__INLINE int __half2int_rz(_Float16 x) { return __float2int_rz(x); }
__INLINE __half2 make_half2(_Float16 x, _Float16 y) { return (__half2){ x, y }; }
__INLINE __half2 __halves2half2(_Float16 x, _Float16 y) { return (__half2){ x, y }; }
__INLINE __half2 __half2half2(_Float16 x) { return (__half2){ x, x }; }
__INLINE __half2 __float22half2_rn(float2 v) { return (__half2){ v.x, v.y }; }
__INLINE _Float16 __low2half(__half2 v) { return v.x; }
__INLINE _Float16 __high2half(__half2 v) { return v.y; }

__INLINE __bf16 __float2bfloat16(float x) { return x; }
__INLINE __bf16 __float2bfloat16_rn(float x) { return x; }
__INLINE __bf16 __double2bfloat16(double x) { return x; }
__INLINE float __bfloat162float(__bf16 x) { return x; }
__INLINE nv_bfloat162 make_bfloat162(__bf16 x, __bf16 y) { return (nv_bfloat162){ x, y }; }
__INLINE nv_bfloat162 __halves2bfloat162(__bf16 x, __bf16 y) { return (nv_bfloat162){ x, y }; }
__INLINE nv_bfloat162 __bfloat162bfloat162(__bf16 x) { return (nv_bfloat162){ x, x }; }
__INLINE nv_bfloat162 __float2bfloat162_rn(float x) { return (nv_bfloat162){ x, x }; }
__INLINE nv_bfloat162 __floats2bfloat162_rn(float x, float y) { return (nv_bfloat162){ x, y }; }
__INLINE nv_bfloat162 __float22bfloat162_rn(float2 v) { return (nv_bfloat162){ v.x, v.y }; }
__INLINE float2 __bfloat1622float2(nv_bfloat162 v) { return (float2){ v.x, v.y }; }
__INLINE __bf16 __low2bfloat16(nv_bfloat162 v) { return v.x; }
__INLINE __bf16 __high2bfloat16(nv_bfloat162 v) { return v.y; }

/* The product is exact in double. The sum is rounded to odd, so that only the last rounding counts. */
#pragma float_control(precise, on, push)
static inline __bf16 __fma_bfloat(__bf16 a, __bf16 b, __bf16 c) {
    double product = (double)a * b, sum = product + c, taken = sum - product;
    double error = (product - (sum - taken)) + (c - taken);
    if (error < 0 || error > 0)
        sum = __longlong_as_double((__double_as_longlong(sum) - (error < 0 != sum < 0)) | 1);
    return sum;
}
#pragma float_control(pop)

__INLINE _Float16 __fma_half(_Float16 a, _Float16 b, _Float16 c) { return __builtin_fmaf16(a, b, c); }

/* Its operand, which must be a half or a bfloat. */
#define __NARROW(a) ({ __auto_type __narrow = (a); _Generic(__narrow, _Float16: __narrow, __bf16: __narrow); })
/* Has the type of `a`. In it `__a` and `__b` are the operands, and have that type too. */
#define __WITH(a, b, result) ({ __auto_type __a = __NARROW(a); __typeof__(__a) __b = (b); result; })
#define __VIA_FLOAT(function, a) __WITH(a, 0, (__typeof__(__b))function(__a))

#define __hadd(a, b) __WITH(a, b, __a + __b)
#define __hsub(a, b) __WITH(a, b, __a - __b)
#define __hmul(a, b) __WITH(a, b, __a * __b)
#define __hdiv(a, b) __WITH(a, b, __a / __b)
#define __hmin(a, b) __WITH(a, b, (__typeof__(__a))__builtin_fminf(__a, __b))
#define __hmax(a, b) __WITH(a, b, (__typeof__(__a))__builtin_fmaxf(__a, __b))
#define __hfma(a, b, c) _Generic(a, _Float16: __fma_half, __bf16: __fma_bfloat)(a, b, c)
#define __heq(a, b) __WITH(a, b, __a == __b)
#define __hne(a, b) __WITH(a, b, __builtin_islessgreater(__a, __b))
#define __hlt(a, b) __WITH(a, b, __a < __b)
#define __hle(a, b) __WITH(a, b, __a <= __b)
#define __hgt(a, b) __WITH(a, b, __a > __b)
#define __hge(a, b) __WITH(a, b, __a >= __b)
#define __hneg(a) (-__NARROW(a))
#define __hisnan(a) __builtin_isnan(__NARROW(a))
#define __habs(a) __VIA_FLOAT(__builtin_fabsf, a)
#define hsqrt(a) __VIA_FLOAT(__builtin_sqrtf, a)
#define hrsqrt(a) __VIA_FLOAT(1 / __builtin_sqrtf, a)
#define hrcp(a) __VIA_FLOAT(__frcp_rn, a)
#define hexp(a) __VIA_FLOAT(expf, a)
#define hexp2(a) __VIA_FLOAT(exp2f, a)
#define hlog(a) __VIA_FLOAT(logf, a)
#define hlog2(a) __VIA_FLOAT(log2f, a)
#define hsin(a) __VIA_FLOAT(sinf, a)
#define hcos(a) __VIA_FLOAT(cosf, a)
#define htanh(a) __VIA_FLOAT(tanhf, a)
#define hfloor(a) __VIA_FLOAT(floorf, a)
#define hceil(a) __VIA_FLOAT(ceilf, a)
#define htrunc(a) __VIA_FLOAT(truncf, a)
#define hrint(a) __VIA_FLOAT(rintf, a)

#define __EACH1(f, a) ({ __auto_type __p = (a); (__typeof__(__p)){ f(__p.x), f(__p.y) }; })
#define __EACH2(f, a, b) ({ __auto_type __p = (a); __auto_type __q = (b); (__typeof__(__p)){ f(__p.x, __q.x), f(__p.y, __q.y) }; })

#define __hadd2(a, b) __EACH2(__hadd, a, b)
#define __hsub2(a, b) __EACH2(__hsub, a, b)
#define __hmul2(a, b) __EACH2(__hmul, a, b)
#define __h2div(a, b) __EACH2(__hdiv, a, b)
#define __hmin2(a, b) __EACH2(__hmin, a, b)
#define __hmax2(a, b) __EACH2(__hmax, a, b)
#define __hneg2(a) __EACH1(__hneg, a)
#define __habs2(a) __EACH1(__habs, a)
#define h2sqrt(a) __EACH1(hsqrt, a)
#define h2rcp(a) __EACH1(hrcp, a)
#define h2exp(a) __EACH1(hexp, a)
#define h2log(a) __EACH1(hlog, a)
#define __hfma2(a, b, c) ({ \
    __auto_type __p = (a); __auto_type __q = (b); __auto_type __r = (c); \
    (__typeof__(__p)){ __hfma(__p.x, __q.x, __r.x), __hfma(__p.y, __q.y, __r.y) }; \
})
#define __low2float(v) ((float)(v).x)
#define __high2float(v) ((float)(v).y)
#define __lowhigh2highlow(v) ({ __auto_type __p = (v); (__typeof__(__p)){ __p.y, __p.x }; })

#undef __INLINE
#endif
