// What every translation unit starts with: the macros that gcc predefines, and the declarations
// that lie in a scope outside the file's, so that a program may reuse their names.

#define __minicc__ 1
#define __STDC__ 1
#define __STDC_UTF_16__ 1
#define __STDC_UTF_32__ 1
#define __GNUC__ 12
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 0
#define __ELF__ 1
#define __USER_LABEL_PREFIX__
#define __REGISTER_PREFIX__
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __FLOAT_WORD_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __ATOMIC_RELAXED 0
#define __ATOMIC_CONSUME 1
#define __ATOMIC_ACQUIRE 2
#define __ATOMIC_RELEASE 3
#define __ATOMIC_ACQ_REL 4
#define __ATOMIC_SEQ_CST 5

#ifdef __minicc_gpu__
#define __LP64__ 1
#define _LP64 1
#define __BIGGEST_ALIGNMENT__ 16
#define __SIZEOF_LONG__ 8
#define __LONG_MAX__ 0x7fffffffffffffffL
#define __INT64_TYPE__ long int
#define __UINT64_TYPE__ long unsigned int
#define __INT64_C(c) c ## L
#define __UINT64_C(c) c ## UL
#define __PTRDIFF_TYPE__ long int
#define __PTRDIFF_MAX__ __INT64_MAX__
#define __SIZE_TYPE__ long unsigned int
#define __SIZE_MAX__ __UINT64_MAX__
#define __WCHAR_TYPE__ int
#define __WCHAR_MIN__ (-__INT32_MAX__ - 1)
#define __WCHAR_MAX__ __INT32_MAX__
#else
#define __ILP32__ 1
#define __BIGGEST_ALIGNMENT__ 8
#define __SIZEOF_LONG__ 4
#define __LONG_MAX__ 0x7fffffffL
#define __INT64_TYPE__ long long int
#define __UINT64_TYPE__ long long unsigned int
#define __INT64_C(c) c ## LL
#define __UINT64_C(c) c ## ULL
#define __PTRDIFF_TYPE__ int
#define __PTRDIFF_MAX__ __INT_MAX__
#define __SIZE_TYPE__ unsigned int
#define __SIZE_MAX__ 0xffffffffU
#define __WCHAR_TYPE__ unsigned int
#define __WCHAR_MIN__ 0U
#define __WCHAR_MAX__ 0xffffffffU

#define __arm__ 1
#define __thumb__ 1
#define __thumb2__ 1
#define __ARMEL__ 1
#define __THUMBEL__ 1
#define __ARM_EABI__ 1
#define __ARM_PCS 1
#define __SOFTFP__ 1
#define __VFP_FP__ 1
#define __ARM_32BIT_STATE 1
#define __ARM_ARCH 7
#define __ARM_ARCH_ISA_THUMB 2
#define __ARM_ARCH_EXT_IDIV__ 1
#define __ARM_FEATURE_CLZ 1
#define __ARM_FEATURE_IDIV 1
#define __ARM_FEATURE_SAT 1
#define __ARM_FEATURE_UNALIGNED 1
#define __ARM_FP16_FORMAT_IEEE 1
#define __ARM_FP16_ARGS 1
#define __ARM_SIZEOF_WCHAR_T 4
#ifdef __linux__
#define __ARM_ARCH_7A__ 1
#define __ARM_ARCH_PROFILE 'A'
#define __ARM_FEATURE_LDREX 15
#define __linux 1
#define __gnu_linux__ 1
#define __unix__ 1
#define __unix 1
#else
#define __ARM_ARCH_7M__ 1
#define __ARM_ARCH_PROFILE 'M'
#define __ARM_FEATURE_LDREX 7
#endif
#endif

