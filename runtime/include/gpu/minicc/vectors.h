/* CUDA's vector types, with their sizes and alignments. float2 and float4 are in the prelude. */
#ifndef __MINICC_VECTORS_H
#define __MINICC_VECTORS_H

#define __VECTOR1(name, T) \
    typedef struct { T x; } name##1; \
    static __forceinline__ name##1 make_##name##1(T x) { return (name##1){ x }; }
#define __VECTOR2(name, T) \
    typedef struct __align__(2 * sizeof(T)) { T x, y; } name##2; \
    static __forceinline__ name##2 make_##name##2(T x, T y) { return (name##2){ x, y }; }
#define __VECTOR3(name, T) \
    typedef struct { T x, y, z; } name##3; \
    static __forceinline__ name##3 make_##name##3(T x, T y, T z) { return (name##3){ x, y, z }; }
#define __VECTOR4(name, T) \
    typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) { T x, y, z, w; } name##4; \
    static __forceinline__ name##4 make_##name##4(T x, T y, T z, T w) { return (name##4){ x, y, z, w }; }
#define __VECTORS(name, T) __VECTOR1(name, T) __VECTOR2(name, T) __VECTOR3(name, T) __VECTOR4(name, T)

__VECTORS(char, signed char)
__VECTORS(uchar, unsigned char)
__VECTORS(short, short)
__VECTORS(ushort, unsigned short)
__VECTORS(int, int)
__VECTORS(uint, unsigned)
__VECTORS(long, long)
__VECTORS(ulong, unsigned long)
__VECTORS(longlong, long long)
__VECTORS(ulonglong, unsigned long long)
__VECTORS(double, double)
__VECTOR1(float, float)
__VECTOR3(float, float)

#endif
