// Operands by number, by name, tied, in memory and in a named register.
// RUN: run-arm %s
#include "inputs/check.h"

int main(void) {
    int sum, cell = 7;
    __asm__("add %[out], %1, %2" : [out] "=r"(sum) : "r"(OPAQUE(3)), "I"(4));
    IS(7, sum);
    __asm__("add %0, %1, %2" : "=r"(sum) : "0"(sum), "l"(10) : "cc");
    IS(17, sum);
    unsigned char narrow[2] = { 0, 255 }, *next = narrow + 1;
    __asm__("add %0, %0, #2" : "+r"(*next--));
    IS(1, narrow[1] + (next - narrow));
    __asm__ volatile("str %1, %0" : "=m"(cell) : "r"(sum) : "memory");
    IS(17, cell);
    register int third __asm__("r2") = 40;
    __asm__("add %0, r2, #2" : "=r"(sum) : "r"(third));
    IS(42, sum);
    return failures;
}
