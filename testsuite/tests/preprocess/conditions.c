// #if computes in 64 bits, and a skipped group may hold anything.
// RUN: minicc -E -P %s | FileCheck %s -implicit-check-not=wrong
#define HAS_ONE defined(ONE)
#define ONE 1

#if -1 < 0u || 1 << 40 != 1099511627776 || (2 || 1 / 0) != 1 || unknown
wrong
#elif (0 ? 1u : -1) < 0 || 'a' != 97 || -7 / 2 != -3
wrong
#elif HAS_ONE && defined ONE && !defined TWO
// CHECK: first
first
#elif 1 / 0
#else
wrong
#endif

#ifdef TWO
#if don't mind "this
#else
wrong
#endif
#nonsense
/*
#endif
*/
#elifndef TWO
// CHECK: second
second
#endif

#if __has_include(<stdint.h>) && !__has_include("absent.h") && __has_builtin(__builtin_clzll)
#if __has_attribute(packed) && !__has_attribute(ifunc) && !__has_builtin(__builtin_apply)
// CHECK: third
third
#endif
#endif
