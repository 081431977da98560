// Offsets beyond an instruction's reach, a moving stack pointer, and spills, all in one frame.
// RUN: run-arm %s
#include <stdarg.h>
#include <stdint.h>

struct large { int words[1200]; };

__attribute__((noinline)) static int ends(int first, struct large large, int last, ...) {
    va_list rest;
    va_start(rest, last);
    return first + large.words[0] + large.words[1199] + last + va_arg(rest, long long);
}

#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15)
#define DECLARE(n) int v##n = input + n;
#define ADD(n) +v##n

volatile int input = 1;

int main(void) {
    _Alignas(64) char aligned[3];
    char *volatile where = aligned;
    struct large large = {{2, [1199] = 3}};
    int total = 0;
    EACH(DECLARE)
    for (int round = 0; round < input + 2; round++) {
        volatile int varying[input + round];
        varying[round] = ends(1, large, 4, 5LL);
        total += varying[round];
        // A cycle of copies, between registers and memory.
        int first = v0;
        v0 = v1, v1 = v2, v2 = v3, v3 = v4, v4 = v5, v5 = v6, v6 = v7, v7 = v8, v8 = v9, v9 = v10;
        v10 = v11, v11 = v12, v12 = v13, v13 = v14, v14 = v15, v15 = first;
    }
    return !(total == 45 && v0 == 4 && v15 == 3 && 0 EACH(ADD) == 136 && (uintptr_t)where % 64 == 0);
}
