/* A float's bits as an integer, and back. */
#ifndef __MINICC_BITS_H
#define __MINICC_BITS_H

#define __REINTERPRET(name, From, To) \
    static __forceinline__ To name(From x) { return (union { From from; To to; }){ x }.to; }

__REINTERPRET(__float_as_int, float, int)
__REINTERPRET(__float_as_uint, float, unsigned)
__REINTERPRET(__int_as_float, int, float)
__REINTERPRET(__uint_as_float, unsigned, float)
__REINTERPRET(__double_as_longlong, double, long long)
__REINTERPRET(__longlong_as_double, long long, double)

#endif