#define __CHAR_BIT__ 8
#define __SCHAR_MAX__ 0x7f
#define __SHRT_MAX__ 0x7fff
#define __INT_MAX__ 0x7fffffff
#define __LONG_LONG_MAX__ 0x7fffffffffffffffLL
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_FLOAT__ 4
#define __SIZEOF_DOUBLE__ 8
#define __SIZEOF_LONG_DOUBLE__ 8
#define __SIZEOF_WCHAR_T__ 4
#define __SIZEOF_WINT_T__ 4
#define __SIZEOF_POINTER__ __SIZEOF_LONG__
#define __SIZEOF_SIZE_T__ __SIZEOF_LONG__
#define __SIZEOF_PTRDIFF_T__ __SIZEOF_LONG__
#define __INT8_TYPE__ signed char
#define __INT16_TYPE__ short int
#define __UINT8_TYPE__ unsigned char
#define __UINT16_TYPE__ short unsigned int
// As in arm-none-eabi-gcc, for which firmware is written.
#ifdef __ARM_ARCH_7M__
#define __INT32_TYPE__ long int
#define __UINT32_TYPE__ long unsigned int
#define __INT32_C(c) c ## L
#define __UINT32_C(c) c ## UL
#else
#define __INT32_TYPE__ int
#define __UINT32_TYPE__ unsigned int
#define __INT32_C(c) c
#define __UINT32_C(c) c ## U
#endif
#define __INT8_MAX__ 0x7f
#define __INT16_MAX__ 0x7fff
#define __INT32_MAX__ __INT32_C(0x7fffffff)
#define __INT64_MAX__ __INT64_C(0x7fffffffffffffff)
#define __UINT8_MAX__ 0xff
#define __UINT16_MAX__ 0xffff
#define __UINT32_MAX__ __UINT32_C(0xffffffff)
#define __UINT64_MAX__ __UINT64_C(0xffffffffffffffff)
#define __INTPTR_TYPE__ __PTRDIFF_TYPE__
#define __INTPTR_MAX__ __PTRDIFF_MAX__
#define __UINTPTR_TYPE__ __SIZE_TYPE__
#define __UINTPTR_MAX__ __SIZE_MAX__
#define __INTMAX_TYPE__ __INT64_TYPE__
#define __INTMAX_MAX__ __INT64_MAX__
#define __UINTMAX_TYPE__ __UINT64_TYPE__
#define __UINTMAX_MAX__ __UINT64_MAX__
#define __CHAR16_TYPE__ __UINT16_TYPE__
#define __CHAR32_TYPE__ unsigned int
#define __WINT_TYPE__ unsigned int
#define __WINT_MIN__ 0U
#define __WINT_MAX__ 0xffffffffU
#define __INT_LEAST8_TYPE__ __INT8_TYPE__
#define __INT_LEAST16_TYPE__ __INT16_TYPE__
#define __INT_LEAST32_TYPE__ __INT32_TYPE__
#define __INT_LEAST64_TYPE__ __INT64_TYPE__
#define __UINT_LEAST8_TYPE__ __UINT8_TYPE__
#define __UINT_LEAST16_TYPE__ __UINT16_TYPE__
#define __UINT_LEAST32_TYPE__ __UINT32_TYPE__
#define __UINT_LEAST64_TYPE__ __UINT64_TYPE__
#define __INT_FAST8_TYPE__ __INT8_TYPE__
#define __INT_FAST16_TYPE__ int
#define __INT_FAST32_TYPE__ int
#define __INT_FAST64_TYPE__ __INT64_TYPE__
#define __UINT_FAST8_TYPE__ __UINT8_TYPE__
#define __UINT_FAST16_TYPE__ unsigned int
#define __UINT_FAST32_TYPE__ unsigned int
#define __UINT_FAST64_TYPE__ __UINT64_TYPE__

// There are no rounding modes and no exception flags, so Annexes F and G are not claimed.
#define __GCC_IEC_559 0
#define __GCC_IEC_559_COMPLEX 0
#define __FLT_RADIX__ 2
#define __FLT_EVAL_METHOD__ 0
#define __DECIMAL_DIG__ 17
#define __FLT16_MANT_DIG__ 11
#define __FLT16_DIG__ 3
#define __FLT16_DECIMAL_DIG__ 5
#define __FLT16_MIN_EXP__ (-13)
#define __FLT16_MAX_EXP__ 16
#define __FLT16_MIN_10_EXP__ (-4)
#define __FLT16_MAX_10_EXP__ 4
#define __FLT16_MAX__ 0x1.ffcp15F16
#define __FLT16_MIN__ 0x1p-14F16
#define __FLT16_EPSILON__ 0x1p-10F16
#define __FLT16_DENORM_MIN__ 0x1p-24F16
#define __BFLT16_MANT_DIG__ 8
#define __BFLT16_DIG__ 2
#define __BFLT16_DECIMAL_DIG__ 4
#define __BFLT16_MIN_EXP__ (-125)
#define __BFLT16_MAX_EXP__ 128
#define __BFLT16_MIN_10_EXP__ (-37)
#define __BFLT16_MAX_10_EXP__ 38
#define __BFLT16_MAX__ 0x1.fep127BF16
#define __BFLT16_MIN__ 0x1p-126BF16
#define __BFLT16_EPSILON__ 0x1p-7BF16
#define __BFLT16_DENORM_MIN__ 0x1p-133BF16
#define __FLT_MANT_DIG__ 24
#define __FLT_DIG__ 6
#define __FLT_DECIMAL_DIG__ 9
#define __FLT_MIN_EXP__ (-125)
#define __FLT_MAX_EXP__ 128
#define __FLT_MIN_10_EXP__ (-37)
#define __FLT_MAX_10_EXP__ 38
#define __FLT_MAX__ 0x1.fffffep127F
#define __FLT_MIN__ 0x1p-126F
#define __FLT_EPSILON__ 0x1p-23F
#define __FLT_DENORM_MIN__ 0x1p-149F
#define __DBL_MANT_DIG__ 53
#define __DBL_DIG__ 15
#define __DBL_DECIMAL_DIG__ 17
#define __DBL_MIN_EXP__ (-1021)
#define __DBL_MAX_EXP__ 1024
#define __DBL_MIN_10_EXP__ (-307)
#define __DBL_MAX_10_EXP__ 308
#define __DBL_MAX__ 0x1.fffffffffffffp1023
#define __DBL_MIN__ 0x1p-1022
#define __DBL_EPSILON__ 0x1p-52
#define __DBL_DENORM_MIN__ 0x1p-1074
#define __LDBL_MANT_DIG__ 53
#define __LDBL_DIG__ 15
#define __LDBL_DECIMAL_DIG__ 17
#define __LDBL_MIN_EXP__ (-1021)
#define __LDBL_MAX_EXP__ 1024
#define __LDBL_MIN_10_EXP__ (-307)
#define __LDBL_MAX_10_EXP__ 308
#define __LDBL_MAX__ 0x1.fffffffffffffp1023L
#define __LDBL_MIN__ 0x1p-1022L
#define __LDBL_EPSILON__ 0x1p-52L
#define __LDBL_DENORM_MIN__ 0x1p-1074L

typedef struct __va_list { void *__ap; } __builtin_va_list;
typedef _Float16 half;
typedef _Bool bool;
