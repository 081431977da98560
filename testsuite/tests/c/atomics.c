// _Atomic objects, <stdatomic.h>, and gcc's two families of builtins.
// RUN: run-arm %s
#include "inputs/check.h"
#include <stdatomic.h>

struct pair { short a, b; };
static atomic_int counter = 5;
static _Atomic long long wide;
static _Atomic float real = 1;
static _Atomic struct pair pair;
static atomic_flag flag = ATOMIC_FLAG_INIT;
_Static_assert(_Alignof(_Atomic struct pair) == 4, "");

int main(void) {
    IS(5, counter++);
    IS(18, counter *= 3);
    IS(18, atomic_fetch_sub(&counter, 8));
    int expected = 3;
    IS(0, atomic_compare_exchange_strong(&counter, &expected, 4));
    IS(1, atomic_compare_exchange_weak(&counter, &expected, 4));
    IS(4, atomic_exchange(&counter, 1));
    wide = 1ll << 40;
    IS(1ll << 41, wide += wide);
    IS(3, real += 2.5f);
    pair = (struct pair){ 1, 2 };
    IS(2, atomic_load(&pair).b);
    IS(0, atomic_flag_test_and_set(&flag));
    IS(1, atomic_flag_test_and_set(&flag));
    int array[3], *_Atomic cursor = array;
    atomic_fetch_add(&cursor, 2);
    IS(2, cursor - array);
    unsigned char byte = 0xf0;
    IS(0xcf, __atomic_nand_fetch(&byte, 0x3c, __ATOMIC_RELAXED));
    IS(1, __sync_bool_compare_and_swap(&byte, 0xcf, 255));
    IS(1, __sync_add_and_fetch(&byte, 2));
    return failures;
}
