// Variables keep their values across a longjmp.
// RUN: run-arm %s
#include "inputs/check.h"
#include <setjmp.h>

static jmp_buf back;
__attribute__((noinline)) static void leave(int code) { longjmp(back, code); }

int main(void) {
    int unchanged = OPAQUE(11);
    volatile int rounds = 0;
    if (setjmp(back) < 3) {
        rounds++;
        leave(rounds);
    }
    IS(14, unchanged + rounds);
    return failures;
}
