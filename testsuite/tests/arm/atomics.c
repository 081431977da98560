// RUN: run-arm %s
// RUN: not minicc -target thumbv7m-none-eabi -S %s 2>&1 | FileCheck %s
#include <stdatomic.h>

_Atomic long long wide = 0xffffffff;
_Atomic signed char narrow = -1;

int main(void) {
    // CHECK: atomics.c:{{[0-9:]+}} error: an atomic operation on a float or on 8 bytes is not supported
    wide += 1;
    long long only_low_half_equal = 0;
    signed char expected = -1;
    return !(!atomic_compare_exchange_strong(&wide, &only_low_half_equal, 5) && only_low_half_equal == 1LL << 32 &&
             atomic_exchange(&wide, -2) == 1LL << 32 && atomic_fetch_xor(&wide, -1) == -2 && wide == 1 &&
             atomic_compare_exchange_strong(&narrow, &expected, 7) && narrow == 7);
}
