// The types of literals, the promotions, and the usual arithmetic conversions.
// RUN: run-arm %s -w
#include "inputs/check.h"

HAS_TYPE(int, 2147483647);
HAS_TYPE(long long, 2147483648);
HAS_TYPE(unsigned, 0x80000000);
HAS_TYPE(unsigned long, 1ul);
HAS_TYPE(unsigned long long, 0x8000000000000000);
HAS_TYPE(int, 'a');
HAS_TYPE(int, (char)1 + (unsigned short)1);
HAS_TYPE(unsigned long, 1u + 1l);
HAS_TYPE(long long, 1u + 1ll);
HAS_TYPE(int, (char)1 << 1ll);
HAS_TYPE(_Float16, 1.0f16 + 1ll);
HAS_TYPE(float, (__fp16)1 + (__fp16)1);
HAS_TYPE(__bf16, 1.0bf16 * 2);
HAS_TYPE(long double, 1.0 + 1.0l);
HAS_TYPE(const void *, 1 ? (void *)1 : (const int *)0);
HAS_TYPE(int *, 1 ? (void *)0 : (int *)0);

int main(void) {
    IS(0, -1 < OPAQUE(1u));
    IS(1, -1ll < OPAQUE(1u));
    IS(-1, (signed char)OPAQUE(255));
    IS(255, (char)OPAQUE(-1));
    IS(1, (_Bool)OPAQUE(256));
    IS(1, (_Bool)OPAQUE(0.25));
    IS(-2, OPAQUE(-7) / 3);
    IS(-1, OPAQUE(-7) % 3);
    IS(-4, OPAQUE(-7) >> 1);
    IS(4000000000, (unsigned)OPAQUE(4e9));
    IS(10, 0b1010);
    IS(1000000, 1'000'000);
    IS(0x6162, 'ab');
    unsigned char small = 200;
    IS(44, small += 100);
    IS(22, small *= 0.5);
    _Bool flag = 1;
    IS(1, ++flag);
    IS(0, --flag);
    IS(1, --flag);
    int array[5], *end = array + 5;
    IS(-5, array - end);
    IS(2, &2[array] - array);
    return failures;
}
