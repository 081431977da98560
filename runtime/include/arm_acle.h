/* The intrinsics of the Arm C Language Extensions that ARMv7-M has instructions for. */
#ifndef __MINICC_ARM_ACLE_H
#define __MINICC_ARM_ACLE_H

#ifndef __arm__
#error "<arm_acle.h> is for ARM targets"
#endif

#include <stdint.h>

#define __ACLE static __inline__ __attribute__((__always_inline__))

/* Barriers and hints. */
#define __dmb(kind) __asm__ __volatile__("dmb %0" : : "i"(kind) : "memory")
#define __dsb(kind) __asm__ __volatile__("dsb %0" : : "i"(kind) : "memory")
#define __isb(kind) __asm__ __volatile__("isb %0" : : "i"(kind) : "memory")
__ACLE void __nop(void) { __asm__ __volatile__("nop"); }
__ACLE void __sev(void) { __asm__ __volatile__("sev"); }
__ACLE void __wfe(void) { __asm__ __volatile__("wfe" : : : "memory"); }
__ACLE void __wfi(void) { __asm__ __volatile__("wfi" : : : "memory"); }
__ACLE void __yield(void) { __asm__ __volatile__("yield"); }

/* Saturation to a constant number of bits. */
#define __ACLE_SATURATE(type, mnemonic, value, bits)                                 \
    __extension__({                                                                  \
        type __clamped;                                                              \
        __asm__(mnemonic " %0, %1, %2" : "=r"(__clamped) : "i"(bits), "r"((int32_t)(value))); \
        __clamped;                                                                   \
    })
#define __ssat(value, bits) __ACLE_SATURATE(int32_t, "ssat", value, bits)
#define __usat(value, bits) __ACLE_SATURATE(uint32_t, "usat", value, bits)

/* Counting, rotating and reversing. */
__ACLE unsigned __clz(uint32_t __x) { return __x ? __builtin_clz(__x) : 32; }
__ACLE unsigned __clzll(uint64_t __x) { return __x ? __builtin_clzll(__x) : 64; }
__ACLE unsigned __cls(uint32_t __x) { return __builtin_clrsb(__x); }
__ACLE unsigned __clsll(uint64_t __x) { return __builtin_clrsbll(__x); }
__ACLE uint32_t __ror(uint32_t __x, uint32_t __n) { return __x >> (__n & 31) | __x << (-__n & 31); }
__ACLE uint64_t __rorll(uint64_t __x, uint32_t __n) { return __x >> (__n & 63) | __x << (-__n & 63); }
__ACLE uint32_t __rev(uint32_t __x) { return __builtin_bswap32(__x); }
__ACLE uint64_t __revll(uint64_t __x) { return __builtin_bswap64(__x); }
__ACLE int16_t __revsh(int16_t __x) { return __builtin_bswap16(__x); }
__ACLE uint32_t __rev16(uint32_t __x) { return __ror(__rev(__x), 16); }
__ACLE uint64_t __rev16ll(uint64_t __x) { return (uint64_t)__rev16(__x >> 32) << 32 | __rev16(__x); }

__ACLE uint32_t __rbit(uint32_t __x) {
    __asm__("rbit %0, %0" : "+r"(__x));
    return __x;
}

__ACLE uint64_t __rbitll(uint64_t __x) { return (uint64_t)__rbit(__x) << 32 | __rbit(__x >> 32); }

/* A long is one word. */
#define __clzl __clz
#define __clsl __cls
#define __rorl __ror
#define __revl __rev
#define __rev16l __rev16
#define __rbitl __rbit

#undef __ACLE
#endif
