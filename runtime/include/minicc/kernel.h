/* The kernel dialect. Every GPU compilation reads this first, in a scope outside the file's, so a
   program may declare any of these names for itself. The thread indices, the barrier, the shuffles, the atomics,
   min and max are built into the compiler. */

#define __global__ __attribute__((__global))
#define __device__
#define __host__
#define __shared__ __attribute__((__shared))
#define __constant__ __attribute__((__constant))
#define __forceinline__ __inline__ __attribute__((__always_inline__))
#define __launch_bounds__(...) __attribute__((__launch_bounds(__VA_ARGS__)))
#define __align__(bytes) __attribute__((__aligned__(bytes)))

typedef __SIZE_TYPE__ size_t;
typedef _Float16 __half;
typedef struct { unsigned x, y, z; } dim3;
typedef struct __align__(4) { half x, y; } half2, __half2;
typedef struct __align__(8) { float x, y; } float2;
typedef struct __align__(16) { float x, y, z, w; } float4;

#define __INLINE static __forceinline__

__INLINE float2 make_float2(float x, float y) { return (float2){ x, y }; }
__INLINE float4 make_float4(float x, float y, float z, float w) { return (float4){ x, y, z, w }; }

/* Exact. */
__INLINE float sqrtf(float x) { return __builtin_sqrtf(x); }
__INLINE float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
__INLINE float fabsf(float x) { return __builtin_fabsf(x); }
__INLINE float fminf(float a, float b) { return __builtin_fminf(a, b); }
__INLINE float fmaxf(float a, float b) { return __builtin_fmaxf(a, b); }
__INLINE float copysignf(float a, float b) { return __builtin_copysignf(a, b); }
__INLINE double sqrt(double x) { return __builtin_sqrt(x); }
__INLINE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
__INLINE double fabs(double x) { return __builtin_fabs(x); }
__INLINE double fmin(double a, double b) { return __builtin_fmin(a, b); }
__INLINE double fmax(double a, double b) { return __builtin_fmax(a, b); }
__INLINE double copysign(double a, double b) { return __builtin_copysign(a, b); }

/* The hardware's estimates. */
__INLINE float __expf(float x) { return __builtin_gpu_exp2(x * 1.44269504f); }
__INLINE float __logf(float x) { return __builtin_gpu_log2(x) * 0.693147181f; }
__INLINE float rsqrtf(float x) { return __builtin_gpu_rsqrt(x); }

__INLINE float __half2float(half x) { return x; }
__INLINE half __float2half(float x) { return x; }
__INLINE half2 __float2half2_rn(float x) { return (half2){ x, x }; }
__INLINE half2 __floats2half2_rn(float x, float y) { return (half2){ x, y }; }
__INLINE float2 __half22float2(half2 v) { return (float2){ v.x, v.y }; }
__INLINE half2 __hadd2(half2 a, half2 b) { return (half2){ a.x + b.x, a.y + b.y }; }
__INLINE half2 __hmul2(half2 a, half2 b) { return (half2){ a.x * b.x, a.y * b.y }; }
__INLINE half2 __hfma2(half2 a, half2 b, half2 c) {
    return (half2){ __builtin_fmaf16(a.x, b.x, c.x), __builtin_fmaf16(a.y, b.y, c.y) };
}

#undef __INLINE
