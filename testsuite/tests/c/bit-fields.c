// Bit-fields: their layout in the AAPCS, their promotions, and their neighbours.
// RUN: run-arm %s -w
#include "inputs/check.h"

struct mixed { char c; int a : 3; unsigned b : 13; long long wide : 40; _Bool flag : 1; char d; };
struct gap { char c; int : 0; char d; };
struct unnamed { char c; int : 4; };
struct __attribute__((packed)) tight { unsigned a : 3; unsigned long long b : 64; int c : 23; };
#pragma pack(push, 2)
struct pair { char c; int i; unsigned bits : 30; };
struct __attribute__((packed)) both { char c; int bits : 8; };
#pragma pack(pop)

_Static_assert(sizeof(struct mixed) == 16 && __builtin_offsetof(struct mixed, d) == 9, "");
_Static_assert(sizeof(struct gap) == 8 && _Alignof(struct unnamed) == 4, "");
_Static_assert(sizeof(struct tight) == 12 && sizeof(struct pair) == 10 && _Alignof(struct both) == 2, "");

struct mixed known = { 'c', -3, 8000, -2, 1, 'd' };
struct tight packed = { 5, 0x8123456789abcdef, -77 };
HAS_TYPE(int, known.b + 0);
HAS_TYPE(unsigned, (unsigned)known.b + 0);

int main(void) {
    IS(-3, known.a);
    IS(1, known.b - 9000 < 0);
    IS(-2, known.wide);
    IS(-4, known.a = OPAQUE(4));
    IS(3, --known.a);
    IS(8000, known.b++);
    IS(9, known.b += 200);
    IS(8189, known.b /= -3);
    IS('c' + 'd' + 1, known.c + known.d + known.flag);
    IS(0x8123456789abcdef, packed.b);
    packed.b = ~packed.b;
    IS(0x7edcba9876543210, packed.b);
    IS(5 - 77, packed.a + packed.c);
    return failures;
}
